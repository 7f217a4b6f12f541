"""Puts the Python client under the orders of clients/tests, whose probe.py describes the commands."""

import base64
import logging
import sys
import time
from typing import Any

import msgpack

from understudy import Client, Entity, UnderstudyError
from understudy.link import encode

Value = dict[str, Any]


class Probe:
    client: Client | None = None

    def run(self, command: Value) -> Value:
        if command["do"] == "open":
            if self.client:
                self.client.close()
            self.client = Client(command["world"], **command["options"])
            self.buttons = command["world"].get("buttons", [])
        elif command["do"] == "recode":
            return {"bytes": encode(msgpack.unpackb(command["bytes"]))[4:]}
        elif self.client:
            return self.use(self.client, command) or {}
        return {}

    def use(self, client: Client, command: Value) -> Value | None:
        match command["do"]:
            case "world":
                client.set_world(command["world"])
            case "brains":
                client.load_brains(command["files"])
            case "spawn":
                client.spawn(**command["bot"])
            case "despawn":
                client.despawn(client.bots[command["id"]])
            case "send":
                client.send(command["event"])
            case "step":
                return self.step(client, [Entity(**row) for row in command["entities"]])
            case "bench":
                return self.bench(client, command["entities"], command["frames"], command["pause"])
        return None

    def step(self, client: Client, entities: list[Entity]) -> Value:
        events, errors = [], []
        try:
            events = client.step(entities)
        except UnderstudyError as error:
            errors.append({"code": error.code, "message": error.message})
        bots = [
            {
                "id": bot.id,
                "move": bot.move,
                "aim": bot.aim,
                "down": list(filter(bot.is_pressed, self.buttons)),
                "pressed": list(filter(bot.just_pressed, self.buttons)),
                "released": list(filter(bot.just_released, self.buttons)),
                "order": bot.order,
                "state": bot.state,
                "relative": bot.move_relative((0, 2), (-1, 0)),
                "point": bot.aim_point([0] * len(bot.aim), 10),
            }
            for bot in client.bots.values()
        ]
        return {"bots": bots, "events": events, "errors": errors, "connected": client.connected}

    def bench(self, client: Client, rows: list[Value], frames: int, pause: float) -> Value:
        entities = [Entity(**row) for row in rows]
        places = [row["pos"] for row in rows]
        seconds = []
        for _ in range(frames):
            start = time.perf_counter()
            client.step(entities)
            seconds.append(time.perf_counter() - start)
            for place, bot in zip(places, client.bots.values(), strict=True):
                place[0] += bot.move[0]
                place[1] += bot.move[1]
            time.sleep(pause)
        return {"seconds": seconds}


if __name__ == "__main__":
    logging.disable()
    probe = Probe()
    for line in sys.stdin:
        reply = probe.run(msgpack.unpackb(base64.b64decode(line)))
        print("@" + base64.b64encode(msgpack.packb(reply)).decode(), flush=True)
