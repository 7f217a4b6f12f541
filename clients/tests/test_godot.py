"""What only the Godot add-on does."""

import os
import signal
import unittest
from pathlib import Path

import tools
from probe import Probe
from scenario import BODY, WORLD


def is_running(pid: int) -> bool:
    stat = Path(f"/proc/{pid}/stat")
    return stat.exists() and stat.read_text().split()[2] != "Z"


class Godot(unittest.TestCase):
    def test_nodes(self) -> None:
        result = tools.result_of(*tools.godot(), "--fixed-fps", "30", "-s", "tests/nodes.gd", env={})
        self.assertEqual(result, {"checks": 17, "failures": []})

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
        tools.wait_until(lambda: not is_running(second), "the second server to follow the game")

    def test_a_missing_server_program_is_named(self) -> None:
        with Probe("godot") as probe:
            probe.do("open", world=WORLD, options={"start_server": True, "server_program": "/no/such/program"})
            self.assertEqual(
                [error["code"] for error in probe.step()["errors"] + probe.step()["errors"]], ["no_program"]
            )
