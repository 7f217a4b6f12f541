"""An unmodified DDNet server, on loopback only and announced to nobody."""

import contextlib
import os
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import tools

DATA = Path(os.environ.get("DDNET_DATA") or "/usr/share/games/ddnet/data")
SETTINGS = """\
bindaddr 127.0.0.1
sv_ipv4only 1
sv_register 0
sv_sixup 0
sv_port {port}
sv_map {map_name}
sv_max_clients_per_ip 64
sv_connlimit 100
sv_high_bandwidth 1
"""


@contextlib.contextmanager
def server(map_name: str) -> Iterator[int]:
    """Yields its port."""
    program, port = tools.program("DDNet-Server"), tools.free_port(socket.SOCK_DGRAM)
    with tempfile.TemporaryDirectory() as home:
        Path(home, "storage.cfg").write_text(f"add_path $CURRENTDIR\nadd_path {DATA}\n")
        Path(home, "autoexec_server.cfg").write_text(SETTINGS.format(port=port, map_name=map_name))
        log = Path(home, "log")
        with log.open("w") as out:
            process = subprocess.Popen([program], cwd=home, env={"HOME": home}, stdin=subprocess.DEVNULL, stdout=out)
        try:
            tools.wait_until(lambda: "server name is" in log.read_text(), "DDNet to start")
            yield port
        finally:
            process.kill()
            process.wait()
