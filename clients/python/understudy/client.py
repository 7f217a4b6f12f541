"""The connection as a game sees it: describe the world, spawn bots, and call `step` once a tick.

The client remembers the world, the brains, the bots and their standing orders, and tells them to each new connection.
A new connection is dialled beside the old one and takes over once it is welcomed, so a draining server keeps playing
until its successor answers.
"""

import logging
import os
import struct
import time
from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any

from .bot import Bot
from .columns import SHIPPED_KINDS, Entity, pack_entities
from .errors import UnderstudyError
from .link import Link, Message, encode, split_address

PROTOCOL = 1
RETRY_SECONDS = 0.25
SET_UP_SECONDS = 120.0  # preparing a large level takes far longer than a tick
STANDING = ("goto", "flag", "skill", "sees", "debug")

OrderKey = tuple[str, int | None, str | None]

log = logging.getLogger("understudy")


def _key(event: Message) -> OrderKey:
    return event["type"], event.get("bot"), event.get("name")


class Client:
    """One game's connection. Use it from one thread.

    `world` holds the keys of the protocol's `world` message. `timeout` is how many seconds a silent server gets.
    Controls older than `stale_after` seconds of game time lapse to neutral.
    """

    def __init__(
        self,
        world: Mapping[str, Any],
        *,
        address: str | None = None,
        token: str | None = None,
        match: str | None = None,
        timeout: float = 10.0,
        stale_after: float = 0.5,
    ) -> None:
        self.address = address or os.environ.get("UNDERSTUDY_ADDR") or "127.0.0.1:7411"
        self.timeout = timeout
        self.stale_after = stale_after
        self.bots: dict[int, Bot] = {}
        self.tick = 0
        """The number that the next snapshot will carry."""
        self._host = split_address(self.address)
        token = token or os.environ.get("UNDERSTUDY_TOKEN") or None
        self._hello = encode({"type": "hello", "protocol": PROTOCOL, "token": token, "match": match})

        self._bits: dict[str, int] = {}
        self._brains: dict[str, str] = {}
        self._unconfirmed_brains: list[dict[str, str]] = []
        self._spawns: dict[int, bytes] = {}
        self._standing: dict[OrderKey, Message] = {}
        self._sent_at: dict[OrderKey, int] = {}  # the tick that carried each standing order, once one has

        self._link: Link | None = None
        self._next_link: Link | None = None
        self._dial_at = self._dialled_at = 0.0
        self._draining = self._welcomed_once = self._outage_told = self._closed = False
        self._why_down = "no answer"
        self._awaited: deque[tuple[str, Any]] = deque()  # the set-up requests that have no reply yet
        self._silent_since: float | None = None
        self._ready = self._resend_standing = False
        self._refusal: UnderstudyError | None = None

        self._applied: int | None = None
        self._asked = self._answered = self._fresh_at = -1  # ticks
        self._events_out: list[Message] = []
        self._events_in: list[Message] = []
        self._errors: deque[UnderstudyError] = deque()
        self.set_world(world)

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def connected(self) -> bool:
        """True while a server has accepted the world."""
        return self._ready

    def set_world(self, world: Mapping[str, Any]) -> None:
        """Changes the level. The bots start afresh in it, without their `goto` orders."""
        kinds = list(dict.fromkeys([*(world.get("kinds") or ()), *(world.get("kind_map") or ()), *SHIPPED_KINDS]))
        message: Message = {**world, "type": "world", "kinds": kinds}
        if seed := os.environ.get("UNDERSTUDY_SEED"):
            message["seed"] = int(seed)
        if mode := os.environ.get("UNDERSTUDY_MODE"):
            message["mode"] = mode
        self._world = encode(message)
        self.lockstep = message.get("mode") != "realtime"
        """True if `step` waits for the server. A playtest turns it on."""
        self._kinds = {kind: number for number, kind in enumerate(kinds)}
        self._dims = int(world.get("dims") or 2)
        self._tick_seconds = 1 / (world.get("tick_rate") or 60)
        self._bits.clear()
        self._bits.update({name: 1 << bit for bit, name in enumerate(world.get("buttons") or ())})
        for bot in self.bots.values():
            bot.aim = (0.0,) * self._dims
            bot._let_go()
            self._end_order(bot, "none")
        self._send_world()

    def load_brains(self, files: Mapping[str, str]) -> None:
        """Adds or replaces brain files, given as names and YAML text."""
        batch = dict(files)
        self._unconfirmed_brains.append(batch)
        if self._ready:
            self._request("brains", batch, encode({"type": "brains", "files": batch}))

    def spawn(self, id: int, brain: str, body: Mapping[str, Any], **options: Any) -> Bot:
        """Asks for a bot to drive entity `id`. The options are `skill`, `params` and `actions`.

        If the server refuses it, a later `step` raises the reason and the bot leaves `bots`.
        """
        if id in self.bots:
            raise ValueError(f"there is a bot {id} already")
        self._spawns[id] = encode({"type": "spawn", "bots": [{**options, "id": id, "brain": brain, "body": body}]})
        bot = self.bots[id] = Bot(id, self._dims, self._bits, self.send)
        if self._ready:
            self._request("spawn", bot, self._spawns[id])
        return bot

    def despawn(self, bot: Bot) -> None:
        if self._forget(bot) and self._ready:
            self._request("despawn", bot, encode({"type": "despawn", "ids": [bot.id]}))

    def send(self, event: Mapping[str, Any]) -> None:
        """Adds one of the protocol's events, such as `noise` or `damage`, to the next snapshot."""
        event = dict(event)
        encode(event)  # a value that cannot be sent fails here, and not in every later step
        bot = self.bots.get(event.get("bot", -1))
        if event["type"] in STANDING and (bot or event.get("bot") is None):
            self._drop_order(_key(event))  # so that they are told again in the order given
            self._standing[_key(event)] = event
        if bot and event["type"] == "goto":
            bot.order = "going"
        elif bot and event["type"] == "stop":
            self._end_order(bot, "none")
        self._events_out.append(event)

    def step(self, entities: Sequence[Entity], dt: float | None = None) -> list[Message]:
        """Sends a snapshot, updates every bot's controls, and returns the server's events.

        In lockstep mode it waits for the answer; in realtime mode it never waits. It raises `UnderstudyError` for
        whatever the server refused, and can be called again afterwards.
        """
        if self._closed:
            raise ValueError("the client is closed")
        snapshot = {"type": "snapshot", "tick": self.tick, "entities": pack_entities(entities, self._kinds, self._dims)}
        if dt:
            snapshot["dt"] = dt
        for bot in self.bots.values():
            bot._pressed = bot._released = 0
        if self.lockstep:
            self._exchange(snapshot)
        else:
            used = self._applied  # these entities moved under the controls from before this step's news
            self._pump()
            if self._link and self._ready and not self._link.backed_up:
                self._send_snapshot(self._link, snapshot, used)
        if not self._ready:
            self._events_out.clear()
        if (self.tick - self._fresh_at) * (dt or self._tick_seconds) > self.stale_after:
            for bot in self.bots.values():
                bot._let_go()
        self.tick += 1
        if self._errors:
            raise self._errors.popleft()
        events, self._events_in = self._events_in, []
        return events

    def close(self) -> None:
        for link in self._link, self._next_link:
            if link:
                link.close()
        self._link = self._next_link = None
        self._ready = False
        self._closed = True

    def _exchange(self, snapshot: Message) -> None:
        deadline = time.monotonic() + self.timeout
        sent_on = None
        self._pump()
        while self._answered != self.tick:
            if self._refusal:
                if self._refusal not in self._errors:
                    self._errors.append(self._refusal)
                return
            if self._link and self._ready and sent_on is not self._link:
                self._send_snapshot(self._link, snapshot, self._applied)
                sent_on = self._link
            if link := self._link or self._next_link:
                link.wait(0.05)
            else:
                time.sleep(0.02)
            self._pump()
            if not self._link and time.monotonic() > deadline:
                self._errors.append(UnderstudyError("unreachable", self._outage_text()))
                return

    def _send_snapshot(self, link: Link, snapshot: Message, applied: int | None) -> None:
        events, self._events_out = self._events_out, []
        if self._resend_standing:
            self._resend_standing = False
            events = [*self._standing.values(), *(e for e in events if e["type"] not in (*STANDING, "stop"))]
        self._sent_at.update({key: self.tick for key in map(_key, events) if key in self._standing})
        link.send(encode(snapshot | {"applied": applied, "events": events}))
        link.flush()
        self._asked = self.tick

    def _request(self, kind: str, subject: Any, frame: bytes) -> None:
        if self._link:
            self._link.send(frame)
            self._awaited.append((kind, subject))

    def _send_world(self) -> None:
        self._ready = False
        self._refusal = self._applied = None
        self._request("world", self._world, self._world)

    def _send_bots(self) -> None:
        self._ready = self._resend_standing = True
        self._outage_told = False
        for files in filter(None, [self._brains, *self._unconfirmed_brains]):
            self._request("brains", files, encode({"type": "brains", "files": files}))
        for bot in self.bots.values():
            self._request("spawn", bot, self._spawns[bot.id])

    def _pump(self) -> None:
        now = time.monotonic()
        if link := self._link:
            messages = link.receive()
            for message in messages:
                self._handle(link, message)
            patience = max(self.timeout, SET_UP_SECONDS) if self._awaited else self.timeout
            if messages or (not self._awaited and self._answered >= self._asked):
                self._silent_since = None
            elif self._silent_since is None:
                self._silent_since = now
            elif now - self._silent_since > patience:
                link.close(f"no answer for {patience:g} s")
            if link.failure:
                self._link = None
                self._ready = False
                self._note_outage(link.failure)
        if self._draining or not self._link:
            self._dial(now)
        if self._link:
            self._link.flush()

    def _dial(self, now: float) -> None:
        if not self._next_link:
            if now < self._dial_at:
                return
            self._next_link = Link(self._host, self.timeout)
            self._next_link.send(self._hello)
            self._dialled_at = now
        link = self._next_link
        link.flush()
        for message in link.receive():
            if link is self._link:
                self._handle(link, message)
            elif message["type"] == "welcome":
                self._take_over(link)
            elif message["type"] == "error":
                link.close()
                link.failure = message["message"]
                if not self._welcomed_once and not self._refusal:
                    self._refuse(message)
        if link is self._link:
            return
        if now - self._dialled_at > self.timeout:
            link.close(f"no answer for {self.timeout:g} s")
        if link.failure:
            self._next_link = None
            self._dial_at = now + RETRY_SECONDS
            if not self._link:
                self._note_outage(link.failure)

    def _take_over(self, link: Link) -> None:
        if self._link:
            self._link.close()
        self._link, self._next_link = link, None
        self._dial_at = time.monotonic() + RETRY_SECONDS
        self._draining = False
        self._welcomed_once = True
        self._silent_since = None
        self._asked = -1
        self._awaited.clear()
        self._send_world()

    def _outage_text(self) -> str:
        return f"no Understudy server at {self.address} ({self._why_down}); is `understudy serve` running?"

    def _note_outage(self, why: str) -> None:
        self._why_down = why
        if not self._outage_told and not self._refusal:
            self._outage_told = True
            self._take_event({"type": "warning", "code": "disconnected", "message": self._outage_text()}, self.tick)

    def _refuse(self, error: Message) -> None:
        """Nothing can be played until the game or the server changes."""
        self._refusal = UnderstudyError(error["code"], error["message"])
        self._errors.append(self._refusal)

    def _handle(self, link: Link, message: Message) -> None:
        kind = message["type"]
        if kind == "controls":
            self._take_controls(message)
        elif kind == "draining":
            self._draining = True
        elif kind == "error" and message.get("fatal"):
            link.close()
            link.failure = message["message"]
        elif kind == "error" and message.get("tick") is not None:
            self._answered = message["tick"]
            self._drop_refused_orders(message["tick"])
            self._errors.append(UnderstudyError(message["code"], message["message"]))
        elif kind in ("ready", "spawned", "despawned", "loaded", "error") and self._awaited:
            self._settle(*self._awaited.popleft(), message if kind == "error" else None)
        for event in message.get("events") or ():
            self._take_event(event, message.get("tick", self.tick))

    def _settle(self, request: str, subject: Any, error: Message | None) -> None:
        if request == "world":
            if subject is self._world:  # and not one that has been replaced since
                if error and error["code"] == "server_full" and self._link:
                    self._link.close(error["message"])  # another server, or a later try, may have room
                elif error:
                    self._refuse(error)
                else:
                    self._send_bots()
            return
        if request == "brains":
            self._unconfirmed_brains = [batch for batch in self._unconfirmed_brains if batch is not subject]
            if not error:
                self._brains.update(subject)
        if error and request == "spawn":
            self._forget(subject)
        if error and request != "despawn":
            self._errors.append(UnderstudyError(error["code"], error["message"]))

    def _take_controls(self, message: Message) -> None:
        self._answered = self._applied = self._fresh_at = message["tick"]
        columns = message["bots"]
        if not columns or not self._ready:
            return
        count = len(columns["id"]) // 4
        for bot, (move_x, move_y), aim, buttons in zip(
            map(self.bots.get, struct.unpack(f"<{count}I", columns["id"])),
            struct.iter_unpack("<2f", columns["move"]),
            struct.iter_unpack(f"<{self._dims}f", columns["aim"]),
            struct.unpack(f"<{count}I", columns["buttons"]),
            strict=True,
        ):
            if bot is not None:
                bot.move = move_x, move_y
                bot.aim = aim
                if buttons != bot._held:
                    bot._hold(buttons)

    def _take_event(self, event: Message, tick: int) -> None:
        bot = self.bots.get(event.get("bot", -1))
        if event["type"] == "warning":
            log.warning("Understudy: %s", event["message"])
        elif bot and event["type"] == "state":
            bot.state = event["to"]
        elif bot and event["type"] in ("arrived", "failed"):
            if self._sent_at.get(("goto", bot.id, None), tick + 1) > tick:
                return  # news of an order that the game has since replaced
            self._end_order(bot, event["type"])
        self._events_in.append(event)

    def _end_order(self, bot: Bot, outcome: str) -> None:
        bot.order = outcome
        self._drop_order(("goto", bot.id, None))

    def _drop_order(self, key: OrderKey) -> None:
        self._standing.pop(key, None)
        self._sent_at.pop(key, None)

    def _drop_refused_orders(self, tick: int) -> None:
        """One of them may be what was wrong, so none is sent again."""
        for key in [key for key, sent_at in self._sent_at.items() if sent_at == tick]:
            self._drop_order(key)
            if key[0] == "goto" and key[1] is not None:
                self.bots[key[1]].order = "failed"

    def _forget(self, bot: Bot) -> bool:
        if self.bots.get(bot.id) is not bot:
            return False
        del self.bots[bot.id], self._spawns[bot.id]
        for key in [key for key in self._standing if key[1] == bot.id]:
            self._drop_order(key)
        self._events_out = [e for e in self._events_out if e.get("bot") != bot.id or e["type"] == "check"]
        bot._let_go()
        bot._pressed = bot._released = 0
        return True
