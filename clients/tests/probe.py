"""Drives any client from outside, so that each promise is written once and checked in every language.

A probe is a small program around one client. It reads a command a line and answers with a line that starts with "@",
both as MessagePack in base64. The commands, by their key `do`:

    open {world, options}, world {world}, brains {files}, spawn {bot}, despawn {id}, send {event}
    step {entities} -> {bots, events, errors, connected}
    bench {entities, frames, pause} -> {seconds}: what each step cost, with the entities moved by their sticks
    recode {bytes} -> {bytes}: a message through the client's own decoder and encoder

A step reports each bot's `relative` stick for a camera turned a quarter, and its aim `point` 10 units from the origin.
"""

import base64
import os
import subprocess
import threading
import time
import unittest
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import msgpack

import tools

Value = dict[str, Any]

COMMANDS: dict[str, Callable[[], Sequence[str]]] = {
    "python": lambda: [tools.PYTHON, str(tools.CLIENTS / "python/tests/probe.py")],
    "node": lambda: [tools.node(), str(tools.CLIENTS / "js/tests/node-probe.js")],
    "csharp": lambda: [tools.program("mono"), str(tools.csharp_probe())],
    "godot": lambda: [*tools.godot(), "-s", "tests/probe.gd"],
    "godot_websocket": lambda: [*tools.godot(), "-s", "tests/probe.gd"],
    "browser": lambda: (
        tools.program("chromium", "CHROMIUM") and [tools.node(), str(tools.CLIENTS / "js/tests/page-probe.js")]
    ),
}
OVER_TCP = ("python", "node", "csharp", "godot")
OVER_WEBSOCKET = ("godot_websocket", "browser")
HANG_SECONDS = 60


class Probe:
    def __init__(self, client: str, **env: str) -> None:
        self.client = client
        self.process = subprocess.Popen(
            COMMANDS[client](),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **tools.PYTHON_ENV, **env},
        )

    def __enter__(self) -> "Probe":
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self.process.communicate(timeout=10)
        finally:
            self.process.kill()

    def address_of(self, server: tools.Server) -> str:
        return server.url if self.client in OVER_WEBSOCKET else server.address

    def do(self, command: str, **keys: Any) -> Value:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(base64.b64encode(msgpack.packb({"do": command, **keys})) + b"\n")
        self.process.stdin.flush()
        watchdog = threading.Timer(HANG_SECONDS, self.process.kill)
        watchdog.start()
        try:
            for line in self.process.stdout:
                if line.startswith(b"@"):
                    reply: Value = msgpack.unpackb(base64.b64decode(line[1:]))
                    return reply
        finally:
            watchdog.cancel()
        raise AssertionError(f"the {self.client} probe ended or hung in `{command}`")

    def step(self, entities: Sequence[Value] = ()) -> Value:
        return self.do("step", entities=entities)

    def step_until(self, condition: Callable[[Value], object], entities: Sequence[Value] = ()) -> Value:
        deadline = time.monotonic() + 20
        while not condition(frame := self.step(entities)):
            assert time.monotonic() < deadline, f"never happened; the last step gave {frame}"
            time.sleep(0.005)
        return frame


class ProbeTest(unittest.TestCase):
    """The base of the classes that `for_each` makes. Their tests share one probe."""

    client: ClassVar[str]
    probe: Probe

    @classmethod
    def setUpClass(cls) -> None:
        cls.probe = cls.enterClassContext(Probe(cls.client))


def for_each(clients: Sequence[str], promises: type[ProbeTest], module: dict[str, Any]) -> None:
    """Replaces `promises` in its module with one test class for each client."""
    del module[promises.__name__]
    for client in clients:
        name = f"{promises.__name__}_{client}"
        module[name] = type(name, (promises,), {"client": client, "__module__": promises.__module__})
