/* One world, with its bots spread over several servers. Each server gets the whole of every snapshot and
 * drives its own share of the bots, so bots see and avoid each other wherever they run. Only bots on one
 * server can talk to each other, so give those that work together the same squad. A server that is lost takes
 * only its own bots with it, until it is back.
 *
 * The calls mirror those of understudy.h. */
#ifndef UNDERSTUDY_SPREAD_H
#define UNDERSTUDY_SPREAD_H
#include "understudy.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct understudy_spread understudy_spread;

/* `options->address`, or else UNDERSTUDY_ADDR, lists the servers: "HOST:PORT,HOST:PORT". Behind a balancer,
 * repeat its address. `options` may be NULL. NULL when memory runs out. */
understudy_spread *understudy_spread_create(const understudy_options *options);
void understudy_spread_destroy(understudy_spread *s);
const understudy_error *understudy_spread_last_error(const understudy_spread *s);

bool understudy_spread_set_world(understudy_spread *s, const understudy_world *world);
bool understudy_spread_load_brain(understudy_spread *s, const char *name, const char *yaml);
/* Bots with the same `squad` go to one server. Those with UNDERSTUDY_NONE go in runs of 64, in order of
 * spawning. A new squad or run goes to the server with the fewest bots. */
bool understudy_spread_spawn(understudy_spread *s, const understudy_bot *bot, uint32_t squad);
bool understudy_spread_wait(understudy_spread *s);

/* The client that drives a bot (the first, for an unknown one). Use it for all that concerns one bot: its
 * orders, its flags, the damage it takes, its controller and despawning it. */
understudy *understudy_spread_owner(const understudy_spread *s, uint32_t bot);
/* Each server's client in turn; NULL past the last. */
understudy *understudy_spread_client(const understudy_spread *s, size_t index);

/* These go to every server. */
void understudy_spread_add(understudy_spread *s, const understudy_entity *entity);
void understudy_spread_stat(understudy_spread *s, const char *name, float value);
void understudy_spread_noise(understudy_spread *s, understudy_vec pos, float radius, uint32_t source);
void understudy_spread_flag_all(understudy_spread *s, const char *name, float value);

/* The servers work on a frame at the same time. False if it failed for any of them. */
bool understudy_spread_step(understudy_spread *s);
bool understudy_spread_update(understudy_spread *s, float dt);

understudy_controller understudy_spread_controls(const understudy_spread *s, uint32_t bot);
/* The events of all the servers, one server after another; NULL past the last. */
const understudy_event *understudy_spread_event_at(const understudy_spread *s, size_t index);

#ifdef __cplusplus
}
#endif
#endif
