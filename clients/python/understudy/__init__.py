"""Bots for a Python game, played by an Understudy server. Start with `Client`."""

from .bot import Bot
from .client import Client
from .columns import Entity
from .errors import UnderstudyError

__all__ = ["Bot", "Client", "Entity", "UnderstudyError"]
