/* `understudy route`: plans routes on any kind of level, and prints or draws them. */
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "base/limits.h"
#include "base/names.h"
#include "base/options.h"
#include "base/sys.h"
#include "cli/commands.h"
#include "cli/level_input.h"
#include "level/scenario.h"
#include "nav/zone_routes.h"
#include "report/picture.h"

enum { MOST_ROUTES_DRAWN = 200 };

typedef struct {
    const char *scen, *from, *to, *planner, *png;
    level_input input;
    double directness;
    long long seed;
    bool json;
} settings;

typedef struct {
    const settings *settings;
    level *level;
    axes axes;
    nav_space *space;
    nav_search *search;
    float directness, radius;
    route route;
    picture picture;
    uint32_t problems, found;
    double length;
    uint64_t ns;
} job;

static bool read_place(const job *j, const char *option_name, const char *text, vec3 *out, fault *err) {
    float game[3] = {0};
    const char *at = text;
    for (int i = 0; i < j->axes.dims; i++) {
        char *end;
        game[i] = strtof(at, &end);
        bool read = end != at && fabsf(game[i]) <= LIMIT_COORDINATE;
        end += strspn(end, " ");
        if (!read || *end != (i + 1 < j->axes.dims ? ',' : '\0'))
            return fail(err, "usage", "--%s is \"%.60s\"; expected %s", option_name, text,
                        j->axes.dims == 3 ? "X,Y,Z, as the level is a mesh" : "X,Y, as the level is flat");
        at = end + 1;
    }
    *out = axes_in(j->axes, game);
    return true;
}

static bool print_json(const job *j, bool found, uint64_t ns) {
    json_t *points = json_array(), *crossings = json_array();
    bool ok = true;
    for (uint32_t i = 0; found && i < j->route.count; i++) {
        float game[3] = {0};
        axes_out(j->axes, j->route.items[i].pos, game);
        ok &= !json_array_append_new(
            points, json_pack(j->axes.dims == 3 ? "[fff]" : "[ff]", game[0], game[1], game[2]));
        if (j->route.items[i].how != CROSS_WALK)
            ok &= !json_array_append_new(crossings, json_pack("{siss}", "point", (int)i, "how",
                                                              crossing_names[j->route.items[i].how]));
    }
    json_t *line =
        json_pack("{sbsosfsIso}", "found", found, "points", points, "length",
                  found ? route_length(&j->route) : 0, "ns", (json_int_t)ns, "crossings", crossings);
    if (line && ok) {
        json_dumpf(line, stdout, JSON_REAL_PRECISION(9));
        putchar('\n');
    }
    json_decref(line);
    return line && ok;
}

static void print_steps(const job *j, const nav_query *query, bool found, uint64_t ns) {
    if (!found) {
        printf("No route from %s to %s for a body of radius %g.\n", axes_text(j->axes, query->from).text,
               axes_text(j->axes, query->to).text, j->radius);
        vec3 from, to;
        if (j->axes.dims == 3 && nav_nearest(j->space, query->from, &from) &&
            nav_nearest(j->space, query->to, &to))
            printf("It would stand at %s and at %s. `understudy level --png` shows what is joined.\n",
                   axes_text(j->axes, from).text, axes_text(j->axes, to).text);
        return;
    }
    for (uint32_t i = 0; i < j->route.count; i++)
        printf("%-9s %s\n", i ? crossing_names[j->route.items[i].how] : "start",
               axes_text(j->axes, j->route.items[i].pos).text);
    printf("Length %g, planned in %.1f microseconds.\n", route_length(&j->route), (double)ns / 1e3);
}

static void draw(job *j, const nav_query *query, bool found, bool alone) {
    if (alone)
        picture_tree(&j->picture, j->search, 0x2da44ec0u);
    if (found)
        picture_route(&j->picture, &j->route, alone ? 2.5f : 1.5f,
                      alone ? 0x0969daffu : picture_colour(j->problems));
    picture_dot(&j->picture, v3_ground(query->from), alone ? 10 : 5, 0x2da44effu);
    picture_dot(&j->picture, v3_ground(query->to), alone ? 10 : 5, 0xcf222effu);
}

static bool solve(job *j, vec3 from, vec3 to, bool drawn, fault *err) {
    nav_query query = {from, to, j->directness, rng_stream((uint64_t)j->settings->seed, j->problems++).state};
    route_progress progress;
    uint64_t ns = clock_ns();
    nav_search_begin(j->search, &query);
    do {
        int steps = INT_MAX;
        progress = nav_search_advance(j->search, &steps, &j->route);
    } while (progress == ROUTE_SEARCHING);
    ns = clock_ns() - ns;
    bool found = progress == ROUTE_FOUND;
    if (progress == ROUTE_NO_MEMORY || (j->settings->json && !print_json(j, found, ns)))
        return fail_memory(err);
    if (!j->settings->json && !j->settings->scen)
        print_steps(j, &query, found, ns);
    if (j->settings->png && drawn)
        draw(j, &query, found, !j->settings->scen);
    j->found += found;
    j->length += found ? route_length(&j->route) : 0;
    j->ns += ns;
    return true;
}

static vec3 cell_centre(const level_grid *grid, int column, int row) {
    return v3(grid->origin.x + ((float)column + 0.5f) * grid->cell_size.x,
              grid->origin.y + ((float)row + 0.5f) * grid->cell_size.y, 0);
}

static bool solve_scenario(job *j, fault *err) {
    const level_grid *grid = &j->level->grid;
    scenario problems = {0};
    bool ok = scenario_load(j->settings->scen, &problems, err);
    for (uint32_t i = 0; ok && i < problems.count; i++) {
        const scenario_problem *p = &problems.items[i];
        if (p->map_width != grid->width || p->map_height != grid->height)
            ok = fail(err, "bad_scenario",
                      "%s:%u: the problem is for a grid of %d by %d cells, but the level's is %d by %d",
                      j->settings->scen, p->line, p->map_width, p->map_height, grid->width, grid->height);
    }
    for (uint32_t i = 0; ok && i < problems.count; i++) {
        const scenario_problem *p = &problems.items[i];
        ok = solve(j, cell_centre(grid, p->from_x, p->from_y), cell_centre(grid, p->to_x, p->to_y),
                   i % (problems.count / MOST_ROUTES_DRAWN + 1) == 0, err);
    }
    if (ok && !j->settings->json)
        printf("Found %u of %u routes. Mean length %g, mean time %.1f microseconds.\n", j->found, j->problems,
               j->length / (j->found ? j->found : 1), (double)j->ns / 1e3 / j->problems);
    array_free(&problems);
    return ok;
}

static bool check_settings(const settings *s, float *directness, fault *err) {
    static const char *const planners[] = {"shortest", "wander"};
    if (s->scen ? s->from || s->to : !s->from || !s->to)
        return fail(err, "usage", "give either --scen FILE, or both --from and --to");
    int planner = s->planner ? name_index(s->planner, planners, 2) : s->directness >= 0;
    if (planner < 0)
        return fail(err, "usage", "no planner \"%.60s\"; %s", s->planner,
                    name_hint(s->planner, planners, 2).text);
    if (planner == 0 && s->directness >= 0)
        return fail(err, "usage", "--directness is a setting of --planner wander; shortest is directness 1");
    *directness = planner == 0 ? 1 : s->directness >= 0 ? (float)s->directness : NAV_DEFAULT_DIRECTNESS;
    return true;
}

/* On a mesh, what the start does not lead to goes underneath, or a roof would hide the route's floor. */
static bool draw_level(job *j, vec3 from) {
    if (!picture_init_level(&j->picture, j->level, PICTURE_SIDE))
        return false;
    if (j->axes.dims != 3)
        return true;
    const zone_map *map = nav_zones(j->space);
    zone_routes reached = {0};
    bool ok = map && zone_routes_from(&reached, map, nav_zone_at(j->space, from), from, NULL, INFINITY) &&
              picture_floor(&j->picture, j->space, &reached);
    zone_routes_free(&reached);
    return ok;
}

static bool run(job *j, settings *s, const char *path, fault *err) {
    if (!check_settings(s, &j->directness, err) ||
        !(j->level = level_input_load(&s->input, path, &j->axes, err)))
        return false;
    if (s->scen && !j->level->grid.width)
        return fail(err, "usage", "--scen needs a level with a grid, and %s has none; give --from and --to",
                    path);
    vec3 from = {0}, to = {0};
    if (!s->scen && !(read_place(j, "from", s->from, &from, err) && read_place(j, "to", s->to, &to, err)))
        return false;
    nav_body shape = level_input_body(&s->input, j->level);
    j->radius = shape.radius;
    if (!(j->space = nav_prepare(j->level, &shape, err)))
        return false;
    if (!(j->search = nav_search_create(j->space)) || (s->png && !draw_level(j, from)))
        return fail_memory(err);
    if (!(s->scen ? solve_scenario(j, err) : solve(j, from, to, true, err)))
        return false;
    if (fflush(stdout) != 0 || ferror(stdout))
        return fail(err, "output", "the output could not be written");
    return !s->png || picture_write(&j->picture, s->png, err);
}

int command_route(int argc, char **argv) {
    settings s = {.directness = -1};
    const option options[] = {
        {"scen", "FILE", "Solve the problems of a Moving AI scenario file", .text = &s.scen},
        {"from", "X,Y[,Z]", "The start, in the level's units", .text = &s.from},
        {"to", "X,Y[,Z]", "The goal", .text = &s.to},
        {"planner", "NAME", "shortest (the default), or wander, which bots use", .text = &s.planner},
        {"directness", "D", "For wander: from 0, the raw tree, to 1, the shortest (0.5)",
         .number = &s.directness, .high = 1},
        {"seed", "N", "Picks wander's routes (0)", .integer = &s.seed, .high = 0x1p63},
        LEVEL_INPUT_OPTIONS(&s.input),
        {"json", NULL, "Print a line of JSON for each problem", .flag = &s.json},
        {"png", "OUT", "Draw the level and the routes", .text = &s.png},
    };
    const command_line line = {"understudy route LEVEL (--scen FILE | --from X,Y[,Z] --to X,Y[,Z]) [OPTIONS]",
                               "Plans routes. Exits with 1 if a problem has none.",
                               options,
                               COUNT_OF(options),
                               1,
                               1};
    int status;
    if (!options_parse(&line, &argc, &argv, &status))
        return status;
    job j = {.settings = &s};
    fault err;
    bool ok = run(&j, &s, argv[0], &err);
    if (!ok)
        fprintf(stderr, "%s\n", err.message);
    picture_deinit(&j.picture);
    array_free(&j.route);
    nav_search_destroy(j.search);
    nav_destroy(j.space);
    level_destroy(j.level);
    return !ok ? EXIT_USAGE : j.found < j.problems ? EXIT_FINDING : EXIT_FINE;
}
