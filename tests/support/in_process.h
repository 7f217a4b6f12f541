/* A transport that runs a match on the caller's thread, with no socket:
 *
 *     in_process host = {0};
 *     understudy *u = understudy_create(&(understudy_options){.transport = in_process_transport(&host)});
 *
 * Each connection gets a match of its own, and every message is consumed as it is written. */
#pragma once
#include "match/match.h"
#include "understudy.h"

typedef struct {
    match_env env; /* optional; without `levels`, each match has a store of its own */
    /* Optional: hears each input and its reply's frame, as for a recording or a hash. */
    void (*tap)(void *context, const match_input *input, const uint8_t *reply, size_t size);
    void *tap_context;

    match *match;         /* the newest connection's, while it is open */
    uint64_t snapshot_ns; /* thread CPU time that matches have spent on snapshots, if `timed` */
    bool timed;
    double held_bytes; /* by the match that closed last, its level aside, if `weighed` */
    bool weighed;
    understudy_transport transport;
} in_process;

/* `host` must outlive the client. */
const understudy_transport *in_process_transport(in_process *host);
