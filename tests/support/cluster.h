/* Three real servers behind real HAProxy with deploy/haproxy.cfg, all on loopback. */
#pragma once
#include "tests/support/daemon.h"

enum { CLUSTER_SERVERS = 3 };

typedef struct {
    daemon_process servers[CLUSTER_SERVERS], balancer;
    char arguments[256];
    int port, http_port; /* of every server; each has a loopback address of its own */
} cluster;

/* `arguments` go to each server, and `settings` (shell assignments) to the balancer. Games connect to
 * `balancer.address`. False, after saying that the check is skipped, without HAProxy. */
bool cluster_start(cluster *c, const char *arguments, const char *settings);
/* Starts a server again after it has ended, and waits until the balancer has seen it come back. */
void cluster_revive(cluster *c, int server);
void cluster_stop(cluster *c);
