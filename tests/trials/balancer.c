/* Matches through real HAProxy, while its servers are restarted and killed. */
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>

#include "load/load.h"
#include "tests/support/cluster.h"
#include "tests/support/paths.h"
#include "tests/support/test.h"

enum { MATCHES = 200, BOTS = 8, TICK_RATE = 30 };

static void ignore(void *context, const char *code, const char *message) {
    (void)context, (void)code, (void)message;
}

static int server_of(const cluster *c, const char *name) {
    char words[200];
    snprintf(words, sizeof words, "opened as \"%s\"", name);
    int found = -1;
    for (int i = 0; i < CLUSTER_SERVERS; i++) {
        if (strstr(daemon_log(&c->servers[i]), words)) {
            ck_assert_msg(found < 0, "the match %s is on two servers", name);
            found = i;
        }
    }
    return found;
}

static peer *join_as(const cluster *c, const char *hello, const char *name) {
    peer *p = peer_connect(c->balancer.address);
    peer_expect(p, "welcome", hello, name);
    peer_expect(p, "ready", "{'type':'world'}");
    return p;
}

/* Whether the request was answered with a WebSocket's handshake. */
static bool upgrades(peer *p, const char *target) {
    char text[512];
    snprintf(text, sizeof text,
             "GET %s HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
             "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n",
             target);
    peer_send_bytes(p, text, strlen(text));
    return recv(p->socket, text, sizeof text, 0) > 12 && memcmp(text, "HTTP/1.1 101", 12) == 0;
}

static void await_connections(const daemon_process *d, double count) {
    for (int tries = 0; daemon_metric(d, "understudy_connections") != count; tries++) {
        ck_assert_int_lt(tries, 1000);
        uv_sleep(5);
    }
}

TEST(a_named_match_stays_on_one_server_however_its_hello_is_written) {
    static const char *const hellos[] = {
        "{'type':'hello','protocol':1,'match':'%s'}",
        "{'match':'%s','protocol':1,'token':'match','type':'hello'}",
        "{'type':'hello','match':'%s','protocol':1.0}",
    };
    cluster c;
    if (!cluster_start(&c, "--workers 1", ""))
        return;
    int used[CLUSTER_SERVERS] = {0};
    for (int i = 0; i < 30; i++) {
        char name[128], target[160];
        snprintf(name, sizeof name, "%0*d%s", 1 + 3 * i, i, i % 2 ? "é守" : "");
        snprintf(target, sizeof target, "/ws?match=%0*d%s", 1 + 3 * i, i, i % 2 ? "%C3%A9%E5%AE%88" : "");
        peer *peers[COUNT_OF(hellos) + 1];
        for (size_t k = 0; k < COUNT_OF(hellos); k++)
            peers[k] = join_as(&c, hellos[k], name);
        ck_assert(upgrades(peers[COUNT_OF(hellos)] = peer_connect(c.balancer.http_address), target));
        int server;
        while ((server = server_of(&c, name)) < 0)
            uv_sleep(1);
        await_connections(&c.servers[server], 4);
        used[server]++;
        for (size_t k = 0; k < COUNT_OF(peers); k++)
            peer_close(peers[k]);
        await_connections(&c.servers[server], 0);
    }
    printf("30 named matches went to the three servers as %d, %d and %d\n", used[0], used[1], used[2]);
    ck_assert(used[0] && used[1] && used[2]);
    peer *p = peer_connect(c.balancer.http_address);
    ck_assert(!upgrades(p, "/metrics"));
    peer_close(p);
    cluster_stop(&c);
}

TEST(a_named_match_is_still_found_when_its_server_is_full_or_another_comes_back) {
    static const char hello[] = "{'type':'hello','protocol':1,'match':'%s'}";
    cluster c;
    if (!cluster_start(&c, "--workers 1 --max-matches 1", ""))
        return;
    peer *first = join_as(&c, hello, "raid");
    daemon_await_log(&c.balancer, "is DOWN");
    int home = server_of(&c, "raid");
    uv_sleep(600);
    peer *second = join_as(&c, hello, "raid");
    await_connections(&c.servers[home], 2);

    daemon_stop(&c.servers[home]);
    peer *moved = join_as(&c, hello, "raid");
    cluster_revive(&c, home);
    peer *late = join_as(&c, hello, "raid");
    int refuge = server_of(&c, "raid");
    ck_assert(refuge >= 0 && refuge != home);
    await_connections(&c.servers[refuge], 2);
    peer_close(first), peer_close(second), peer_close(moved), peer_close(late);
    cluster_stop(&c);
}

TEST(the_balancer_speaks_tls) {
    char line[1024];
    const char *pem = path_scratch("tls.pem");
    snprintf(line, sizeof line,
             "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout - -out - >%s 2>/dev/null",
             pem);
    ck_assert_int_eq(system(line), 0);
    cluster c;
    snprintf(line, sizeof line, "TLS_PEM=%s", pem);
    if (!cluster_start(&c, "--workers 1", line))
        return;
    /* A hello, and then a length that makes the server close. */
    snprintf(
        line, sizeof line,
        "printf '\\0\\0\\0\\26\\202\\244type\\245hello\\250protocol\\1\\377\\377\\377\\377' | "
        "openssl s_client -quiet -verify_return_error -CAfile %s -connect %s 2>/dev/null | grep -aq welcome",
        pem, c.balancer.address);
    ck_assert_int_eq(system(line), 0);
    cluster_stop(&c);
}

/* A room with a door to the north and one to the south. Guard 1 is inside, facing an intruder; 2 and 3 are
 * outside. */
static peer *bring_guards(const cluster *c, int first, int last) {
    peer *p = peer_connect(c->balancer.address);
    peer_expect(p, "welcome", "{'type':'hello','protocol':1,'match':'siege'}");
    peer_expect(p, "ready", "{'type':'world','buttons':['fire'],'level':{'grid':{'rows':[%s]}}}",
                "'...................','...................','...................','...######.######...','..."
                "#...........#...',"
                "'...#...........#...','...#...........#...','...#...........#...','...#...........#...','..."
                "######.######...',"
                "'...................','...................','...................'");
    for (int id = first; id <= last; id++)
        peer_expect(p, "spawned",
                    "{'type':'spawn','bots':[{'id':%d,'brain':'guard','body':{'moves':'stick','radius':0.33,'"
                    "speed':4}}]}",
                    id);
    return p;
}

/* How many of the connection's guards went to cover an exit. */
static int stand_guard(peer *p, int wanted) {
    int covering = 0;
    for (int tick = 0; tick < 2000 && covering < wanted; tick++) {
        peer_expect(p, "controls", "{'type':'snapshot','tick':%d,'entities':[%s]}", tick,
                    "{'id':1,'kind':'player','team':1,'pos':[5.5,6.5],'facing':[1,0]},{'id':2,'kind':'player'"
                    ",'team':1,'pos':[1.5,1.5]},"
                    "{'id':3,'kind':'player','team':1,'pos':[17.5,11.5]},{'id':9,'kind':'player','team':2,'"
                    "pos':[11.5,6.5]}");
        json_t *event;
        size_t i;
        json_array_foreach(json_object_get(p->reply, "events"), i, event) covering +=
            strcmp(message_text(event, "to"), "cover") == 0;
        uv_sleep(16);
    }
    return covering;
}

TEST(guards_from_two_processes_form_one_squad) {
    cluster c;
    if (!cluster_start(&c, "--workers 1", ""))
        return;
    pid_t caller = fork();
    if (caller == 0)
        _exit(stand_guard(bring_guards(&c, 1, 1), 1));
    peer *helpers = bring_guards(&c, 2, 3);
    int covering = stand_guard(helpers, 2);
    kill(caller, SIGKILL);
    waitpid(caller, NULL, 0);
    printf("%d guards of one process cover the exits for a guard of another\n", covering);
    ck_assert_int_eq(covering, 2);
    peer_close(helpers);
    cluster_stop(&c);
}

typedef struct {
    load *load;
    uv_thread_t thread;
    _Atomic bool stop;
} player;

static void play_on(void *context) {
    player *p = context;
    while (!p->stop)
        load_play(p->load, 0.5);
}

static void start_playing(player *p) {
    load_clear(p->load);
    p->stop = false;
    uv_thread_create(&p->thread, play_on, p);
}

static void stop_playing(player *p) {
    uv_sleep(3000);
    p->stop = true;
    uv_thread_join(&p->thread);
}

TEST_EACH(matches_play_on_through_a_rolling_restart_and_a_kill, 2) {
    cluster c;
    if (!cluster_start(&c, "--workers 1", ""))
        return;
    fault err;
    load_options options = {
        {c.balancer.address, .log = ignore}, MATCHES, BOTS, .name = _i ? "m" : NULL, .tick_rate = TICK_RATE};
    player p = {load_start(&options, &err)};
    ck_assert_msg(p.load, "%s", err.message);
    load_play(p.load, 1);

    start_playing(&p);
    for (int i = 0; i < CLUSTER_SERVERS; i++) {
        kill(c.servers[i].pid, SIGTERM);
        daemon_wait(&c.servers[i]);
        ck_assert(!strstr(daemon_log(&c.servers[i]), "have not moved"));
        cluster_revive(&c, i);
    }
    stop_playing(&p);
    load_tally t = load_total(p.load);
    printf("%d %s matches at %d Hz, rolling restart: %u moves, %u errors, longest gap %.0f ms, %llu of %llu "
           "frames unanswered\n",
           MATCHES, _i ? "named" : "unnamed", TICK_RATE, t.restarts, t.errors,
           1e3 * t.longest_gap / TICK_RATE, (unsigned long long)t.unanswered, (unsigned long long)t.frames);
    ck_assert(t.errors == 0 && t.longest_gap < TICK_RATE / 2);
    for (int i = 0; i < MATCHES; i++)
        ck_assert(load_match_tally(p.load, i)->restarts > 0);

    int victims = (int)daemon_metric(&c.servers[0], "understudy_matches"), hit = 0;
    start_playing(&p);
    uv_sleep(500);
    kill(c.servers[0].pid, SIGKILL);
    waitpid(c.servers[0].pid, NULL, 0);
    c.servers[0].pid = 0;
    stop_playing(&p);
    load_tally others = {0};
    for (int i = 0; i < MATCHES; i++) {
        const load_tally *one = load_match_tally(p.load, i);
        hit += one->restarts > 0;
        others.frames += one->restarts ? 0 : one->frames;
        others.late += one->restarts ? 0 : one->late;
        others.unanswered += one->restarts ? 0 : one->unanswered;
    }
    t = load_total(p.load);
    printf("kill -9: %d matches played again within %.0f ms; of the others' %llu frames, %llu unanswered and "
           "%llu late\n",
           hit, 1e3 * (t.longest_gap + 1) / TICK_RATE, (unsigned long long)others.frames,
           (unsigned long long)others.unanswered, (unsigned long long)others.late);
    ck_assert(victims > 0 && hit == victims && t.longest_gap < 2 * TICK_RATE && others.unanswered == 0);
    load_destroy(p.load);
    cluster_stop(&c);
}
