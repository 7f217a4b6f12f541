/* The vocabulary of level editors. A name is cut into words at punctuation, digits and changes of case, and
 * the first entry of the table that matches some of them in a row, singular or plural, gives its role. So
 * "Wall_shadows" is scenery and "ladder collision" a ladder. */
#include "level/words.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

#include "base/fault.h"

/* A word with '=' in front must be the whole name; with '?', it means nothing as a layer's name; with '!' it
 * is both. */
static const struct {
    role role;
    const char *words;
} vocabulary[] = {
    {ROLE_COLLISION, "unwalkable notwalkable nonwalkable nowalk notpassable nonpassable"},
    {ROLE_OPEN, "nocollision nocollide noncollision noncollidable noncolliding nonsolid notsolid noclip"},
    {ROLE_LADDER, "ladder climbable =climb =vine =rope"},
    {ROLE_ONE_WAY, "oneway jumpthrough jumpthru passthrough dropthrough semisolid"},
    {ROLE_HAZARD,
     "hazard spike lava acid danger dangerous death deadly deathzone kill killzone damage =trap =pit"},
    {ROLE_OPEN, "water river walkable passable =empty =air =open"},
    {ROLE_SWITCH, "switch lever ?button"},
    {ROLE_ACTOR, "enemy enemies monster mob npc camera moving movable dynamic"},
    {ROLE_SLOPE, "slope ramp"},
    {ROLE_COLLISION,
     "collision collider collide collidable colliding solid blocked blocking blocker impassable "
     "=physics =hitbox =hitboxes"},
    {ROLE_SCENERY,
     "background bg backdrop decor deco decoration decorative decal detail shadow shading overlay "
     "parallax above below behind top light"},
    {ROLE_WALL, "wall obstacle barrier boundary boundaries =block"},
    {ROLE_PLATFORM, "platform"},
    {ROLE_SCENERY, "foreground fg fringe over overhead roof"},
    {ROLE_PORTAL, "portal teleport teleporter warp lift elevator"},
    {ROLE_EXIT, "exit =goal =finish levelend nextlevel endpoint !end"},
    {ROLE_KEY, "key keycard"},
    {ROLE_DOOR, "door gate"},
    {ROLE_WEAPON, "weapon"},
    {ROLE_LOOT, "loot coin gem treasure pickup collectible collectable powerup ?chest ?item"},
    {ROLE_SPAWN,
     "spawn spawnpoint respawn playerspawn playerstart startpoint startposition =start ?player ?hero"},
    {ROLE_POI, "poi pointofinterest pointsofinterest landmark"},
    {ROLE_ZONE, "=zone =room"},
    {ROLE_TARGET, "=target"},
    {ROLE_TRINKET, "trinket"},
    {ROLE_BASE, "!base"},
    {ROLE_GROUND, "ground floor terrain grass path road =main =land =world =level"},
};

const char *role_kind(role r) {
    static const char *const kinds[ROLE_COUNT] = {
        [ROLE_HAZARD] = "hazard", [ROLE_SPAWN] = "spawn",   [ROLE_POI] = "poi",         [ROLE_EXIT] = "exit",
        [ROLE_KEY] = "key",       [ROLE_DOOR] = "door",     [ROLE_SWITCH] = "switch",   [ROLE_LOOT] = "loot",
        [ROLE_WEAPON] = "weapon", [ROLE_TARGET] = "target", [ROLE_TRINKET] = "trinket", [ROLE_BASE] = "base"};
    return kinds[r];
}

/* A name's letters in lower case, and where its words start. */
typedef struct {
    char letters[64];
    bool starts[65];
    size_t length;
} split_name;

static split_name split(const char *name) {
    split_name s = {0};
    for (const uint8_t *at = (const uint8_t *)name; *at && s.length < sizeof s.letters - 1; at++) {
        if (!isalpha(*at))
            continue;
        bool after_letter = at > (const uint8_t *)name && isalpha(at[-1]);
        bool capital = isupper(*at) && after_letter && (islower(at[-1]) || islower(at[1]));
        s.starts[s.length] = !after_letter || capital;
        s.letters[s.length++] = (char)tolower(*at);
    }
    s.starts[s.length] = true;
    return s;
}

static bool has_word(const split_name *name, const char *word, size_t length, bool whole) {
    static const char *const endings[] = {"", "s", "es", "layer", "slayer", "map", "tile", "tiles"};
    for (size_t at = 0; at + length <= name->length && !(whole && at); at++) {
        if (!name->starts[at] || memcmp(name->letters + at, word, length) != 0)
            continue;
        for (size_t i = 0; i < COUNT_OF(endings); i++) {
            size_t end = at + length + strlen(endings[i]);
            if (end <= name->length && (whole ? end == name->length : name->starts[end]) &&
                memcmp(name->letters + at + length, endings[i], strlen(endings[i])) == 0)
                return true;
        }
    }
    return false;
}

role role_of_name(const char *name, name_use use) {
    split_name words = split(name);
    for (size_t i = 0; i < COUNT_OF(vocabulary) && words.length; i++) {
        role meant = vocabulary[i].role;
        for (const char *word = vocabulary[i].words; *word; word += strspn(word, " ")) {
            char mark = isalpha((uint8_t)*word) ? ' ' : *word++;
            size_t length = strcspn(word, " ");
            /* An object called "wall torch" is a torch. */
            bool whole = mark == '=' || mark == '!' || (use == NAME_OF_OBJECT && meant <= ROLE_SLOPE);
            bool applies = use != NAME_OF_LAYER || (mark != '?' && mark != '!');
            if (applies && has_word(&words, word, length, whole))
                return meant;
            word += length;
        }
    }
    return ROLE_NONE;
}

plain_name name_plain(const char *name) {
    plain_name plain = {0};
    size_t length = 0;
    const char *colon = strrchr(name, ':');
    for (const uint8_t *at = (const uint8_t *)(colon ? colon + 1 : name);
         *at && length < sizeof plain.text - 1; at++)
        if (isalnum(*at) || *at >= 0x80)
            plain.text[length++] = (char)tolower(*at);
    if (length > 2 && memcmp(plain.text, "is", 2) == 0)
        memmove(plain.text, plain.text + 2, length - 1);
    return plain;
}
