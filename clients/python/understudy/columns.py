"""Entities, and their packing into the protocol's columns."""

import struct
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from math import nan
from operator import is_not
from typing import Any

NO_ENTITY = 0xFFFFFFFF
SHIPPED_KINDS = (
    *("player", "weapon", "projectile", "poi", "loot", "key", "door"),
    *("switch", "exit", "target", "trinket", "base", "obstacle", "hazard"),
)

Vector = Iterable[float]
"""A tuple, a list, a pygame.Vector2 or anything else that yields the world's two or three components."""


@dataclass(slots=True)
class Entity:
    """Something that exists in the game this tick. Make new ones each tick, or keep and change them."""

    id: int
    kind: str
    pos: Vector
    vel: Vector | None = None
    facing: Vector | None = None
    team: int = 0
    radius: float = 0
    size: Vector | None = None
    holder: int | None = None
    stats: Mapping[str, float] | None = None


def _column(name: str, code: str, count: int, values: Iterable[float]) -> bytes:
    try:
        return struct.pack(f"<{count}{code}", *values)
    except (struct.error, OverflowError) as error:
        raise ValueError(f"an entity's {name} has the wrong size or type: {error}") from None


def pack_entities(entities: Sequence[Entity], kinds: Mapping[str, int], dims: int) -> dict[str, Any]:
    """Leaves out the columns that no entity uses."""
    count = len(entities)
    try:
        kind_numbers = [kinds[e.kind] for e in entities]
    except KeyError as error:
        raise ValueError(f"an entity's kind is {error}; list it in the world's `kinds` or `kind_map`") from None
    columns: dict[str, Any] = {
        "id": _column("id", "I", count, [e.id for e in entities]),
        "kind": _column("kind", "I", count, kind_numbers),
        "pos": _column("pos", "f", count * dims, chain.from_iterable([e.pos for e in entities])),
    }
    for name, vectors, absent in (
        ("vel", [e.vel for e in entities], (nan,) * dims),
        ("facing", [e.facing for e in entities], (nan,) * dims),
        ("size", [e.size for e in entities], (0.0,) * dims),
    ):
        if any(map(is_not, vectors, repeat(None))):
            filled = [absent if vector is None else vector for vector in vectors]
            columns[name] = _column(name, "f", count * dims, chain.from_iterable(filled))
    scalars: tuple[tuple[str, str, list[float], int], ...] = (
        ("team", "I", [e.team for e in entities], 0),
        ("radius", "f", [e.radius for e in entities], 0),
        ("holder", "I", [NO_ENTITY if e.holder is None else e.holder for e in entities], NO_ENTITY),
    )
    for name, code, numbers, default in scalars:
        if numbers.count(default) < count:
            columns[name] = _column(name, code, count, numbers)
    stats = [e.stats or {} for e in entities]
    if names := dict.fromkeys(chain.from_iterable(stats)):
        columns["stats"] = {name: _column(name, "f", count, [s.get(name, nan) for s in stats]) for name in names}
    return columns
