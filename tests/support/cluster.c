#include "tests/support/cluster.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "net/address.h"
#include "tests/support/paths.h"

static int port_of(const char *address) {
    return (int)strtol(strrchr(address, ':') + 1, NULL, 10);
}

static void start_server(cluster *c, int i) {
    c->servers[i] = daemon_start("--listen 127.0.0.%d:%d --http 127.0.0.%d:%d %s", 2 + i, c->port, 2 + i,
                                 c->http_port, c->arguments);
    c->port = port_of(c->servers[i].address);
    c->http_port = port_of(c->servers[i].http_address);
}

/* HAProxy inherits its listeners, so the system picks their ports and they are open from the start. */
static int listen_for_balancer(char address[64]) {
    struct sockaddr_storage bound;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    uv_ip4_addr("127.0.0.1", 0, (struct sockaddr_in *)&bound);
    if (bind(listener, (struct sockaddr *)&bound, sizeof(struct sockaddr_in)) != 0 ||
        listen(listener, 1024) != 0 ||
        getsockname(listener, (struct sockaddr *)&bound, &(socklen_t){sizeof bound}) != 0)
        abort();
    snprintf(address, 64, "%s", address_describe(&bound).text);
    return listener;
}

bool cluster_start(cluster *c, const char *arguments, const char *settings) {
    if (system("PATH=$PATH:/usr/sbin; command -v haproxy >/dev/null") != 0) {
        printf("skipped: haproxy is missing; see deploy/packages.txt\n");
        return false;
    }
    *c = (cluster){0};
    snprintf(c->arguments, sizeof c->arguments, "%s", arguments);
    for (int i = 0; i < CLUSTER_SERVERS; i++)
        start_server(c, i);
    int games = listen_for_balancer(c->balancer.address), web = listen_for_balancer(c->balancer.http_address);
    snprintf(c->balancer.log_path, sizeof c->balancer.log_path, "%s", path_scratch("haproxy.log"));
    char line[2048];
    snprintf(line, sizeof line,
             "export PATH=$PATH:/usr/sbin BIND=fd@%d WS_BIND=fd@%d PORT=%d HTTP_PORT=%d %s; "
             "exec haproxy -db -f deploy/haproxy.cfg >'%s' 2>&1",
             games, web, c->port, c->http_port, settings, c->balancer.log_path);
    c->balancer.pid = spawn_shell(line, STDOUT_FILENO, (games > web ? games : web) + 1);
    close(games);
    close(web);
    return true;
}

static int times_up(const cluster *c, int server) {
    char words[64];
    snprintf(words, sizeof words, "named/s%d is UP", server + 1);
    int count = 0;
    for (const char *at = daemon_log(&c->balancer); (at = strstr(at, words)); at++)
        count++;
    return count;
}

void cluster_revive(cluster *c, int server) {
    uv_sleep(600); /* a health check's interval, so that the balancer has seen it go */
    int before = times_up(c, server);
    start_server(c, server);
    while (times_up(c, server) == before)
        uv_sleep(10);
    uv_sleep(500); /* and again for its other list of servers */
}

void cluster_stop(cluster *c) {
    kill(c->balancer.pid, SIGKILL);
    waitpid(c->balancer.pid, NULL, 0);
    for (int i = 0; i < CLUSTER_SERVERS; i++)
        if (c->servers[i].pid)
            daemon_stop(&c->servers[i]);
}
