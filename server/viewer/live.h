/* Shows a running match to the page. It only reads the match, between inputs and on its thread. */
#pragma once
#include "match/match.h"
#include "viewer/view.h"

/* What is kept while somebody watches: recent events, and memory for frames. NULL while nobody does. */
typedef struct watch watch;

/* Starts the watch, if there is none. */
void live_answer(watch **w, const match *m, const view_request *request, view_answer *answer);
/* While there is a watch, call this after every match_consume(), with the frame that it added, if any. It
 * ends the watch once nobody has asked for a while. */
void live_note(watch **w, const match *m, const match_input *input, const uint8_t *reply, size_t reply_size);
void live_end(watch **w);
