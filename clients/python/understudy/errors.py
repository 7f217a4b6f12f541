"""The one exception that the package raises for anything the server refuses."""


class UnderstudyError(Exception):
    """`code` is the server's error code, or `unreachable` when a lockstep game found no server in time."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message
