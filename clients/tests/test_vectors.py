"""protocol/vectors, through each client's own decoder and encoder."""

import json
import math
import socket
import struct
from typing import Any

import msgpack

import scripted
import tools
from probe import OVER_TCP, ProbeTest, for_each

VECTORS = tools.ROOT / "protocol/vectors"


def expand(value: dict[str, Any]) -> Any:
    for key, code, number in ("$u32", "I", int), ("$f32", "f", float):
        if key in value and any(isinstance(item, dict) for item in value[key]):
            return {"$column": code, "items": value[key]}  # a pattern, which has no bytes of its own
        if key in value:
            return struct.pack(f"<{len(value[key])}{code}", *map(number, value[key]))
    return float(value["$float"]) if "$float" in value else value


def load(name: str) -> Any:
    return json.loads((VECTORS / name).read_text(), object_hook=expand)


def matches(value: Any, pattern: Any) -> bool:
    if isinstance(pattern, dict) and "$column" in pattern:
        return matches([item for (item,) in struct.iter_unpack("<" + pattern["$column"], value)], pattern["items"])
    if isinstance(pattern, dict) and "$has" in pattern:
        return pattern["$has"] in value
    if isinstance(pattern, dict) and "$from" in pattern:
        return bool(pattern["$from"] <= value <= pattern["$to"])
    if isinstance(pattern, dict):
        return all(matches(value.get(key), item) for key, item in pattern.items())
    if isinstance(pattern, list):
        return len(value) == len(pattern) and all(map(matches, value, pattern))
    return math.isnan(value) if isinstance(pattern, float) and math.isnan(pattern) else bool(value == pattern)


class Vectors(ProbeTest):
    def recode(self, vector: dict[str, Any]) -> bytes:
        recoded: bytes = self.probe.do("recode", bytes=bytes.fromhex(vector["hex"])[4:])["bytes"]
        return recoded

    def test_replies_decode(self) -> None:
        for vector in load("replies.json"):
            with self.subTest(vector["name"]):
                self.assertEqual(msgpack.unpackb(self.recode(vector)), vector["value"])

    def test_controls_in_columns_reach_the_bots(self) -> None:
        for vector in load("replies.json"):
            columns = vector["value"].get("bots")
            if not isinstance(columns, dict) or not columns["id"]:
                continue
            ids = [id for (id,) in struct.iter_unpack("<I", columns["id"])]
            dims = len(columns["aim"]) // len(columns["id"])
            world = {"mode": "realtime", "dims": dims, "buttons": [str(bit) for bit in range(32)]}
            with self.subTest(vector["name"]), scripted.Server() as server:
                self.probe.do("open", world=world, options={"address": f"127.0.0.1:{server.port}", "stale_after": 1e6})
                for id in ids:
                    self.probe.do("spawn", bot={"id": id, "brain": "runner", "body": {"moves": "stick"}})
                self.probe.step_until(server.has_heard_a_snapshot)
                server.peers[0].socket.sendall(bytes.fromhex(vector["hex"]))
                bots = self.probe.step_until(lambda frame: any(any(bot["move"]) for bot in frame["bots"]))["bots"]
                pads = [bot | {"buttons": sum(1 << int(bit) for bit in bot["down"])} for bot in bots]
                self.assertEqual(scripted.controls(0, pads)["bots"], columns)

    def test_exchanges_encode(self) -> None:
        server = self.enterContext(tools.Server())
        for exchange in load("exchanges.json"):
            with self.subTest(exchange["name"]), socket.create_connection(("127.0.0.1", server.port), 30) as link:
                replies = self.enterContext(link.makefile("rb"))
                for step in exchange["steps"]:
                    message = self.recode(step)
                    link.sendall(struct.pack(">I", len(message)) + message)
                    reply = msgpack.unpackb(replies.read(int.from_bytes(replies.read(4), "big")))
                    self.assertTrue(matches(reply, step["reply"]), f"{reply} is not {step['reply']}")


for_each(OVER_TCP, Vectors, globals())
