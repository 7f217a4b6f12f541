"""Long runs that measure how the clients and their bots behave. Each prints its figures and asserts them."""

import time

import tools
from probe import OVER_TCP, OVER_WEBSOCKET, Probe
from scenario import Scenario
from test_examples import ARENA_2D, ARENA_3D, WithServer

DDNET_MAPS = "dm1", "dm2", "dm6"


class Trials(WithServer):
    def test_godot_trips(self) -> None:
        for scene in ARENA_2D, ARENA_3D:
            for source in "colliders", "region":
                with self.subTest(scene=scene, source=source):
                    result = self.godot("trips", scene, 1000, source)
                    print(f"\n{scene} from its {source}: {result}")
                    self.assertGreaterEqual(result["arrived"], 990)

    def test_ddnet_goals(self) -> None:
        for name in DDNET_MAPS:
            with self.subTest(name):
                result = self.ddnet(name, "goals", 100)
                print(f"\n{name}: {result['in_time']} in time, {len(result['late'])} late, missed {result['misses']}")
                self.assertGreater(result["share_of_ticks_played"], 0.9, "the machine is too busy for a fair run")
                self.assertGreaterEqual(result["in_time"] + len(result["late"]), 90)

    def test_ddnet_chase(self) -> None:
        for name in DDNET_MAPS:
            with self.subTest(name):
                result = self.ddnet(name, "chase", 60)
                print(f"\n{name}: {result}")
                self.assertGreaterEqual(result["came_within_3_tiles"], 7)
                self.assertLess(result["median_tiles"], 0.6 * result["median_tiles_by_chance"])

    def test_restart(self) -> None:
        """At 60 steps a second, timed from outside, the server is killed, left dead for 2 s and started again."""
        for client in OVER_TCP + OVER_WEBSOCKET:
            with self.subTest(client), Probe(client) as probe:
                scenario = Scenario(probe, probe.address_of(self.server), "realtime")
                self.play_until_moving(scenario, 10)
                self.server.kill()
                outage = [self.timed_step(scenario) for _ in range(120)]
                self.assertFalse(outage[-1][1])
                self.server.start()
                started = time.monotonic()
                longest = max(self.play_until_moving(scenario, 10), *(seconds for seconds, _ in outage))
                back = time.monotonic() - started
                print(
                    f"\n{client}: moving {back:.2f} s after the restart; the longest step took {longest * 1e3:.1f} ms"
                )
                self.assertLess(back, 2)
                self.assertLess(longest, 0.1)

    @staticmethod
    def timed_step(scenario: Scenario) -> tuple[float, bool]:
        start = time.monotonic()
        moving = any(scenario.tick()["bots"][0]["move"])
        seconds = time.monotonic() - start
        time.sleep(max(1 / 60 - seconds, 0))
        return seconds, moving

    def play_until_moving(self, scenario: Scenario, limit: float) -> float:
        steps = [(0.0, False)]

        def step() -> bool:
            steps.append(self.timed_step(scenario))
            return steps[-1][1]

        tools.wait_until(step, "the runner to move", limit)
        return max(seconds for seconds, _ in steps)
