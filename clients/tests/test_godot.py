"""What only the Godot add-on does."""

import json
import math
import os
import signal
import tempfile
import unittest
from pathlib import Path
from typing import Any

import tools
from probe import Probe
from scenario import BODY, WORLD


def is_running(pid: int) -> bool:
    stat = Path(f"/proc/{pid}/stat")
    return stat.exists() and stat.read_text().split()[2] != "Z"


class Godot(unittest.TestCase):
    def test_nodes(self) -> None:
        result = tools.result_of(*tools.godot(), "--fixed-fps", "30", "-s", "tests/nodes.gd", env={})
        self.assertEqual(result, {"checks": 22, "failures": []})

    def test_a_private_server_is_started_again_and_does_not_outlive_the_game(self) -> None:
        with Probe("godot", PATH=f"{tools.BUILD}:{os.environ['PATH']}") as probe:
            children = Path(f"/proc/{probe.process.pid}/task/{probe.process.pid}/children")
            probe.do("open", world=WORLD, options={"start_server": True})
            probe.do("spawn", bot={"id": 1, "brain": "runner", "body": BODY})
            self.assertTrue(probe.step()["connected"])
            first = int(children.read_text())
            os.kill(first, signal.SIGKILL)
            tools.wait_until(lambda: not is_running(first), "the server to die")
            self.assertTrue(probe.step()["connected"])
            second = int(children.read_text())
            probe.process.kill()
            probe.process.wait()
        tools.wait_until(lambda: not is_running(second), "the second server to follow the game")

    def test_a_missing_server_program_is_named(self) -> None:
        with Probe("godot") as probe:
            probe.do("open", world=WORLD, options={"start_server": True, "server_program": "/no/such/program"})
            self.assertEqual(
                [error["code"] for error in probe.step()["errors"] + probe.step()["errors"]], ["no_program"]
            )


class Playtest(unittest.TestCase):
    def findings(self, status: int, seconds: int, *game: str) -> Any:
        out = Path(self.enterContext(tempfile.TemporaryDirectory()))
        options = "--out", str(out), "--runs", "1", "--seconds", str(seconds), "--timeout", "100"
        tools.run(tools.SERVER, "playtest", *options, "--", *tools.godot(), *game, status=status)
        return json.loads((out / "report.json").read_text())["findings"]

    def test_the_arena_passes(self) -> None:
        self.assertEqual(self.findings(0, 150, "examples/arena_2d/playtest.tscn"), [])

    def test_planted_faults_are_found_and_placed(self) -> None:
        exit, doors = [(864, 512)], [(848, 400), (752, 496)]
        for fault, kind, places in ("sealed_exit", "unreached_exit", exit), ("invisible_wall", "stuck", doors):
            with self.subTest(fault):
                findings = self.findings(1, 40, "-s", "tests/planted.gd", "--", fault)
                found = [finding["pos"] for finding in findings if finding["kind"] == kind]
                self.assertTrue(any(math.dist(at, place) < 48 for at in found for place in places), findings)
