"""One TCP connection that carries framed MessagePack maps. Only `wait` ever blocks."""

import contextlib
import selectors
import socket
import threading
from typing import Any

import msgpack

Message = dict[str, Any]
MAX_FRAME_BYTES = 64 << 20


def split_address(address: str) -> tuple[str, int]:
    host, _, port = address.strip().rpartition(":")
    if not host or not port.isdecimal() or not 0 < int(port) < 65536:
        raise ValueError(f'the address is "{address}"; expected HOST:PORT, such as 127.0.0.1:7411')
    return host.strip("[]"), int(port)


def _plain(value: Any) -> Any:
    """Lets pygame's vectors and NumPy's arrays and numbers stand in a message."""
    return value.tolist() if hasattr(value, "tolist") else list(value)


def encode(message: Message) -> bytes:
    body: bytes = msgpack.packb(message, default=_plain)
    return len(body).to_bytes(4, "big") + body


class Link:
    """Starts to connect at once. When `failure` is set the link is dead, and says why."""

    def __init__(self, address: tuple[str, int], timeout: float) -> None:
        self.failure = ""
        self._socket: socket.socket | None = None
        self._selector = selectors.DefaultSelector()
        self._inbox = bytearray()
        self._outbox = bytearray()
        self._lock = threading.Lock()
        # Looking up a name blocks, so it gets a thread.
        self._dialler = threading.Thread(target=self._dial, args=(address, timeout), daemon=True)
        self._dialler.start()

    def _dial(self, address: tuple[str, int], timeout: float) -> None:
        try:
            connected = socket.create_connection(address, timeout)
            connected.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            connected.setblocking(False)
        except (OSError, UnicodeError) as error:
            self.close(str(error))
            return
        with self._lock:
            if self.failure:
                connected.close()
            else:
                self._selector.register(connected, selectors.EVENT_READ)
                self._socket = connected

    @property
    def backed_up(self) -> bool:
        return bool(self._outbox)

    def send(self, frame: bytes) -> None:
        self._outbox += frame

    def flush(self) -> None:
        if self._socket and self._outbox:
            # A dead peer shows in the next read, after whatever it said last.
            with contextlib.suppress(OSError):
                del self._outbox[: self._socket.send(self._outbox)]

    def receive(self) -> list[Message]:
        """The whole messages that have come."""
        try:
            while self._socket:
                chunk = self._socket.recv(1 << 16)
                if not chunk:
                    self.close("the server closed the connection")
                self._inbox += chunk
        except BlockingIOError:
            pass
        except OSError as error:
            self.close(str(error))
        messages: list[Message] = []
        try:
            while message := self._next_message():
                messages.append(message)
        except ValueError:
            self._inbox.clear()
            self.close("the reply is not the Understudy protocol; is that the server's --listen port?")
        return messages

    def _next_message(self) -> Message | None:
        size = int.from_bytes(self._inbox[:4], "big")
        if size > MAX_FRAME_BYTES:
            raise ValueError
        if len(self._inbox) < 4 + size:
            return None
        message = msgpack.unpackb(self._inbox[4 : 4 + size])
        del self._inbox[: 4 + size]
        if not isinstance(message, dict) or "type" not in message:
            raise ValueError
        return message

    def wait(self, seconds: float) -> None:
        """Sleeps until there is something to do, or for `seconds`."""
        if self._socket:
            self._selector.modify(self._socket, selectors.EVENT_READ | (selectors.EVENT_WRITE if self._outbox else 0))
            self._selector.select(seconds)
        else:
            self._dialler.join(seconds)

    def close(self, why: str = "closed") -> None:
        with self._lock:
            self.failure = self.failure or why
            self._selector.close()
            if self._socket:
                self._socket.close()
                self._socket = None
