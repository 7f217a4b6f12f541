"""Every client against the real server."""

import functools
import math
import os
import signal
from typing import Any

import tools
from probe import OVER_TCP, OVER_WEBSOCKET, Probe, ProbeTest, for_each
from scenario import BODY, GOALS, RADIUS, WORLD, Scenario

TICKS = 420


@functools.cache
def reference_transcript() -> list[list[Any]]:
    with tools.Server() as server, Probe("python") as probe:
        return Scenario(probe, server.address, "lockstep").play(TICKS)


class RealServer(ProbeTest):
    def setUp(self) -> None:
        self.server = self.enterContext(tools.Server())
        self.address = self.probe.address_of(self.server)

    def test_the_shared_scenario_plays_alike(self) -> None:
        scenario = Scenario(self.probe, self.address, "lockstep")
        transcript = scenario.play(TICKS)
        for runner in scenario.entities[:2]:
            self.assertLess(math.dist(runner["pos"], GOALS[runner["id"]]), 2 * RADIUS)
        self.assertEqual([bot[5] for bot in transcript[-1][:2]], ["arrived", "arrived"])
        self.assertTrue(any("fire" in bot[3] for frame in transcript for bot in frame[2:4]), "nobody fired")
        self.assertEqual([event for frame in transcript for event in frame[4] if event["type"] == "warning"], [])
        for tick, (ours, reference) in enumerate(zip(transcript, reference_transcript(), strict=True)):
            self.assertEqual(ours, reference, f"at tick {tick}")

    def test_bots_play_again_after_the_server_is_killed(self) -> None:
        scenario = Scenario(self.probe, self.address, "realtime")

        def play_until(condition: Any, what: str) -> None:
            tools.wait_until(lambda: condition(scenario.tick()), what)

        play_until(lambda _: scenario.entities[0]["pos"][0] > 80, "the runner to set off")
        self.server.kill()
        play_until(lambda frame: not frame["connected"] and not any(frame["bots"][0]["move"]), "neutral controls")
        self.server.start()
        play_until(lambda frame: frame["bots"][0]["order"] == "arrived", "the runner to arrive")
        self.assertLess(math.dist(scenario.entities[0]["pos"], GOALS[1]), 2 * RADIUS)

    def test_realtime_steps_go_on_while_the_server_is_frozen(self) -> None:
        scenario = Scenario(self.probe, self.address, "realtime")
        tools.wait_until(lambda: any(scenario.tick()["bots"][0]["move"]), "the runner to set off")
        os.kill(self.server.process.pid, signal.SIGSTOP)
        frames = [scenario.tick() for _ in range(60)]
        self.assertEqual((frames[-1]["bots"][0]["move"], frames[-1]["connected"]), ([0, 0], True))
        os.kill(self.server.process.pid, signal.SIGCONT)
        tools.wait_until(lambda: any(scenario.tick()["bots"][0]["move"]), "the runner to go on")

    def test_lockstep_waits_out_a_restart(self) -> None:
        scenario = Scenario(self.probe, self.address, "lockstep")
        scenario.play(20)
        self.server.kill()
        self.server.start()
        last = scenario.play(TICKS)[-1]
        self.assertEqual(last[0][5], "arrived")

    def test_a_refused_bot_costs_only_itself(self) -> None:
        self.probe.do("open", world=WORLD, options={"address": self.address})
        for id, brain in (1, "drep"), (2, "runner"):
            self.probe.do("spawn", bot={"id": id, "brain": brain, "body": BODY})
        frame = self.probe.step()
        self.assertEqual([bot["id"] for bot in frame["bots"]], [2])
        self.assertEqual(frame["errors"][0]["code"], "unknown_brain")
        self.assertIn("derp", frame["errors"][0]["message"])
        self.assertEqual(self.probe.step()["errors"], [])

    def test_a_refused_world_can_be_mended(self) -> None:
        self.probe.do("open", world={"level": {"grid": {"rows": ["..", "."]}}}, options={"address": self.address})
        self.probe.do("spawn", bot={"id": 1, "brain": "runner", "body": BODY})
        self.assertIn("rows", self.probe.step()["errors"][0]["message"])
        self.probe.do("world", world={})
        self.probe.do("send", event={"type": "goto", "bot": 1, "pos": [400, 48]})
        self.probe.step_until(lambda frame: frame["bots"][0]["move"][0], [{"id": 1, "kind": "player", "pos": [48, 48]}])

    def test_a_bad_snapshot_costs_one_step(self) -> None:
        self.probe.do("open", world=WORLD, options={"address": self.address})
        (error,) = self.probe.step([{"id": 1, "kind": "player", "pos": [math.nan, 0]}])["errors"]
        self.assertIn("pos", error["message"])
        self.assertEqual(self.probe.step([{"id": 1, "kind": "player", "pos": [48, 48]}])["errors"], [])

    def test_a_brain_from_the_game_is_played_and_a_bad_one_is_named(self) -> None:
        self.probe.do("open", world=WORLD, options={"address": self.address})
        self.probe.do("brains", files={"mine": "extends: runner\n"})
        self.probe.do("brains", files={"broken": "extends: runer\n"})
        self.probe.do("spawn", bot={"id": 1, "brain": "mine", "body": BODY})
        frame = self.probe.step()
        self.assertEqual(len(frame["bots"]), 1)
        self.assertIn("runer", frame["errors"][0]["message"])

    def test_a_wrong_token_is_an_error(self) -> None:
        server = self.enterContext(tools.Server({"UNDERSTUDY_TOKEN": "the right one, and long"}))
        options = {"address": self.probe.address_of(server)}
        self.probe.do("open", world={}, options=options | {"token": "a wrong one"})
        self.assertIn("token", self.probe.step()["errors"][0]["message"])
        self.probe.do("open", world={}, options=options | {"token": "the right one, and long"})
        self.assertTrue(self.probe.step()["connected"])


for_each(OVER_TCP + OVER_WEBSOCKET, RealServer, globals())
