"""The C client plays the shared scenario, called through ctypes. tests/unit and tests/system hold its other tests."""

import ctypes
import json
import unittest
from collections.abc import Sequence
from ctypes import c_bool, c_char_p, c_double, c_float, c_int, c_uint32, c_uint64, c_void_p
from typing import Any, cast

import tools
from probe import Probe, Value
from scenario import Scenario

TICKS = 420


def structure(*groups: tuple[str, Any]) -> Any:
    fields = [(name, kind) for names, kind in groups for name in names.split()]
    return type("Structure", (ctypes.Structure,), {"_fields_": fields})


Vec = structure(("x y z", c_float))
Options = structure(("address token match", c_char_p), ("stale connect reply", c_double), ("log to via", c_void_p))
World = structure(
    ("seed", c_uint64),
    ("tick_rate", c_float),
    ("realtime", c_bool),
    ("dims", c_int),
    ("name", c_char_p),
    ("buttons kinds rows", ctypes.POINTER(c_char_p)),
    ("cell_size", c_float),
    ("level extra", c_char_p),
)
Body = structure(
    ("moves", c_char_p),
    ("radius speed accel turn_rate height step slope", c_float),
    ("digital", c_bool),
    ("range shot_speed cooldown", c_float),
    ("extra", c_char_p),
)
Bot = structure(
    ("id", c_uint32),
    ("brain", c_char_p),
    ("body", Body),
    ("skill", c_float),
    ("has_skill", c_bool),
    ("params actions", c_char_p),
)
Entity = structure(
    ("id", c_uint32),
    ("kind", c_char_p),
    ("pos vel facing size", Vec),
    ("radius", c_float),
    ("team", c_uint32),
    ("held", c_bool),
    ("holder", c_uint32),
)
Controller = structure(("move aim", Vec), ("down pressed released", c_uint32))


def load_library() -> ctypes.CDLL:
    archive, shared = tools.BUILD / "libunderstudy.a", tools.SCRATCH / "libunderstudy.so"
    libraries = "$(pkg-config --libs libuv jansson $(pkg-config --exists msgpack-c && echo msgpack-c || echo msgpack))"
    link = f'cc -shared -o "$1" -Wl,--whole-archive "$0" -Wl,--no-whole-archive {libraries} -lm'
    tools.build_once(shared, [archive], "sh", "-c", link, archive, shared)
    library = ctypes.CDLL(str(shared))
    library.understudy_create.restype = c_void_p
    library.understudy_step.restype = c_bool
    library.understudy_controls.restype = Controller
    return library


class CProbe:
    """As much of a probe as the scenario uses."""

    def __init__(self) -> None:
        self.c = load_library()
        self.ids: list[int] = []

    def do(self, command: str, **keys: Any) -> None:
        if command == "open":
            world, options = keys["world"], Options(keys["options"]["address"].encode())
            self.client = c_void_p(self.c.understudy_create(ctypes.byref(options)))
            self.buttons: list[str] = world["buttons"]
            buttons = (c_char_p * (len(self.buttons) + 1))(*(name.encode() for name in self.buttons))
            settings = World(world["seed"], buttons=buttons, level=json.dumps(world["level"]).encode())
            self.c.understudy_set_world(self.client, ctypes.byref(settings))
        elif command == "spawn":
            bot, body = keys["bot"], keys["bot"]["body"]
            shape = Body(body["moves"].encode(), body["radius"], body["speed"], **body.get("weapon", {}))
            self.c.understudy_spawn(
                self.client, ctypes.byref(Bot(bot["id"], bot["brain"].encode(), shape, bot["skill"]))
            )
            self.ids.append(bot["id"])
        else:
            self.c.understudy_goto(self.client, keys["event"]["bot"], Vec(*keys["event"]["pos"]), c_float(0))

    def read_pad(self, id: int) -> Value:
        pad = self.c.understudy_controls(self.client, id)
        buttons = {
            key: [name for bit, name in enumerate(self.buttons) if getattr(pad, key) >> bit & 1]
            for key in ("down", "pressed", "released")
        }
        return {"move": [pad.move.x, pad.move.y], "aim": [pad.aim.x, pad.aim.y], "order": None, "state": None} | buttons

    def step(self, entities: Sequence[Value]) -> Value:
        for it in entities:
            entity = Entity(
                it["id"], None, Vec(*it["pos"]), facing=Vec(*it["facing"]), radius=it["radius"], team=it["team"]
            )
            self.c.understudy_add(self.client, ctypes.byref(entity))
            self.c.understudy_stat(self.client, b"health", c_float(it["stats"]["health"]))
        assert self.c.understudy_step(self.client)
        return {"bots": [self.read_pad(id) for id in self.ids], "events": [], "errors": []}


class CClient(unittest.TestCase):
    def test_the_shared_scenario_plays_alike(self) -> None:
        c_probe = CProbe()
        with tools.Server() as server, Probe("python") as python:
            ours = Scenario(cast(Probe, c_probe), server.address, "lockstep").play(TICKS)
            c_probe.c.understudy_destroy(c_probe.client)
            reference = Scenario(python, server.address, "lockstep").play(TICKS)
        for tick, (our, their) in enumerate(zip(ours, reference, strict=True)):
            self.assertEqual([bot[:5] for bot in our[:4]], [bot[:5] for bot in their[:4]], f"at tick {tick}")
