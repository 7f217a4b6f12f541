"""A server that says only what a test tells it to, on loopback."""

import math
import select
import socket
import struct
from collections.abc import Sequence
from typing import Any

import msgpack

from probe import Value

REPLIES = {"hello": "welcome", "world": "ready", "spawn": "spawned", "despawn": "despawned", "brains": "loaded"}


def frame(message: Value) -> bytes:
    body: bytes = msgpack.packb(message)
    return struct.pack(">I", len(body)) + body


def controls(tick: int, bots: Sequence[Value], events: Sequence[Value] = ()) -> Value:
    def column(code: str, values: Sequence[float]) -> bytes:
        return struct.pack(f"<{len(values)}{code}", *values)

    columns = {
        "id": column("I", [bot["id"] for bot in bots]),
        "move": column("f", [part for bot in bots for part in bot.get("move", (0, 0))]),
        "aim": column("f", [part for bot in bots for part in bot.get("aim", (0, 0))]),
        "buttons": column("I", [bot.get("buttons", 0) for bot in bots]),
    }
    return {"type": "controls", "tick": tick, "bots": columns, "events": events}


def rows_of(columns: Value, kinds: Sequence[str], dims: int) -> list[Value]:
    """A snapshot's columns as rows, without the values that mean "absent"."""
    rows: list[Value] = [{} for _ in range(len(columns["id"]) // 4)]
    for key, data in columns.items():
        if key == "stats":
            continue
        layout = "<I" if key in ("id", "kind", "team", "holder") else "<f" if key == "radius" else f"<{dims}f"
        for row, parts in zip(rows, struct.iter_unpack(layout, data), strict=True):
            absent = parts[0] == 0xFFFFFFFF or math.isnan(parts[0]) or not any(parts)
            if key in ("id", "kind", "pos") or not absent or (key in ("vel", "holder") and parts[0] == 0):
                row[key] = kinds[parts[0]] if key == "kind" else list(parts) if len(parts) > 1 else parts[0]
    for name, data in (columns.get("stats") or {}).items():
        for row, (value,) in zip(rows, struct.iter_unpack("<f", data), strict=True):
            if not math.isnan(value):
                row.setdefault("stats", {})[name] = value
    return rows


def without_nils(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: without_nils(item) for key, item in value.items() if item is not None}
    return [without_nils(item) for item in value] if isinstance(value, list) else value


class Peer:
    """One accepted connection. `heard` holds every message so far."""

    def __init__(self, connection: socket.socket) -> None:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket = connection
        self.heard: list[Value] = []
        self.answers = dict(REPLIES)
        self.closed = False
        self._bytes = b""

    def send(self, *messages: Value) -> None:
        self.socket.sendall(b"".join(map(frame, messages)))

    def serve(self) -> None:
        """Takes in what has come, and agrees to the set-up messages that are in `answers`."""
        while not self.closed and select.select([self.socket], [], [], 0)[0]:
            try:
                chunk = self.socket.recv(1 << 20)
            except ConnectionError:
                chunk = b""
            self.closed = not chunk
            self._bytes += chunk
        while len(self._bytes) >= (end := 4 + int.from_bytes(self._bytes[:4], "big")):
            message = without_nils(msgpack.unpackb(self._bytes[4:end]))
            self._bytes = self._bytes[end:]
            self.heard.append(message)
            if message["type"] in self.answers:
                self.send({"type": self.answers[message["type"]]})

    def of_type(self, kind: str) -> list[Value]:
        return [message for message in self.heard if message["type"] == kind]

    def hang_up(self) -> None:
        self.socket.close()
        self.closed = True


class Server:
    def __init__(self) -> None:
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.peers: list[Peer] = []

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        self.listener.close()
        for peer in self.peers:
            peer.hang_up()

    def accept(self) -> Peer | None:
        if not select.select([self.listener], [], [], 0)[0]:
            return None
        self.peers.append(Peer(self.listener.accept()[0]))
        return self.peers[-1]

    def has_heard_a_snapshot(self, *_: object) -> bool:
        self.accept()
        for peer in self.peers:
            peer.serve()
        return any(peer.of_type("snapshot") for peer in self.peers)
