/* What a bot has in mind, as polylines that a game draws in its own engine. */
#pragma once
#include "match/state.h"

/* Adds the bot's `shapes` event. Call it after the body has acted, while the bot's entity is present. */
void bot_shapes(const bot *b, event_log *events);
