/* Distances from a few far-apart corners to all the others. By the triangle inequality they bound the
 * distance between any two from below (Goldberg and Harrelson, "A* Search Meets Graph Theory"), whatever
 * obstacles are added later. Every region has its own landmarks, and all regions are measured in the same
 * sweep. */
#include "nav/buckets.h"
#include "nav/corner_graph.h"

/* A graph this large gets half the landmarks, to keep preparation short. */
enum { LARGE_GRAPH_CORNERS = 200000 };

typedef struct {
    corner_graph *graph;
    bucket_queue open;
    bool *settled;
    float steps_per_unit;
    float *distances, *to_nearest_landmark;
    uint32_t *regions; /* for each corner */
    uint32_t *sources; /* for each region */
} survey;

static bool reach(survey *s, uint32_t number, float distance) {
    s->distances[number] = distance;
    s->settled[number] = false;
    __builtin_prefetch(&s->graph->links[s->graph->corners[number].first_link]);
    return buckets_push(&s->open, (uint32_t)minf(distance * s->steps_per_unit, 1e9f), number);
}

/* Dijkstra's algorithm. A cheap portal may be shorter than a step, and then a corner is settled again. */
static bool measure(survey *s) {
    const corner_graph *graph = s->graph;
    for (uint32_t i = 0; i < graph->count; i++)
        s->distances[i] = INFINITY;
    for (uint32_t region = 0; region < graph->region_count; region++)
        if (s->sources[region] != NO_ID && !reach(s, s->sources[region], 0))
            return false;
    for (uint32_t from; buckets_pop(&s->open, &from);) {
        if (s->settled[from])
            continue;
        s->settled[from] = true;
        float distance = s->distances[from];
        const corner_link *end = &graph->links[graph->corners[from + 1].first_link];
        for (const corner_link *link = &graph->links[graph->corners[from].first_link]; link < end; link++) {
            uint32_t to = link->corner & HOP ? graph->hops.items[link->corner & ~HOP].to : link->corner;
            if (distance + link->distance < s->distances[to] && !reach(s, to, distance + link->distance))
                return false;
        }
    }
    return true;
}

/* The next landmark of each region is the corner that is furthest by `distances`. */
static void choose_sources(survey *s, const float *distances) {
    for (uint32_t i = 0; i < s->graph->count; i++) {
        uint32_t *source = &s->sources[s->regions[i]];
        if (*source == NO_ID || distances[i] > distances[*source])
            *source = i;
    }
}

static bool survey_graph(survey *s) {
    corner_graph *graph = s->graph;
    for (uint32_t region = 0; region < graph->region_count; region++)
        s->sources[region] = NO_ID;
    for (uint32_t i = 0; i < graph->count; i++) {
        site at = graph->corners[i].site;
        s->regions[i] = graph->regions[lattice_island(graph->lattice, at)];
        s->distances[i] = (float)(at.x + at.y);
        s->to_nearest_landmark[i] = INFINITY;
    }
    choose_sources(s, s->distances);
    for (int k = 0; k < (graph->count > LARGE_GRAPH_CORNERS ? LANDMARKS / 2 : LANDMARKS); k++) {
        if (!measure(s))
            return false;
        for (uint32_t i = 0; i < graph->count; i++) {
            graph->landmarks[i].to[k] = s->distances[i];
            s->to_nearest_landmark[i] = minf(s->to_nearest_landmark[i], s->distances[i]);
        }
        choose_sources(s, s->to_nearest_landmark);
    }
    return true;
}

bool corner_graph_place_landmarks(corner_graph *graph) {
    size_t count = (size_t)graph->count + 1;
    survey s = {.graph = graph,
                .steps_per_unit = (float)fmax(graph->lattice->per_unit[0], graph->lattice->per_unit[1]),
                .settled = malloc(count * sizeof(bool)),
                .distances = malloc(count * sizeof(float)),
                .to_nearest_landmark = malloc(count * sizeof(float)),
                .regions = malloc(count * sizeof(uint32_t)),
                .sources = calloc((size_t)graph->region_count + 1, sizeof(uint32_t))};
    graph->landmarks = calloc(count, sizeof *graph->landmarks);
    bool ok = graph->landmarks && s.settled && s.distances && s.to_nearest_landmark && s.regions &&
              s.sources && survey_graph(&s);
    buckets_free(&s.open);
    free(s.settled);
    free(s.distances);
    free(s.to_nearest_landmark);
    free(s.regions);
    free(s.sources);
    return ok;
}
