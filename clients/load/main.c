/* understudy-load: plays many matches against a server, and says how well it kept up. */
#include <stdio.h>

#include "base/options.h"
#include "base/sys.h"
#include "load/load.h"

int main(int argc, char **argv) {
    load_options o = {.tick_rate = 60};
    long long matches = 1, bots = 16, seed = 0;
    double seconds = 10;
    const option options[] = {
        {"addr", "HOST:PORT", "The server; with commas, each match is spread over several",
         .text = &o.client.address},
        {"matches", "N", "Matches at once (1)", .integer = &matches, .low = 1, .high = 100000},
        {"bots", "N", "Bots in each (16)", .integer = &bots, .low = 1, .high = 262144},
        {"brain", "NAME", "Their brain (runner)", .text = &o.brain},
        {"seconds", "S", "Game time to play (10)", .number = &seconds, .low = 0.01, .high = 1e7},
        {"tick-rate", "HZ", "Frames a second (60)", .number = &o.tick_rate, .low = 1, .high = 1000},
        {"flat-out", NULL, "Step as fast as the server answers, not by the clock", .flag = &o.flat_out},
        {"name", "NAME", "Name the matches NAME-0, NAME-1 and so on", .text = &o.name},
        {"seed", "N", "Seeds the games and the bots (0)", .integer = &seed, .low = 0, .high = 1e15},
    };
    int status;
    if (!options_parse(
            &(command_line){"understudy-load [OPTIONS]",
                            "Plays many matches against a server, and says how well it kept up.\n"
                            "Exits with 1 if a match met an error, or over 1% of frames were late.",
                            options, COUNT_OF(options), 0, 0},
            &argc, &argv, &status))
        return status;
    o.matches = (int)matches;
    o.bots = (int)bots;
    o.seed = (uint64_t)seed;

    fault err;
    load *l = load_start(&o, &err);
    if (!l) {
        fprintf(stderr, "%s\n", err.message);
        return EXIT_FINDING;
    }
    uint64_t start = clock_ns();
    load_play(l, seconds);
    double took = (double)(clock_ns() - start) / 1e9;
    load_tally t = load_total(l);
    printf("%d matches of %d bots played %g s in %.2f s: %.0f bot ticks a second, %u arrivals\n", o.matches,
           o.bots, seconds, took, (double)t.frames * o.bots / took, t.arrivals);
    printf("%llu frames: %llu late, %llu unanswered; longest gap %.0f ms; %u errors, %u restarts\n",
           (unsigned long long)t.frames, (unsigned long long)t.late, (unsigned long long)t.unanswered,
           1000 * t.longest_gap / o.tick_rate, t.errors, t.restarts);
    if (!o.flat_out && (load_overruns(l) > seconds || took > 1.1 * seconds + 0.1))
        printf("The generator itself fell behind: share the matches between several copies of it.\n");
    load_destroy(l);
    return t.errors || 100 * t.late > t.frames ? EXIT_FINDING : EXIT_FINE;
}
