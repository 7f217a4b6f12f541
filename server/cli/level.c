/* `understudy level`: shows how a level file was understood, in words, as the wire's value or as a picture.
 */
#include <stdio.h>
#include <string.h>

#include "base/trig.h"
#include "cli/commands.h"
#include "cli/level_input.h"
#include "nav/zone_routes.h"
#include "report/picture.h"

enum { MOST_LISTED = 8, MOST_KINDS = 32, TOP_FEELERS = 8 };

typedef struct {
    level_input input;
    const char *png;
    bool json, no_zones;
    FILE *words; /* standard error when standard output is for the JSON */
    level *level;
    axes axes;
    nav_body body;
    nav_space *space;
    uint32_t start_zone;
} job;

/* Names come from the file, and a terminal obeys control characters. */
static void print_text(FILE *to, const char *text, size_t length) {
    for (size_t i = 0; i < length; i++)
        fputc((uint8_t)text[i] < ' ' || text[i] == 0x7f ? '?' : text[i], to);
}

static void print_lines(FILE *to, const char *heading, const char *text) {
    for (size_t length; *text; text += length + (text[length] != 0)) {
        length = strcspn(text, "\n");
        fprintf(to, "%s", heading);
        print_text(to, text, length);
        fputc('\n', to);
    }
}

static void print_grid(FILE *to, const level_grid *grid) {
    static const struct {
        uint8_t tiles;
        const char *name;
    } kinds[] = {{TILE_SOLID, "solid"},
                 {TILE_SLOPE_UP | TILE_SLOPE_DOWN, "slope"},
                 {TILE_ONE_WAY, "one-way"},
                 {TILE_LADDER, "ladder"},
                 {TILE_HAZARD, "hazard"}};
    size_t counts[UINT8_MAX + 1] = {0};
    for (size_t i = 0; i < (size_t)grid->width * (size_t)grid->height; i++)
        counts[grid->tiles[i]]++;
    fprintf(to, "Grid:    %d by %d cells of %g by %g: %zu open", grid->width, grid->height, grid->cell_size.x,
            grid->cell_size.y, counts[0]);
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        size_t count = 0;
        for (size_t tile = 0; tile < COUNT_OF(counts); tile++)
            count += tile & kinds[i].tiles ? counts[tile] : 0;
        if (count)
            fprintf(to, ", %zu %s", count, kinds[i].name);
    }
    fputc('\n', to);
}

static void print_objects(FILE *to, const level *l) {
    const char *kinds[MOST_KINDS];
    uint32_t counts[MOST_KINDS] = {0}, kind_count = 0;
    for (uint32_t i = 0; i < l->objects.count; i++) {
        uint32_t k = 0;
        while (k < kind_count && strcmp(kinds[k], l->objects.items[i].kind) != 0)
            k++;
        if (k == kind_count && kind_count < MOST_KINDS)
            kinds[kind_count++] = l->objects.items[i].kind;
        if (k < kind_count)
            counts[k]++;
    }
    for (uint32_t k = 0; k < kind_count; k++) {
        fprintf(to, "%s%u ", k ? ", " : "Objects: ", counts[k]);
        print_text(to, kinds[k], strlen(kinds[k]));
    }
    if (kind_count)
        fputc('\n', to);
}

static void print_summary(const job *j) {
    const level *l = j->level;
    vec3 low = l->low, high = l->high;
    if (j->axes.flip < 0) {
        low.y = l->high.y;
        high.y = l->low.y;
    }
    printf("Extent:  %s to %s\n", axes_text(j->axes, low).text, axes_text(j->axes, high).text);
    if (l->grid.tiles)
        print_grid(stdout, &l->grid);
    if (l->shapes.count)
        printf("Shapes:  %u\n", l->shapes.count);
    if (l->mesh.triangles.count)
        printf("Mesh:    %u triangles, %s up\n", l->mesh.triangles.count / 3, j->axes.y_up ? "y" : "z");
    if (l->mesh.polygon_sizes.count)
        printf("Navmesh: %u polygons, %s up\n", l->mesh.polygon_sizes.count, j->axes.y_up ? "y" : "z");
    print_objects(stdout, l);
    if (l->portals.count)
        printf("Portals: %u\n", l->portals.count);
}

/* Whether a baked zone is a roof or the top of some other thing: it is cut off from the ground below, and
 * most ways from it end at a drop, not a wall. */
static bool is_top(const job *j, const nav_zone *zone) {
    const level_mesh *mesh = &j->level->mesh;
    if (!mesh->triangles.count || mesh->polygons.count || zone->name)
        return false;
    vec3 below;
    if (!nav_nearest(j->space, v3_from(v3_ground(zone->centre), j->level->low.z), &below) ||
        nav_connected(j->space, below, zone->centre))
        return false;
    int drops = 0;
    for (int i = 0; i < TOP_FEELERS; i++) {
        vec2 way = trig_direction(((float)i + 0.3f) * 2 * PI_F / TOP_FEELERS);
        nav_hit edge = {v3_distance(j->level->low, j->level->high)};
        nav_feel(j->space, NULL, zone->centre, way, edge.distance, &edge);
        drops += nav_sight(j->space, NULL, zone->centre,
                           v3_mad(zone->centre, v3_from(way, 0), edge.distance + j->body.radius));
    }
    return drops > TOP_FEELERS / 2;
}

/* The first spawn point's zone, or else the largest zone of the largest part that is connected. */
static bool choose_start(job *j, const zone_map *map, zone_routes *routes, const char **why) {
    *why = "the spawn point";
    for (uint32_t i = 0; i < j->level->objects.count && j->start_zone == NO_ID; i++)
        if (strcmp(j->level->objects.items[i].kind, "spawn") == 0)
            j->start_zone = nav_zone_at(j->space, j->level->objects.items[i].pos);
    if (j->start_zone != NO_ID)
        return true;
    *why = "the largest part";
    bool *seen = calloc(map->zones.count, sizeof *seen), good = seen != NULL;
    float most = -1;
    for (uint32_t zone = 0; good && zone < map->zones.count; zone++) {
        if (seen[zone])
            continue;
        good = zone_routes_from(routes, map, zone, map->zones.items[zone].centre, NULL, INFINITY);
        float area = 0;
        for (uint32_t i = 0; good && i < routes->reached.count; i++) {
            const nav_zone *reached = &map->zones.items[routes->reached.items[i]];
            if (!is_top(j, reached)) /* a flat roof is larger than the rooms under it */
                area += (reached->high.x - reached->low.x) * maxf(reached->high.y - reached->low.y, 1e-3f);
            seen[routes->reached.items[i]] = true;
        }
        j->start_zone = area > most ? zone : j->start_zone;
        most = maxf(area, most);
    }
    free(seen);
    return good;
}

static void print_unreachable(const job *j, const zone_map *map, const zone_routes *routes) {
    uint32_t listed = 0;
    for (uint32_t i = 0; i < j->level->objects.count; i++) {
        const level_object *object = &j->level->objects.items[i];
        uint32_t zone = nav_zone_at(j->space, object->pos);
        if (zone == NO_ID || zone_routes_reach(routes, zone) || listed++ >= MOST_LISTED)
            continue;
        fprintf(j->words, "         unreachable: ");
        print_text(j->words, object->kind, strlen(object->kind));
        fprintf(j->words, " at %s\n", axes_text(j->axes, object->pos).text);
    }
    uint32_t more = listed > MOST_LISTED ? listed - MOST_LISTED : 0;
    listed = 0;
    for (uint32_t i = 0; i < map->zones.count; i++) {
        const nav_zone *zone = &map->zones.items[i];
        if (zone_routes_reach(routes, i) || is_top(j, zone) || listed++ >= MOST_LISTED)
            continue;
        fprintf(j->words, "         unreachable: zone %s", zone->name ? "\"" : "");
        print_text(j->words, zone->name, zone->name ? strlen(zone->name) : 0);
        fprintf(j->words, "%sat %s\n", zone->name ? "\" " : "", axes_text(j->axes, zone->centre).text);
    }
    more += listed > MOST_LISTED ? listed - MOST_LISTED : 0;
    if (more)
        fprintf(j->words, "         and %u more; --png marks them all in red\n", more);
}

static bool print_zones(job *j, fault *err) {
    nav_body body = j->body = level_input_body(&j->input, j->level);
    j->space = nav_prepare(j->level, &body, err);
    bool was_asked = j->input.radius > 0 || j->level->mesh.vertices.count;
    if (!j->space && !was_asked) /* the body was only our guess, and the level itself is fine */
        print_lines(j->words, "Zones:   not worked out: ", err->message);
    if (!j->space)
        return !was_asked;
    const zone_map *map = nav_zones(j->space);
    if (!map)
        return fail_memory(err);
    fprintf(j->words, "Zones:   %u for a body of radius %g%s", map->zones.count, body.radius,
            j->level->mesh.vertices.count ? ""
            : body.side.gravity > 0       ? ", seen from the side"
                                          : ", seen from above");
    zone_routes routes = {0};
    const char *start = NULL;
    bool good =
        map->zones.count == 0 || (choose_start(j, map, &routes, &start) &&
                                  zone_routes_from(&routes, map, j->start_zone,
                                                   map->zones.items[j->start_zone].centre, NULL, INFINITY));
    if (good && start) {
        uint32_t tops = 0;
        for (uint32_t i = 0; i < map->zones.count; i++)
            tops += !zone_routes_reach(&routes, i) && is_top(j, &map->zones.items[i]);
        fprintf(j->words, "; %u cannot be reached from %s", map->zones.count - routes.reached.count - tops,
                start);
        fprintf(j->words, tops ? ", apart from %u on roofs and other tops\n" : "\n", tops);
        print_unreachable(j, map, &routes);
    } else {
        fputc('\n', j->words);
    }
    zone_routes_free(&routes);
    return good || fail_memory(err);
}

static bool print_json(const job *j, fault *err) {
    json_t *value = level_to_wire(j->level, j->axes);
    if (!value)
        return fail_memory(err);
    json_dumpf(value, stdout, JSON_COMPACT | JSON_REAL_PRECISION(9));
    putchar('\n');
    json_decref(value);
    return true;
}

static bool draw(const job *j, fault *err) {
    picture p = {0};
    bool good = picture_init_level(&p, j->level, PICTURE_SIDE) &&
                (!j->space || picture_zones(&p, j->space, j->start_zone));
    good = good ? picture_write(&p, j->png, err) : fail_memory(err);
    picture_deinit(&p);
    return good;
}

static bool run(job *j, const char *path, fault *err) {
    j->level = level_input_load(&j->input, path, &j->axes, err);
    if (!j->level)
        return false;
    if (!j->json)
        print_summary(j);
    print_lines(j->words, "Solid:   ", j->level->rule);
    print_lines(j->words, "Note:    ", j->level->notes);
    bool wants_zones = !j->no_zones && (!j->json || j->png);
    if ((wants_zones && !print_zones(j, err)) || (j->json && !print_json(j, err)) ||
        (j->png && !draw(j, err)))
        return false;
    return (fflush(stdout) == 0 && !ferror(stdout)) || fail(err, "output", "the output could not be written");
}

int command_level(int argc, char **argv) {
    job j = {.start_zone = NO_ID};
    const option options[] = {
        LEVEL_INPUT_OPTIONS(&j.input),
        {"no-zones", NULL, "Do not work out zones, and draw the level alone", .flag = &j.no_zones},
        {"json", NULL, "Print the value that a game sends as `level`", .flag = &j.json},
        {"png", "OUT", "Draw the level and its zones", .text = &j.png},
    };
    const command_line line = {
        "understudy level FILE [OPTIONS]",
        "Shows how a level was understood: a Tiled map, an LDtk project, an Ogmo level, a text grid,\n"
        "an .obj mesh or a Godot NavigationMesh.",
        options,
        COUNT_OF(options),
        1,
        1};
    int status;
    if (!options_parse(&line, &argc, &argv, &status))
        return status;
    j.words = j.json ? stderr : stdout;
    fault err;
    bool good = run(&j, argv[0], &err);
    if (!good) {
        fflush(stdout);
        print_lines(stderr, "", err.message);
    }
    nav_destroy(j.space);
    level_destroy(j.level);
    return good ? EXIT_FINE : EXIT_USAGE;
}
