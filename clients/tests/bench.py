"""What one realtime step costs the game, for each client: packing, sending, reading the reply and unpacking it.

Every bot is a runner on its way across an open field, with a position, a facing, a team and one stat.
"""

import statistics
import unittest

import tools
from probe import OVER_TCP, Probe, Value

COUNTS = 16, 100, 1000
FRAMES, WARM_UP = 300, 100
SIDE = 2048


def measure(probe: Probe, server: tools.Server, count: int, reach: float = SIDE / 2) -> Value:
    level = {"grid": {"rows": ["." * 64] * 64, "cell_size": SIDE / 64}}
    world = {"mode": "realtime", "buttons": ["fire"], "level": level}
    probe.do("open", world=world, options={"address": probe.address_of(server)})
    entities = []
    for id in range(count):
        pos = [30.0 + id % 32 * 30, 30.0 + id // 32 * 30]
        probe.do("spawn", bot={"id": id, "brain": "runner", "body": {"moves": "stick", "radius": 4, "speed": 60}})
        probe.do("send", event={"type": "goto", "bot": id, "pos": [part + reach for part in pos]})
        entities.append({"id": id, "kind": "player", "pos": pos, "facing": [1, 0], "team": 1, "stats": {"health": 1}})
    probe.step_until(lambda frame: all(any(bot["move"]) for bot in frame["bots"]), entities)
    result = probe.do("bench", entities=entities, frames=WARM_UP + FRAMES, pause=0.002)
    return {name: values[WARM_UP:] for name, values in result.items()}


def main() -> None:
    print(f"\nA client's cost per frame, in microseconds: the median (and 95th percentile) of {FRAMES} realtime steps")
    print(f"{'client':<10}" + "".join(f"{f'{count} bots':>18}" for count in COUNTS))
    with tools.Server() as server:
        for client in OVER_TCP:
            try:
                with Probe(client) as probe:
                    runs = [measure(probe, server, count)["seconds"] for count in COUNTS]
            except unittest.SkipTest as skip:
                print(f"{client:<10}skipped: {skip}")
                continue
            cuts = [statistics.quantiles(seconds, n=20) for seconds in runs]
            print(f"{client:<10}" + "".join(f"{f'{cut[9] * 1e6:.0f} ({cut[18] * 1e6:.0f})':>18}" for cut in cuts))


if __name__ == "__main__":
    main()
