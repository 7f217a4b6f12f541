/* A spread is an ordinary client for each server, and a record of where each squad went. */
#include "client.h"
#include "understudy_spread.h"

enum { RUN_LENGTH = 64 };

struct understudy_spread {
    ARRAY(understudy *) clients;
    ARRAY(id_slot) squads; /* each squad and its client's number */
    id_map squad_clients;
    uint32_t run_client, run_left;
    understudy *failed; /* the client whose error is the last */
};

static bool add_client(understudy_spread *s, understudy_options options, const char *address) {
    options.address = address;
    understudy *u = understudy_create(&options);
    if (u && array_push(&s->clients, u))
        return true;
    understudy_destroy(u);
    return false;
}

understudy_spread *understudy_spread_create(const understudy_options *options) {
    understudy_options o = options ? *options : (understudy_options){0};
    const char *listed = o.address ? o.address : getenv("UNDERSTUDY_ADDR");
    char *list = client_copy_text(listed ? listed : "");
    understudy_spread *s = calloc(1, sizeof *s);
    bool good = s && list;
    for (char *at = list; good && *(at += strspn(at, ", "));) {
        char *address = at;
        at += strcspn(at, ", ");
        if (*at)
            *at++ = '\0';
        good = add_client(s, o, address);
    }
    free(list);
    if (good && (s->clients.count || add_client(s, o, ""))) {
        s->failed = s->clients.items[0];
        return s;
    }
    understudy_spread_destroy(s);
    return NULL;
}

void understudy_spread_destroy(understudy_spread *s) {
    if (!s)
        return;
    for (uint32_t i = 0; i < s->clients.count; i++)
        understudy_destroy(s->clients.items[i]);
    array_free(&s->clients);
    array_free(&s->squads);
    array_free(&s->squad_clients.slots);
    free(s);
}

const understudy_error *understudy_spread_last_error(const understudy_spread *s) {
    return understudy_last_error(s->failed);
}

static bool noting(understudy_spread *s, understudy *u, bool good) {
    s->failed = good ? s->failed : u;
    return good;
}

bool understudy_spread_set_world(understudy_spread *s, const understudy_world *world) {
    for (uint32_t i = 0; i < s->clients.count; i++)
        if (!noting(s, s->clients.items[i], understudy_set_world(s->clients.items[i], world)))
            return false;
    s->squads.count = s->run_left = 0;
    array_free(&s->squad_clients.slots);
    return true;
}

bool understudy_spread_load_brain(understudy_spread *s, const char *name, const char *yaml) {
    for (uint32_t i = 0; i < s->clients.count; i++)
        if (!noting(s, s->clients.items[i], understudy_load_brain(s->clients.items[i], name, yaml)))
            return false;
    return true;
}

static uint32_t emptiest(const understudy_spread *s) {
    uint32_t best = 0;
    for (uint32_t i = 1; i < s->clients.count; i++)
        best = s->clients.items[i]->bots.count < s->clients.items[best]->bots.count ? i : best;
    return best;
}

/* UINT32_MAX when memory runs out. */
static uint32_t place(understudy_spread *s, uint32_t squad) {
    if (squad == UNDERSTUDY_NONE) {
        s->run_client = s->run_left ? s->run_client : emptiest(s);
        s->run_left = (s->run_left ? s->run_left : RUN_LENGTH) - 1;
        return s->run_client;
    }
    uint32_t client = id_map_get(&s->squad_clients, squad), first_new = s->squads.count;
    if (client != UINT32_MAX)
        return client;
    if (!array_reserve(&s->squads, first_new + 1))
        return UINT32_MAX;
    if (2 * (first_new + 1) > s->squad_clients.slots.count) {
        if (!id_map_reset(&s->squad_clients, 2 * (first_new + 1)))
            return UINT32_MAX;
        first_new = 0;
    }
    s->squads.items[s->squads.count++] = (id_slot){squad, client = emptiest(s)};
    for (uint32_t i = first_new; i < s->squads.count; i++)
        id_map_add(&s->squad_clients, s->squads.items[i].id, s->squads.items[i].value);
    return client;
}

bool understudy_spread_spawn(understudy_spread *s, const understudy_bot *bot, uint32_t squad) {
    understudy *u = understudy_spread_owner(s, bot->id);
    if (!client_find_bot(u, bot->id)) { /* otherwise its owner refuses the id */
        uint32_t number = place(s, squad);
        if (number == UINT32_MAX)
            return noting(s, u, client_fail_memory(u));
        u = s->clients.items[number];
    }
    return noting(s, u, understudy_spawn(u, bot));
}

bool understudy_spread_wait(understudy_spread *s) {
    bool good = true;
    for (uint32_t i = 0; i < s->clients.count; i++)
        good &= noting(s, s->clients.items[i], understudy_wait(s->clients.items[i]));
    return good;
}

understudy *understudy_spread_owner(const understudy_spread *s, uint32_t bot) {
    for (uint32_t i = 1; i < s->clients.count; i++)
        if (client_find_bot(s->clients.items[i], bot))
            return s->clients.items[i];
    return s->clients.items[0];
}

understudy *understudy_spread_client(const understudy_spread *s, size_t index) {
    return index < s->clients.count ? s->clients.items[index] : NULL;
}

void understudy_spread_add(understudy_spread *s, const understudy_entity *entity) {
    for (uint32_t i = 0; i < s->clients.count; i++)
        understudy_add(s->clients.items[i], entity);
}

void understudy_spread_stat(understudy_spread *s, const char *name, float value) {
    for (uint32_t i = 0; i < s->clients.count; i++)
        understudy_stat(s->clients.items[i], name, value);
}

void understudy_spread_noise(understudy_spread *s, understudy_vec pos, float radius, uint32_t source) {
    for (uint32_t i = 0; i < s->clients.count; i++)
        understudy_noise(s->clients.items[i], pos, radius, source);
}

void understudy_spread_flag_all(understudy_spread *s, const char *name, float value) {
    for (uint32_t i = 0; i < s->clients.count; i++)
        understudy_flag(s->clients.items[i], UNDERSTUDY_NONE, name, value);
}

bool understudy_spread_step(understudy_spread *s) {
    for (uint32_t i = 0; i < s->clients.count; i++) {
        understudy *u = s->clients.items[i];
        if (u->world.size && u->link.welcomed && u->sent_tick != u->tick)
            client_send_snapshot(u); /* the step below then only waits */
    }
    bool good = true;
    for (uint32_t i = 0; i < s->clients.count; i++)
        good &= noting(s, s->clients.items[i], understudy_step(s->clients.items[i]));
    return good;
}

bool understudy_spread_update(understudy_spread *s, float dt) {
    bool good = true;
    for (uint32_t i = 0; i < s->clients.count; i++)
        good &= noting(s, s->clients.items[i], understudy_update(s->clients.items[i], dt));
    return good;
}

understudy_controller understudy_spread_controls(const understudy_spread *s, uint32_t bot) {
    return understudy_controls(understudy_spread_owner(s, bot), bot);
}

const understudy_event *understudy_spread_event_at(const understudy_spread *s, size_t index) {
    for (uint32_t i = 0; i < s->clients.count; i++) {
        size_t count = understudy_event_count(s->clients.items[i]);
        if (index < count)
            return understudy_event_at(s->clients.items[i], index);
        index -= count;
    }
    return NULL;
}
