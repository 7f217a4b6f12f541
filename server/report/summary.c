#include "report/summary.h"

#include <string.h>

#include "report/survey.h"

enum { MOST_FINDINGS_OF_A_KIND = 200, MOST_PLACES = 200, MOST_RUNS_LISTED = 20 };

/* A sighting, and where it came from. */
typedef struct {
    const sighting *seen;
    const playtest_run *run; /* NULL for a threshold */
    const run_visit *stay;   /* NULL if it belongs to no level */
    int level;               /* or -1 */
} source;

typedef struct {
    source lead; /* the first error among them, or else the first */
    ARRAY(source) all;
} finding;

typedef struct {
    const summary_options *options;
    level_surveys levels;
    sightings thresholds;
    ARRAY(finding) findings;
    uint32_t errors, warnings;
    bool failed;
} summary;

summary_options summary_defaults(void) {
    return (summary_options){
        .min_coverage = -1, .min_finished = -1, .max_finish_seconds = -1, .max_deaths = -1};
}

/* ---- Merging ---- */

static bool belongs(const finding *f, source it) {
    bool same_level = f->lead.level == it.level || finding_types[it.seen->kind].merge == MERGE_BY_KEY;
    return same_level && sightings_alike(f->lead.seen, it.seen, it.stay ? visit_near(it.stay->visit) : 0);
}

static void merge(summary *s, source it) {
    finding *home = NULL;
    for (uint32_t i = 0, of_kind = 0; i < s->findings.count && !home; i++) {
        finding *f = &s->findings.items[i];
        if (f->lead.seen->kind == it.seen->kind && (belongs(f, it) || ++of_kind == MOST_FINDINGS_OF_A_KIND))
            home = f;
    }
    if (!home && array_push(&s->findings, (finding){it}))
        home = &s->findings.items[s->findings.count - 1];
    s->failed |= !home || !array_push(&home->all, it);
    if (home && it.seen->is_error && !home->lead.seen->is_error)
        home->lead = it;
}

static void merge_list(summary *s, const sightings *list, source from) {
    for (uint32_t i = 0; i < list->count; i++) {
        from.seen = &list->items[i];
        merge(s, from);
    }
}

/* How far the other runs are from bearing out that a crash happened here. */
static float disagreement(const finding *f, uint32_t count, source it) {
    float total = 0, far = 2 * visit_near(it.stay->visit), nearest = 0;
    for (uint32_t i = 0; i < count; i++) {
        source other = f->all.items[i];
        if (!i || other.run != f->all.items[i - 1].run) {
            total += nearest;
            nearest = 2;
        }
        if (other.level == it.level && other.seen->placed)
            nearest =
                minf(nearest, minf(v3_distance(other.seen->pos, it.seen->pos) / far, 1) + other.seen->doubt);
    }
    return total + nearest + it.seen->doubt;
}

static void choose_suspect(finding *f) {
    uint32_t count = f->all.count < MOST_PLACES ? f->all.count : MOST_PLACES;
    float least = INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        float cost = f->all.items[i].seen->placed ? disagreement(f, count, f->all.items[i]) : INFINITY;
        if (cost < least) {
            least = cost;
            f->lead = f->all.items[i];
        }
    }
}

static bool is_death_of_game(const sighting *seen) {
    return seen->kind == FOUND_CRASH || seen->kind == FOUND_HANG;
}

static void merge_all(summary *s, const playtest_run *runs, size_t run_count) {
    for (uint32_t l = 0; l < s->levels.count; l++)
        for (uint32_t i = 0; i < s->levels.items[l].members.count; i++) {
            survey_member member = s->levels.items[l].members.items[i];
            merge_list(s, &member.stay->visit->sightings, (source){NULL, member.run, member.stay, (int)l});
        }
    for (const playtest_run *run = runs; run < runs + run_count; run++) {
        s->failed |= run->out_of_memory;
        merge_list(s, &run->sightings, (source){NULL, run, NULL, -1});
        /* A game's own checks count even where no bot appeared. */
        for (uint32_t i = 0; i < run->visits.count; i++)
            if (!run->visits.items[i].visit->played)
                merge_list(s, &run->visits.items[i].visit->sightings,
                           (source){NULL, run, &run->visits.items[i], -1});
    }
    merge_list(s, &s->thresholds, (source){.level = -1});
    for (uint32_t i = 0; i < s->findings.count; i++)
        if (is_death_of_game(s->findings.items[i].lead.seen))
            choose_suspect(&s->findings.items[i]);
}

/* ---- Totals and thresholds. A figure that nothing measured is NaN. ---- */

typedef struct {
    double bots, explorers, finished, deaths, coverage, median_seconds;
} totals;

static totals add_up(summary *s) {
    totals t = {0};
    double samples = 0, covered = 0;
    finish_times times = {0};
    for (uint32_t i = 0; i < s->levels.count; i++) {
        const level_survey *l = &s->levels.items[i];
        t.bots += l->bots;
        t.explorers += l->explorers;
        t.finished += l->finished;
        t.deaths += l->deaths;
        samples += l->floor_samples > 0;
        covered += l->floor_samples ? (double)l->floor_covered / l->floor_samples : 0;
        for (uint32_t f = 0; f < l->finish_seconds.count; f++)
            s->failed |= !array_push(&times, l->finish_seconds.items[f]);
    }
    survey_sort_times(&times);
    t.coverage = samples ? 100 * covered / samples : NAN;
    t.median_seconds =
        times.count ? (times.items[(times.count - 1) / 2] + times.items[times.count / 2]) / 2 : NAN;
    array_free(&times);
    return t;
}

static void check_threshold(summary *s, const char *option, double limit, const char *what, double value) {
    if (limit < 0 || (strncmp(option, "min", 3) == 0 ? value >= limit : value <= limit))
        return;
    sighting seen = {FOUND_THRESHOLD, true, .tick = -1, .bot = NO_ENTITY};
    sighting_label(&seen, "%s", option);
    if (isnan(value))
        sighting_say(&seen, "%s could not be measured; --%s is %g.", what, option, limit);
    else
        sighting_say(&seen, "%s is %.1f; --%s is %g.", what, value, option, limit);
    s->failed |= !sightings_add(&s->thresholds, &seen, 0);
}

static void check_thresholds(summary *s, totals t) {
    const summary_options *o = s->options;
    check_threshold(s, "min-coverage", o->min_coverage, "The percentage of the floor covered", t.coverage);
    check_threshold(s, "min-finished", o->min_finished, "The percentage of explorers that finished",
                    t.explorers ? 100 * t.finished / t.explorers : NAN);
    check_threshold(s, "max-finish-time", o->max_finish_seconds, "The median of the seconds to finish",
                    t.median_seconds);
    check_threshold(s, "max-deaths", o->max_deaths, "The number of deaths for each bot",
                    t.bots ? t.deaths / t.bots : NAN);
}

/* ---- Describing ---- */

/* Paths, commands and a game's output may hold any bytes. */
PRINTF_LIKE(1) static json_t *clean_text(const char *format, ...) {
    char text[16384];
    va_list args;
    va_start(args, format);
    text_vformat(text, sizeof text, format, args);
    va_end(args);
    return json_string(text);
}

static json_t *text_or_null(const char *text) {
    return text ? clean_text("%s", text) : NULL;
}

static json_t *number_or_null(double value) {
    return isnan(value) ? NULL : survey_number(value);
}

/* Takes over `text`. */
static json_t *buffer_value(buffer *text) {
    json_t *value =
        text->failed || !text->size ? NULL : clean_text("%.*s", (int)text->size, (const char *)text->data);
    buffer_free(text);
    return value;
}

static json_t *replay_command(source it) {
    const run_visit *stay = it.stay                          ? it.stay
                            : it.run && it.run->visits.count ? &it.run->visits.items[it.run->visits.count - 1]
                                                             : NULL;
    if (!stay || !stay->recording)
        return NULL;
    buffer text = {0};
    buffer_printf(&text, "understudy replay ");
    summary_write_word(&text, stay->recording);
    if (it.seen->tick >= 0)
        buffer_printf(&text, " --tick %lld", (long long)it.seen->tick);
    if (it.seen->bot != NO_ENTITY)
        buffer_printf(&text, " --bot %u", it.seen->bot);
    return buffer_value(&text);
}

static json_t *describe_source(source it) {
    return json_pack("{so? so? so? so?}", "seed", it.run ? json_integer(it.run->seed) : NULL, "tick",
                     it.seen->tick >= 0 ? json_integer(it.seen->tick) : NULL, "bot",
                     it.seen->bot != NO_ENTITY ? json_integer(it.seen->bot) : NULL, "replay",
                     replay_command(it));
}

static void add_place(json_t *places, source it, vec3 pos, const char *label) {
    json_t *place = json_pack("{so si ss}", "pos", survey_point(it.stay->visit->axes, pos), "level", it.level,
                              "label", label);
    bool is_new = json_array_size(places) < MOST_PLACES;
    for (size_t i = 0; is_new && i < json_array_size(places); i++)
        is_new = !json_equal(place, json_array_get(places, i));
    if (is_new)
        json_array_append(places, place);
    json_decref(place);
}

/* The lead comes first in both lists. Sightings that were merged for being near it share its place. */
static void describe_sources(const finding *f, json_t *places, json_t *runs) {
    for (uint32_t i = 0; i <= f->all.count; i++) {
        source it = i ? f->all.items[i - 1] : f->lead;
        bool is_apart = !i || finding_types[it.seen->kind].merge != MERGE_NEARBY || !belongs(f, it);
        if (it.seen->placed && it.level >= 0 && is_apart)
            add_place(places, it, it.seen->pos,
                      is_death_of_game(it.seen) ? "a bot"
                      : *it.seen->key           ? it.seen->key
                                                : "here");
        if (it.seen->has_other && !i)
            add_place(places, it, it.seen->other, "what opens it");
        bool is_listed = i && (it.run == f->lead.run || (i > 1 && it.run == f->all.items[i - 2].run));
        if (it.run && !is_listed && json_array_size(runs) < MOST_RUNS_LISTED)
            json_array_append_new(runs, describe_source(it));
    }
}

static json_t *describe_finding(summary *s, const finding *f) {
    const sighting *seen = f->lead.seen;
    const summary_options *o = s->options;
    json_int_t count = 0;
    for (uint32_t i = 0; i < f->all.count; i++)
        count += f->all.items[i].seen->count;
    json_t *places = json_array(), *runs = json_array();
    describe_sources(f, places, runs);
    bool ignored = o->ignored >> seen->kind & 1, died = is_death_of_game(seen);
    s->errors += seen->is_error && !ignored;
    s->warnings += !seen->is_error && !ignored;
    json_t *value =
        json_pack("{ss ss sb ss ss so? so? sI}", "kind", finding_types[seen->kind].name, "severity",
                  ignored          ? "ignored"
                  : seen->is_error ? "error"
                                   : "warning",
                  "fails", !ignored && !o->never_fail && (seen->is_error || o->fail_on_warnings), "title",
                  finding_types[seen->kind].title, "message", seen->text, "level",
                  f->lead.level >= 0 ? json_integer(f->lead.level) : NULL, "pos",
                  seen->placed && f->lead.stay ? survey_point(f->lead.stay->visit->axes, seen->pos) : NULL,
                  "count", count);
    s->failed |= json_object_update_new(value, describe_source(f->lead)) != 0;
    s->failed |=
        json_object_update_new(value, json_pack("{so so so*}", "places", places, "runs", runs, "output",
                                                died ? text_or_null(f->lead.run->log_tail) : NULL)) != 0;
    return value;
}

static json_t *describe_findings(summary *s) {
    json_t *list = json_array();
    for (int rank = 0; rank < 2 * FOUND_COUNT; rank++)
        for (uint32_t i = 0; i < s->findings.count; i++) {
            const sighting *seen = s->findings.items[i].lead.seen;
            if ((int)seen->kind + !seen->is_error * FOUND_COUNT == rank)
                s->failed |= json_array_append_new(list, describe_finding(s, &s->findings.items[i])) != 0;
        }
    return list;
}

static json_t *describe_run(const playtest_run *run) {
    json_int_t bots = 0, finished = 0, gave_up = 0, deaths = 0, checks = 0;
    json_t *recordings = json_array();
    for (uint32_t i = 0; i < run->visits.count; i++) {
        const visit *v = run->visits.items[i].visit;
        bots += v->bots.count;
        finished += v->finish_seconds.count;
        gave_up += v->gave_up;
        deaths += v->deaths.count;
        checks += v->checks_passed;
        json_t *path = text_or_null(run->visits.items[i].recording);
        if (path && !json_equal(path, json_array_get(recordings, json_array_size(recordings) - 1)))
            json_array_append(recordings, path);
        json_decref(path);
    }
    return json_pack("{sI ss sb so so sI sI sI sI sI so so?}", "seed", (json_int_t)run->seed, "outcome",
                     run_outcome_names[run->outcome], "tests_walls", run->tests_walls, "game_seconds",
                     survey_number(run->progress.game_seconds), "wall_seconds",
                     survey_number(run->wall_seconds), "bots", bots, "finished", finished, "gave_up", gave_up,
                     "deaths", deaths, "checks_passed", checks, "recordings", recordings, "log",
                     text_or_null(run->log));
}

static json_t *describe_command(const char *const *command) {
    buffer text = {0};
    for (; command && *command; command++) {
        buffer_append(&text, " ", text.size > 0);
        summary_write_word(&text, *command);
    }
    return buffer_value(&text);
}

static json_t *describe(summary *s, const playtest_run *runs, size_t run_count, totals t) {
    const summary_options *o = s->options;
    json_t *findings = describe_findings(s), *run_list = json_array(), *levels = json_array();
    double game_seconds = 0;
    for (size_t i = 0; i < run_count; i++) {
        game_seconds += runs[i].progress.game_seconds;
        s->failed |= json_array_append_new(run_list, describe_run(&runs[i])) != 0;
    }
    for (uint32_t i = 0; i < s->levels.count; i++)
        s->failed |= json_array_append_new(levels, survey_describe(&s->levels.items[i])) != 0;
    json_t *figures = json_pack("{si si si si si si si so? so? so so}", "errors", (int)s->errors, "warnings",
                                (int)s->warnings, "runs", (int)run_count, "bots", (int)t.bots, "explorers",
                                (int)t.explorers, "finished", (int)t.finished, "deaths", (int)t.deaths,
                                "coverage", number_or_null(t.coverage), "median_finish_seconds",
                                number_or_null(t.median_seconds), "game_seconds", survey_number(game_seconds),
                                "wall_seconds", survey_number(o->wall_seconds));
    bool passed = o->never_fail || (!s->errors && !(o->fail_on_warnings && s->warnings));
    return json_pack("{ss si so? sb so so so so}", "generator", "understudy " UNDERSTUDY_VERSION, "format", 1,
                     "command", describe_command(o->command), "passed", passed, "summary", figures,
                     "findings", findings, "runs", run_list, "levels", levels);
}

json_t *summary_create(playtest_run *runs, size_t run_count, const summary_options *options) {
    summary s = {options};
    json_t *report = NULL;
    if (surveys_build(&s.levels, runs, run_count)) {
        totals t = add_up(&s);
        check_thresholds(&s, t);
        merge_all(&s, runs, run_count);
        report = describe(&s, runs, run_count, t);
    }
    for (uint32_t i = 0; i < s.findings.count; i++)
        array_free(&s.findings.items[i].all);
    array_free(&s.findings);
    array_free(&s.thresholds);
    surveys_free(&s.levels);
    if (!s.failed)
        return report;
    json_decref(report);
    return NULL;
}
