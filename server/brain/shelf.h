/* Between the shelf and the minds that run its brains. */
#pragma once
#include "brain/thought.h"

/* The compiled brain of that name, and the entry to put the mind on. */
const brain *shelf_take(brain_shelf *shelf, const char *name, struct shelf_entry **found, fault *err);
const vocabulary *shelf_words(const brain_shelf *shelf);
/* "brains/derp.yaml" is "derp". `name` has room for LIMIT_NAME_BYTES and a NUL. False if that is too little.
 */
bool brain_name_from_path(const char *path, char *name);
void shelf_enlist(struct shelf_entry *e, mind *m);
void shelf_release(mind *m);

/* All that a mind needs in order to run another brain, made ahead so that a reload can fail as a whole. */
typedef struct {
    mind *mind;
    const brain *brain;
    mind_kit kit;
    param_places places;
    thing_list memories;
} mind_refit;

bool mind_refit_prepare(mind *m, const brain *b, const char *path, mind_refit *out, fault *err);
void mind_refit_apply(mind_refit *refit);
void mind_refit_discard(mind_refit *refit);
