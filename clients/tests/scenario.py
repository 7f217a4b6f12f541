"""The scenario that every client plays: two runners cross a level while two skirmishers fight in it.

The physics is here, and rounds to sixty-fourths so that no language's arithmetic can differ. The server is
deterministic, so every client must give the very same transcript.
"""

from typing import Any

from probe import Probe, Value

ROWS = [
    "################",
    "#....#.........#",
    "#....#....#....#",
    "#.........#....#",
    "#######.########",
    "#..............#",
    "#..............#",
    "################",
]
CELL, RADIUS, SPEED = 32, 8, 160
WORLD = {"seed": 11, "buttons": ["fire", "dash"], "level": {"grid": {"rows": ROWS, "cell_size": CELL}}}
BODY = {"moves": "stick", "radius": RADIUS, "speed": SPEED}
GOALS = {1: [432, 112], 2: [48, 48]}
STARTS = {1: (48, 48), 2: (464, 48), 3: (112, 192), 4: (336, 192)}


def fits(x: float, y: float) -> bool:
    reach = (1 - RADIUS, RADIUS - 1)
    return all(ROWS[int((y + dy) // CELL)][int((x + dx) // CELL)] == "." for dx in reach for dy in reach)


class Scenario:
    def __init__(self, probe: Probe, address: str, mode: str) -> None:
        self.probe = probe
        self.entities: list[Value] = []
        probe.do("open", world=WORLD | {"mode": mode}, options={"address": address})
        for id, pos in STARTS.items():
            fights = id not in GOALS
            body = BODY | {"weapon": {"range": 320, "cooldown": 0.25}} if fights else BODY
            brain = "skirmisher" if fights else "runner"
            probe.do("spawn", bot={"id": id, "brain": brain, "skill": 0.75, "body": body})
            entity = {"id": id, "kind": "player", "pos": list(pos), "team": id if fights else 1, "radius": RADIUS}
            self.entities.append(entity | {"facing": [1 if id % 2 else -1, 0], "stats": {"health": 1}})
        for id, goal in GOALS.items():
            probe.do("send", event={"type": "goto", "bot": id, "pos": goal})

    def tick(self) -> Value:
        frame = self.probe.step(self.entities)
        for entity, bot in zip(self.entities, frame["bots"], strict=True):
            for axis in 0, 1:
                moved = list(entity["pos"])
                moved[axis] += round(bot["move"][axis] * SPEED / 60 * 64) / 64
                if fits(*moved):
                    entity["pos"] = moved
            x, y = bot["aim"]
            if x or y:
                entity["facing"] = [1 if x > 0 else -1, 0] if abs(x) > abs(y) else [0, 1 if y > 0 else -1]
        return frame

    def play(self, ticks: int) -> list[list[Any]]:
        keys = "move", "aim", "down", "pressed", "released", "order", "state"
        frames = (self.tick() for _ in range(ticks))
        return [[[bot[key] for key in keys] for bot in f["bots"]] + [f["events"], f["errors"]] for f in frames]
