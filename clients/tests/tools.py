"""Where things are, which engines this machine has, and a real server to play against."""

import functools
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import unittest
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

CLIENTS = Path(__file__).resolve().parent.parent
ROOT = CLIENTS.parent
BUILD = Path(os.environ.get("UNDERSTUDY_BUILD") or ROOT / "build")
SERVER = str(BUILD / "understudy")
SCRATCH = BUILD / "clients"

# No test may meet a server, a token or a mode of the user's.
for _variable in ("ADDR", "TOKEN", "SEED", "MODE"):
    os.environ.pop(f"UNDERSTUDY_{_variable}", None)
os.environ.update(DOTNET_CLI_TELEMETRY_OPTOUT="1", DOTNET_NOLOGO="1", DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE="1")


def missing(what: str) -> Exception:
    """A skip for a user, and a failure in CI."""
    return AssertionError(f"CI needs {what}") if os.environ.get("CI") else unittest.SkipTest(f"needs {what}")


def program(name: str, variable: str = "") -> str:
    found = shutil.which(os.environ.get(variable) or name, path=f"{os.environ['PATH']}:/usr/games")
    if not found:
        raise missing(name + (f" on the PATH or in {variable}" if variable else ""))
    return os.path.abspath(found)


def run(
    *command: str | Path, cwd: Path = ROOT, env: Mapping[str, str] | None = None, status: int = 0, timeout: float = 120
) -> str:
    """What the command printed on both streams. Any other exit status fails the test."""
    done = subprocess.run(
        command,
        cwd=cwd,
        env={**os.environ, **(env or {})},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=timeout,
        check=False,
    )
    if done.returncode != status:
        raise AssertionError(f"{' '.join(map(str, command))} exited with {done.returncode}:\n{done.stdout}")
    return done.stdout


def build_once(product: Path, sources: list[Path], *command: str | Path) -> None:
    if not product.exists() or any(source.stat().st_mtime > product.stat().st_mtime for source in sources):
        product.parent.mkdir(parents=True, exist_ok=True)
        run(*command)
        product.touch()


def godot_program() -> str:
    if not os.environ.get("GODOT") and not shutil.which("godot") and os.environ.get("GODOT_UNAVAILABLE"):
        raise unittest.SkipTest("GODOT 4 COULD NOT BE HAD, SO THE GODOT ADD-ON IS UNTESTED")
    return program("godot", "GODOT")


@functools.cache
def godot() -> tuple[str, ...]:
    """The command that runs clients/godot without a window, and as fast as it can."""
    command = godot_program(), "--headless", "--no-header", "--path", str(CLIENTS / "godot")
    build_once(
        CLIENTS / "godot/.godot/imported.stamp", list(CLIENTS.glob("godot/[a-z]*/**/*.gd")), *command, "--import"
    )
    return *command, "--fixed-fps", "60"


@functools.cache
def node() -> str:
    if not (CLIENTS / "node_modules").exists():
        raise missing("`npm ci` in clients/")
    return program("node")


@functools.cache
def csharp_probe() -> Path:
    sources = [*(CLIENTS / "csharp/Runtime/Core").glob("*.cs"), CLIENTS / "csharp/Tests~/Probe.cs"]
    probe = SCRATCH / "probe.exe"
    build_once(probe, sources, program("mcs"), "-warnaserror", "-optimize", f"-out:{probe}", *sources)
    return probe


PYTHON = sys.executable
PYTHON_ENV = {"PYTHONPATH": str(CLIENTS / "python"), "SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}


def free_port(kind: socket.SocketKind = socket.SOCK_STREAM) -> int:
    with socket.socket(type=kind) as holder:
        holder.bind(("127.0.0.1", 0))
        return int(holder.getsockname()[1])


# Where js/tests/browser.js serves its pages, which every server here lets in.
os.environ["PAGE_PORT"] = str(free_port())
os.environ["UNDERSTUDY_ALLOW_ORIGIN"] = f"http://127.0.0.1:{os.environ['PAGE_PORT']}"


def wait_until(condition: Callable[[], object], what: str, seconds: float = 30) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {seconds} s for {what}")
        time.sleep(0.005)


def is_listening(port: int) -> bool:
    with socket.socket() as caller:
        return caller.connect_ex(("127.0.0.1", port)) == 0


class Server:
    """`understudy serve` on loopback. It keeps its ports when it is started again."""

    def __init__(self, env: Mapping[str, str] | None = None) -> None:
        self.port, self.http_port = free_port(), free_port()
        self.address = f"127.0.0.1:{self.port}"
        self.url = f"ws://127.0.0.1:{self.http_port}/ws"
        self.env = {"UNDERSTUDY_ADDR": self.address}
        self._own_env = {**os.environ, **(env or {})}
        self.start()

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def start(self) -> None:
        command = [SERVER, "serve", "--listen", self.address, "--http", f"127.0.0.1:{self.http_port}"]
        with tempfile.TemporaryFile("w+") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, env=self._own_env)
            wait_until(lambda: is_listening(self.port) or self.process.poll() is not None, "the server to listen")
            if self.process.poll() is not None:
                log.seek(0)
                raise AssertionError(f"the server did not start: {log.read()}")

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


def result_of(*command: str | Path, env: Mapping[str, str], timeout: float = 120) -> Any:
    """The JSON on the command's line that starts with "@". An error or a warning from Godot fails the test."""
    output = run(*command, env=env, timeout=timeout)
    assert "ERROR" not in output and "WARNING" not in output, output
    return json.loads(next(line for line in output.splitlines() if line.startswith("@"))[1:])
