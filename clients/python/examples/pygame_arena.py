"""A small shooter: you and one bot against two more, while a courier that nobody minds runs between flags.

Start `understudy serve`, then run this file. WASD moves, and the mouse aims and fires.
"""

import argparse
import json
from collections import Counter
from dataclasses import dataclass, field
from itertools import count

import pygame
from pygame import Vector2

from understudy import Bot, Client, Entity

ROWS = [
    "####################",
    "#......#...........#",
    "#......#....##.....#",
    "#..##.......##..#..#",
    "#..##..#........#..#",
    "#......####..####..#",
    "#..................#",
    "#..####....#.......#",
    "#.....#....#...##..#",
    "#.....#........##..#",
    "#..........#.......#",
    "####################",
]
CELL, RADIUS, SPEED, ACCELERATION = 48, 14, 200, 1400
SHOT_SPEED, COOLDOWN, TICK = 600, 0.4, 1 / 60
COLOURS = ["#f0d060", "#4fa3ff", "#ff6b57"]
WALLS = [
    pygame.Rect(x * CELL, y * CELL, CELL, CELL) for y, row in enumerate(ROWS) for x, c in enumerate(row) if c == "#"
]
FLAGS = [Vector2(x, y) * CELL for x, y in ((9.5, 1.5), (17.5, 10.5), (4.5, 8.5))]
ids = count(1)


@dataclass
class Thing:
    """A fighter, the courier (team 0) or a shot."""

    team: int
    pos: Vector2
    vel: Vector2 = field(default_factory=Vector2)
    facing: Vector2 = field(default_factory=Vector2(1, 0).copy)
    id: int = field(default_factory=lambda: next(ids))
    health: float = 1
    reload: float = 0
    bot: Bot | None = None


class Game:
    def __init__(self, client: Client) -> None:
        self.client = client
        self.tally: Counter[str] = Counter()
        self.shots: list[Thing] = []
        starts = (1, 1.5, 1.5), (1, 1.5, 10.5), (2, 18.5, 1.5), (2, 18.5, 7.5)
        self.fighters = [Thing(team, Vector2(x, y) * CELL) for team, x, y in starts]
        self.homes = {fighter.id: fighter.pos.copy() for fighter in self.fighters}
        self.courier = Thing(0, FLAGS[-1].copy())
        body = {"moves": "stick", "radius": RADIUS, "speed": SPEED}
        weapon = {"range": 500, "shot_speed": SHOT_SPEED, "cooldown": COOLDOWN}
        for fighter in self.fighters[1:]:
            fighter.bot = client.spawn(fighter.id, "skirmisher", body | {"weapon": weapon})
        self.courier.bot = client.spawn(self.courier.id, "runner", body)
        self.courier.bot.goto(FLAGS[0])

    def tick(self) -> None:
        entities = [Entity(self.courier.id, "courier", self.courier.pos, facing=self.courier.facing)]
        for f in self.fighters:
            entities.append(Entity(f.id, "player", f.pos, facing=f.facing, team=f.team, stats={"health": f.health}))
        entities += [Entity(s.id, "projectile", s.pos, s.vel, team=s.team) for s in self.shots]
        self.client.step(entities)

        for character in *self.fighters, self.courier:
            self.drive(character)
        self.shots = [shot for shot in self.shots if self.fly(shot)]
        if self.courier.bot and self.courier.pos.distance_to(FLAGS[self.tally["flags"] % len(FLAGS)]) < 2 * RADIUS:
            self.tally["flags"] += 1
            self.courier.bot.goto(FLAGS[self.tally["flags"] % len(FLAGS)])

    def drive(self, character: Thing) -> None:
        if bot := character.bot:
            stick, aim, fire = Vector2(bot.move), Vector2(*bot.aim), bot.is_pressed("fire")
        else:
            keys = pygame.key.get_pressed()
            stick = Vector2(keys[pygame.K_d] - keys[pygame.K_a], keys[pygame.K_s] - keys[pygame.K_w])
            aim, fire = Vector2(pygame.mouse.get_pos()) - character.pos, pygame.mouse.get_pressed()[0]
        change = stick / max(stick.length(), 1) * SPEED - character.vel
        character.vel += change / max(change.length() / (ACCELERATION * TICK), 1)
        character.pos += character.vel * TICK
        for wall in WALLS:
            x, y = character.pos
            away = character.pos - Vector2(min(max(x, wall.left), wall.right), min(max(y, wall.top), wall.bottom))
            if 0 < away.length() < RADIUS:
                character.pos += away.normalize() * RADIUS - away
        if aim.length() > 0:
            character.facing = aim.normalize()
        character.reload -= TICK
        if fire and character.reload <= 0:
            character.reload = COOLDOWN
            self.shots.append(Thing(character.team, character.pos.copy(), character.facing * SHOT_SPEED))
            self.client.send({"type": "noise", "pos": [*character.pos], "radius": 500, "source": character.id})

    def fly(self, shot: Thing) -> bool:
        shot.pos += shot.vel * TICK
        for victim in self.fighters:
            if victim.team != shot.team and victim.pos.distance_to(shot.pos) < RADIUS:
                victim.health -= 0.25
                self.client.send({"type": "damage", "target": victim.id, "amount": 0.25})
                if victim.health <= 0:
                    self.tally["blue" if shot.team == 1 else "red"] += 1
                    victim.health, victim.pos = 1, self.homes[victim.id].copy()
                return False
        return ROWS[int(shot.pos.y // CELL)][int(shot.pos.x // CELL)] != "#"

    def draw(self, screen: pygame.surface.Surface, font: pygame.font.Font) -> None:
        screen.fill("#222835")
        for wall in WALLS:
            pygame.draw.rect(screen, "#66718a", wall)
        pygame.draw.circle(screen, COLOURS[0], FLAGS[self.tally["flags"] % len(FLAGS)], 18, 2)
        for shot in self.shots:
            pygame.draw.line(screen, "lightyellow", shot.pos, shot.pos - shot.vel * TICK, 3)
        for character in *self.fighters, self.courier:
            pygame.draw.line(screen, "white", character.pos, character.pos + character.facing * 22, 4)
            pygame.draw.circle(screen, COLOURS[character.team], character.pos, RADIUS, 2 + int(12 * character.health))
            label = font.render(character.bot.state if character.bot else "you", True, "white")
            screen.blit(label, label.get_rect(midbottom=(int(character.pos.x), int(character.pos.y) - 18)))
        screen.blit(font.render(f"Blue {self.tally['blue']} : {self.tally['red']} Red", True, "white"), (CELL, 16))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=float("inf"), help="stop after this much game time")
    parser.add_argument("--screenshot", help="save the last frame here")
    options = parser.parse_args()

    pygame.init()
    screen = pygame.display.set_mode((len(ROWS[0]) * CELL, len(ROWS) * CELL))
    font, clock = pygame.font.Font(None, 22), pygame.time.Clock()
    level = {"grid": {"rows": ROWS, "cell_size": CELL}}
    with Client({"mode": "realtime", "level": level, "buttons": ["fire"], "kinds": ["courier"]}) as client:
        game = Game(client)
        while client.tick * TICK < options.seconds and not any(e.type == pygame.QUIT for e in pygame.event.get()):
            game.tick()
            if not client.lockstep:  # a playtest runs unseen, and as fast as it can
                game.draw(screen, font)
                pygame.display.flip()
                clock.tick(60)
    if options.screenshot:
        game.draw(screen, font)
        pygame.image.save(screen, options.screenshot)
    print(json.dumps(game.tally))


if __name__ == "__main__":
    main()
