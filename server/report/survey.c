#include "report/survey.h"

#include <string.h>

enum { COVERED_CELLS = 2 }; /* floor within this many heat cells of a bot's trail is covered */
enum { VISITS_SAMPLED = 8, MOST_DEATHS_SHOWN = 20000 };

static bool same_level(const visit *a, const visit *b) {
    return a->axes.dims == b->axes.dims && a->axes.y_up == b->axes.y_up && a->axes.flip == b->axes.flip &&
           json_equal(a->level, b->level);
}

static bool enrol(level_surveys *all, survey_member member) {
    uint32_t at = 0;
    while (at < all->count && !same_level(survey_visit(&all->items[at], 0), member.stay->visit))
        at++;
    return (at < all->count || array_push(all, (level_survey){0})) &&
           array_push(&all->items[at].members, member);
}

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

void survey_sort_times(finish_times *times) {
    if (times->count)
        qsort(times->items, times->count, sizeof(float), compare_floats);
}

static bool add_finish_times(level_survey *s) {
    for (uint32_t i = 0; i < s->members.count; i++) {
        const visit *v = survey_visit(s, i);
        for (uint32_t t = 0; !s->members.items[i].run->tests_walls && t < v->finish_seconds.count; t++)
            if (!array_push(&s->finish_seconds, v->finish_seconds.items[t]))
                return false;
    }
    survey_sort_times(&s->finish_seconds);
    return true;
}

static bool add_up(level_survey *s) {
    s->heat.size = survey_visit(s, 0)->heat.size;
    s->heat.height = survey_visit(s, 0)->heat.height;
    for (uint32_t i = 0; i < s->members.count; i++) {
        const visit *v = survey_visit(s, i);
        for (uint32_t c = 0; c < v->heat.cells.count; c++)
            if (!heat_add(&s->heat, v->heat.cells.items[c].pos, v->heat.cells.items[c].seconds))
                return false;
        for (uint32_t b = 0; b < v->bots.count; b++) {
            s->bots += v->bots.items[b].ever_present;
            bool had_time = v->bots.items[b].done || !s->members.items[i].run->tests_walls;
            s->explorers += v->bots.items[b].ever_present && v->bots.items[b].explores && had_time;
        }
        s->finished += v->finish_seconds.count;
        s->deaths += v->deaths.count;
    }
    for (uint32_t i = 0; i < s->members.count && i < VISITS_SAMPLED; i++) {
        const visit *v = survey_visit(s, i);
        s->floor_samples += v->floor.count;
        for (uint32_t f = 0; f < v->floor.count; f++)
            s->floor_covered += visit_walked_near(&s->heat, v->floor.items[f], COVERED_CELLS);
    }
    return add_finish_times(s);
}

/* ---- What no run reached ---- */

/* A run that was cut short, or slowed by testing walls, proves only what the level itself shows. Bots go to
 * one exit, so the others are no fault while there is a way to them. */
static void judge_landmark(const level_survey *s, survey_member member, const landmark *it,
                           bool any_exit_reached) {
    visit *v = member.stay->visit;
    bool whole_run = (member.run->outcome == RUN_EXITED || member.run->outcome == RUN_COMPLETE) &&
                     !member.run->tests_walls;
    bool is_exit = it->kind == KIND_EXIT,
         expected = whole_run && (is_exit ? !any_exit_reached : s->explorers > 0);
    if (!it->cut_off && !it->missed && !expected)
        return;
    sighting seen = {is_exit ? FOUND_UNREACHED_EXIT : FOUND_UNREACHED_POINT,
                     !it->made_up && (it->cut_off || it->missed || (is_exit && s->explorers)),
                     true,
                     it->pos,
                     it->tick < 0 ? v->last_tick : it->tick,
                     it->bot};
    sighting_label(&seen, "%s", landmark_name(it).text);
    sighting_say(&seen, "No bot reached the %s at %s: %s.", landmark_name(it).text,
                 axes_text(v->axes, it->pos).text,
                 it->cut_off  ? "the level has no way there from where they start"
                 : it->missed ? "the level has a way there, but they tried and gave up"
                              : "the level has a way there, but the run ended first");
    v->out_of_memory |= !sightings_add(&v->sightings, &seen, 0);
}

static bool is_goal(const landmark *it) {
    return it->kind == KIND_POI || it->kind == KIND_EXIT;
}

static void count_goals(level_survey *s, const heat_map *reached) {
    const visit *v = survey_visit(s, 0);
    for (const landmark *it = v->landmarks.items; it && it < v->landmarks.items + v->landmarks.count; it++) {
        s->goals[it->kind == KIND_EXIT] += is_goal(it);
        s->goals_reached[it->kind == KIND_EXIT] += is_goal(it) && heat_at(reached, it->pos, 0, 0, 0);
    }
}

static bool judge_landmarks(level_survey *s) {
    heat_map reached = {survey_visit(s, 0)->shape.radius, s->heat.height};
    bool fine = true, any_exit_reached = false;
    for (uint32_t i = 0; i < s->members.count; i++)
        for (uint32_t l = 0; l < survey_visit(s, i)->landmarks.count; l++) {
            const landmark *it = &survey_visit(s, i)->landmarks.items[l];
            fine &= !it->reached || !is_goal(it) || heat_add(&reached, it->pos, 0);
            any_exit_reached |= it->reached && it->kind == KIND_EXIT;
        }
    for (uint32_t i = 0; i < s->members.count; i++) {
        visit *v = survey_visit(s, i);
        for (uint32_t l = 0; l < v->landmarks.count; l++)
            if (is_goal(&v->landmarks.items[l]) && !heat_at(&reached, v->landmarks.items[l].pos, 0, 0, 0))
                judge_landmark(s, s->members.items[i], &v->landmarks.items[l], any_exit_reached);
        /* One bot's giving up is bad luck; if none ever finishes, it is the level. */
        for (uint32_t g = 0; g < v->sightings.count; g++)
            v->sightings.items[g].is_error |=
                v->sightings.items[g].kind == FOUND_GAVE_UP && v->gave_up && !s->finished;
        fine &= !v->out_of_memory;
    }
    count_goals(s, &reached);
    heat_free(&reached);
    return fine;
}

bool surveys_build(level_surveys *all, const playtest_run *runs, size_t run_count) {
    for (const playtest_run *run = runs; run < runs + run_count; run++)
        for (uint32_t i = 0; i < run->visits.count; i++)
            if (run->visits.items[i].visit->played &&
                !enrol(all, (survey_member){run, &run->visits.items[i]}))
                return false;
    for (uint32_t i = 0; i < all->count; i++)
        if (!add_up(&all->items[i]) || !judge_landmarks(&all->items[i]))
            return false;
    return true;
}

void surveys_free(level_surveys *all) {
    for (uint32_t i = 0; i < all->count; i++) {
        array_free(&all->items[i].members);
        array_free(&all->items[i].finish_seconds);
        heat_free(&all->items[i].heat);
    }
    array_free(all);
}

/* ---- For the report ---- */

json_t *survey_number(double value) {
    double rounded = round(value * 1000) / 1000;
    return rounded == floor(rounded) && fabs(rounded) < 1e15 ? json_integer((json_int_t)rounded)
                                                             : json_real(rounded);
}

json_t *survey_point(axes a, vec3 pos) {
    float game[3] = {0};
    axes_out(a, pos, game);
    return json_pack("[ooo*]", survey_number(game[0]), survey_number(game[1]),
                     a.dims == 3 ? survey_number(game[2]) : NULL);
}

/* Each is the cell's middle, with the seconds spent there after it. */
static json_t *describe_heat(const level_survey *s) {
    json_t *list = json_array();
    float size = s->heat.size;
    for (uint32_t i = 0; i < s->heat.cells.count; i++) {
        const heat_cell *cell = &s->heat.cells.items[i];
        vec3 middle = v3((floorf(cell->pos.x / size) + 0.5f) * size,
                         (floorf(cell->pos.y / size) + 0.5f) * size, cell->pos.z);
        json_t *entry = survey_point(survey_visit(s, 0)->axes, middle);
        json_array_append_new(entry, survey_number(cell->seconds));
        json_array_append_new(list, entry);
    }
    return list;
}

static json_t *describe_deaths(const level_survey *s) {
    json_t *list = json_array();
    for (uint32_t i = 0; i < s->members.count; i++) {
        const visit *v = survey_visit(s, i);
        for (uint32_t d = 0; d < v->deaths.count && json_array_size(list) < MOST_DEATHS_SHOWN; d++)
            json_array_append_new(list, survey_point(v->axes, v->deaths.items[d]));
    }
    return list;
}

/* Those that came as entities, which the level's own drawing lacks. */
static json_t *describe_landmarks(const visit *v) {
    json_t *list = json_array();
    for (uint32_t i = 0; i < v->landmarks.count; i++) {
        const landmark *it = &v->landmarks.items[i];
        if (it->id != NO_ENTITY)
            json_array_append_new(list, json_pack("{ss so so}", "kind", landmark_kind_name(it), "pos",
                                                  survey_point(v->axes, it->pos), "size",
                                                  survey_point(v->axes, it->size)));
    }
    return list;
}

/* Two opposite corners of the floor that bots can get to, or none. */
static json_t *describe_extent(const visit *v) {
    if (!v->floor.count)
        return json_array();
    vec3 low = v->floor.items[0], high = low;
    for (const vec3 *it = v->floor.items; it < v->floor.items + v->floor.count; it++) {
        low = v3(minf(low.x, it->x), minf(low.y, it->y), low.z);
        high = v3(maxf(high.x, it->x), maxf(high.y, it->y), high.z);
    }
    return json_pack("[oo]", survey_point(v->axes, low), survey_point(v->axes, high));
}

json_t *survey_describe(const level_survey *s) {
    const visit *first = survey_visit(s, 0);
    json_t *seeds = json_array(), *times = json_array();
    for (uint32_t i = 0; i < s->members.count; i++)
        if (!i || s->members.items[i].run != s->members.items[i - 1].run)
            json_array_append_new(seeds, json_integer(s->members.items[i].run->seed));
    for (uint32_t i = 0; i < s->finish_seconds.count; i++)
        json_array_append_new(times, survey_number(s->finish_seconds.items[i]));
    json_t *view =
        json_pack("{si sO* sO* sb so}", "dims", first->axes.dims, "up", json_object_get(first->world, "up"),
                  "handed", json_object_get(first->world, "handed"), "side", first->side_view, "height",
                  survey_number(first->shape.height));
    json_t *map = json_pack("{sO so so so so so so}", "level", first->level, "extent", describe_extent(first),
                            "axes", view, "cell", json_real(s->heat.size), "heat", describe_heat(s), "deaths",
                            describe_deaths(s), "things", describe_landmarks(first));
    return json_pack("{sO? so si si si si si si si si so? so so}", "name",
                     json_object_get(first->world, "name"), "seeds", seeds, "bots", (int)s->bots, "explorers",
                     (int)s->explorers, "finished", (int)s->finished, "deaths", (int)s->deaths, "points",
                     (int)s->goals[0], "points_reached", (int)s->goals_reached[0], "exits", (int)s->goals[1],
                     "exits_reached", (int)s->goals_reached[1], "coverage",
                     s->floor_samples ? survey_number(100.0 * s->floor_covered / s->floor_samples) : NULL,
                     "finish_seconds", times, "map", map);
}
