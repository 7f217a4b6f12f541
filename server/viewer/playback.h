/* Shows a recording to the page. One thread at a time. */
#pragma once
#include "match/recording.h"
#include "viewer/view.h"

typedef struct playback playback;

/* Takes over `source`, even if it fails. A recording that is cut off or damaged opens up to that point. */
playback *playback_create(recording *source, fault *err);
void playback_destroy(playback *p);

void playback_answer(playback *p, const view_request *request, view_answer *answer);
/* Whatever is unusual about the recording, as a list of sentences. Borrowed. */
const json_t *playback_notes(const playback *p);
