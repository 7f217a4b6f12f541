"""A bot as the game meets it: a gamepad to read, and orders to give."""

from collections.abc import Callable, Mapping
from math import hypot

from .columns import Vector
from .link import Message


class Bot:
    """Made by `Client.spawn`. Its controls change only during `Client.step`."""

    __slots__ = ("_bits", "_held", "_pressed", "_released", "_send", "aim", "id", "move", "order", "state")

    def __init__(self, id: int, dims: int, bits: Mapping[str, int], send: Callable[[Message], None]) -> None:
        self.id = id
        self.move: tuple[float, float] = (0.0, 0.0)
        self.aim: tuple[float, ...] = (0.0,) * dims
        self.state = ""
        """The name of the brain's current state."""
        self.order = "none"
        """How the last `goto` stands: `none`, `going`, `arrived` or `failed`."""
        self._bits = bits
        self._send = send
        self._held = self._pressed = self._released = 0

    def is_pressed(self, button: str) -> bool:
        """True while the button is down, and for one step after a tap that fell between two steps."""
        return bool((self._held | self._pressed) & self._bit(button))

    def just_pressed(self, button: str) -> bool:
        return bool(self._pressed & self._bit(button))

    def just_released(self, button: str) -> bool:
        return bool(self._released & self._bit(button))

    def move_relative(self, right: Vector, forward: Vector) -> tuple[float, float]:
        """The stick as a player would push it under a camera, whose axes are given along the ground."""
        return self._move_along(right), self._move_along(forward)

    def aim_point(self, origin: Vector, distance: float) -> tuple[float, ...]:
        """Where a mouse would be: `distance` from `origin` along the aim."""
        return tuple(o + a * distance for o, a in zip(origin, self.aim, strict=True))

    def goto(self, pos: Vector, radius: float | None = None) -> None:
        """Orders the bot to a place. `order` tells how it goes."""
        order: Message = {"type": "goto", "bot": self.id, "pos": list(pos)}
        self._send(order if radius is None else order | {"radius": radius})

    def stop(self) -> None:
        self._send({"type": "stop", "bot": self.id})

    def set_skill(self, skill: float) -> None:
        self._send({"type": "skill", "bot": self.id, "value": skill})

    def set_flag(self, name: str, value: float) -> None:
        self._send({"type": "flag", "bot": self.id, "name": name, "value": value})

    def _move_along(self, axis: Vector) -> float:
        x, y = axis
        return (self.move[0] * x + self.move[1] * y) / (hypot(x, y) or 1)

    def _bit(self, button: str) -> int:
        if button not in self._bits:
            raise KeyError(f"no button {button!r}; the world's buttons are {list(self._bits)}")
        return self._bits[button]

    def _hold(self, buttons: int) -> None:
        self._pressed |= buttons & ~self._held
        self._released |= self._held & ~buttons
        self._held = buttons

    def _let_go(self) -> None:
        self.move = (0.0, 0.0)
        self.aim = (0.0,) * len(self.aim)
        self._hold(0)
