/* Distances from a few far-apart corners to all the others. By the triangle inequality they bound the
 * distance between any two from below (Goldberg and Harrelson, "A* Search Meets Graph Theory"), whatever
 * obstacles are added later. Every region has its own landmarks, and all regions are measured in the same
 * sweep. */
#include "nav/corner_graph.h"

/* A graph this large gets half the landmarks, to keep preparation short. */
enum { LARGE_GRAPH_CORNERS = 200000, BUCKETS = 1024 };

typedef struct {
    uint32_t corner;
    float distance;
} visit;

typedef struct {
    corner_graph *graph;
    ARRAY(visit) buckets[BUCKETS]; /* a ring; each holds the visits that are one more step away */
    size_t waiting;
    float steps_per_unit;
    float *distances, *to_nearest_landmark;
    uint32_t *regions; /* for each corner */
    uint32_t *sources; /* for each region */
} survey;

static uint64_t bucket_of(const survey *s, float distance) {
    return (uint64_t)minf(distance * s->steps_per_unit, 1e15f);
}

static bool reach(survey *s, uint32_t number, float distance) {
    s->distances[number] = distance;
    s->waiting++;
    return array_push(&s->buckets[bucket_of(s, distance) % BUCKETS], (visit){number, distance});
}

/* Works through one bucket, keeping the visits of later turns round the ring. Lowers `*later` to the first.
 */
static bool empty_bucket(survey *s, uint64_t step, uint64_t *later) {
    const corner_graph *graph = s->graph;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < s->buckets[step % BUCKETS].count; i++) {
        visit v = s->buckets[step % BUCKETS].items[i];
        uint64_t due = bucket_of(s, v.distance);
        if (due > step) {
            s->buckets[step % BUCKETS].items[kept++] = v;
            *later = due < *later ? due : *later;
            continue;
        }
        s->waiting--;
        if (v.distance > s->distances[v.corner])
            continue;
        const corner_link *end = &graph->links[graph->corners[v.corner + 1].first_link];
        for (const corner_link *link = &graph->links[graph->corners[v.corner].first_link]; link < end;
             link++) {
            uint32_t to = link->corner & HOP ? graph->hops.items[link->corner & ~HOP].to : link->corner;
            if (v.distance + link->distance < s->distances[to] && !reach(s, to, v.distance + link->distance))
                return false;
        }
    }
    s->buckets[step % BUCKETS].count = kept;
    return true;
}

/* Dijkstra's algorithm with Dial's buckets. No link on foot is shorter than a bucket is wide. */
static bool measure(survey *s) {
    for (uint32_t i = 0; i < s->graph->count; i++)
        s->distances[i] = INFINITY;
    for (uint32_t region = 0; region < s->graph->region_count; region++)
        if (s->sources[region] != NO_ID && !reach(s, s->sources[region], 0))
            return false;
    uint64_t later = UINT64_MAX;
    for (uint64_t step = 0, idle = 0; s->waiting; step++) {
        size_t waiting = s->buckets[step % BUCKETS].count;
        if (waiting && !empty_bucket(s, step, &later))
            return false;
        if (waiting && (waiting != s->buckets[step % BUCKETS].count || later <= step)) {
            idle = 0;
            later = UINT64_MAX;
        } else if (++idle > BUCKETS) { /* only costly portals are left */
            step = later - 1;
            idle = 0;
            later = UINT64_MAX;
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
                .distances = malloc(count * sizeof(float)),
                .to_nearest_landmark = malloc(count * sizeof(float)),
                .regions = malloc(count * sizeof(uint32_t)),
                .sources = calloc((size_t)graph->region_count + 1, sizeof(uint32_t))};
    graph->landmarks = calloc(count, sizeof *graph->landmarks);
    bool ok = graph->landmarks && s.distances && s.to_nearest_landmark && s.regions && s.sources &&
              survey_graph(&s);
    for (int i = 0; i < BUCKETS; i++)
        array_free(&s.buckets[i]);
    free(s.distances);
    free(s.to_nearest_landmark);
    free(s.regions);
    free(s.sources);
    return ok;
}
