"""Each client is installed outside the checkout, and runs the quick start that its docs page shows."""

import math
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import docs
import tools
from probe import Probe
from scenario import Scenario

# Debian's msgpack and setuptools serve, so that pip needs no index.
OFFLINE_PIP = {"PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
NO_NUGET_SOURCES = "<configuration><packageSources><clear/></packageSources></configuration>"


class Installs(unittest.TestCase):
    checkout: Path
    server: tools.Server

    @classmethod
    def setUpClass(cls) -> None:
        """The checkout is a new repository of the files that git would keep, so nothing built here can help."""
        cls.server = cls.enterClassContext(tools.Server())
        cls.checkout = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        git = tools.program("git")
        for name in tools.run(git, "ls-files", "-zco", "--exclude-standard", "clients").split("\0"):
            if (tools.ROOT / name).is_file():
                (cls.checkout / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(tools.ROOT / name, cls.checkout / name)
        for arguments in (
            ["init"],
            ["add", "."],
            ["-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m."],
        ):
            tools.run(git, *arguments, cwd=cls.checkout)

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()), "game")
        self.folder.mkdir()
        self.env = self.server.env | OFFLINE_PIP | {"UNDERSTUDY": str(self.checkout), "PYTHONPATH": ""}

    def shell(self, script: str) -> str:
        return tools.run("bash", "-euc", script, cwd=self.folder, env=self.env, timeout=200)

    def quick_start(self, page: str, goal: tuple[int, int], before: str = "", instead: str = "") -> None:
        self.shell(before)
        docs.write_files(page, "Quick start", self.folder)
        prelude = "[ ! -d venv ] || . venv/bin/activate\n"
        output = self.shell(prelude + (instead or docs.commands(page, "Quick start")))
        self.assertNotRegex(output, "ERROR|Understudy:")
        place = re.search(r"[Aa]rrived at (\d+), (\d+)", output)
        assert place, output
        self.assertLess(math.dist(tuple(map(int, place.groups())), goal), 20)

    def python(self, instead: str = "") -> None:
        venv = f"{tools.PYTHON} -m venv --system-site-packages --without-pip venv\n"
        venv += """printf '#!/bin/sh\\nexec python -m pip "$@"\\n' >venv/bin/pip && chmod +x venv/bin/pip"""
        self.quick_start("python.md", (240, 48), venv, instead)
        self.assertTrue(list(self.folder.glob("venv/lib/*/site-packages/understudy/py.typed")))

    def test_python(self) -> None:
        self.python()

    def test_python_from_a_git_url(self) -> None:
        self.python('pip install "git+file://$UNDERSTUDY#subdirectory=clients/python"; python game.py')

    def test_javascript(self) -> None:
        tools.program("npm")
        self.env["npm_config_prefer_offline"] = "true"
        self.quick_start("javascript.md", (240, 48), "npm init -y")
        (self.folder / "typed.mts").write_text(
            (self.folder / "game.mjs").read_text() + "// @ts-expect-error\nbot.isPressed(3);\n"
        )
        self.shell('"$UNDERSTUDY/clients/node_modules/.bin/tsc" --strict --noEmit --module nodenext typed.mts')

    def test_csharp(self) -> None:
        self.env["PATH"] = f"{Path(tools.program('dotnet', 'DOTNET')).parent}:/usr/bin:/bin"
        self.env |= {"NUGET_PACKAGES": str(self.folder.parent / "nuget"), "MSBUILDDISABLENODEREUSE": "1"}
        self.env["UseSharedCompilation"] = "false"  # or the compiler would outlive the test
        for folder in self.folder, self.checkout:
            (folder / "nuget.config").write_text(NO_NUGET_SOURCES)
        self.quick_start("csharp.md", (240, 48), "dotnet new console --no-restore --no-update-check")

    def test_godot(self) -> None:
        alias = f'godot() {{ "{tools.godot_program()}" "$@"; }}\n'
        self.quick_start("godot.md", (400, 200), instead=alias + docs.commands("godot.md", "Quick start"))

    def test_the_server_beside_a_game_needs_only_the_c_library(self) -> None:
        (self.folder.parent / "build").symlink_to(tools.BUILD)
        self.env["UNDERSTUDY"] = str(self.folder.parent)
        self.shell(docs.commands("shipping.md", "Beside a shipped game"))
        with Probe("python") as probe:
            address = f"127.0.0.1:{tools.free_port()}"
            serve = "./understudy", "serve", "--listen", address, "--http", "off", "--parent", str(probe.process.pid)
            server = subprocess.Popen(serve, cwd=self.folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            self.addCleanup(server.kill)
            self.assertTrue(any(Scenario(probe, address, "lockstep").play(30)[-1][0][0]))
            loaded = set(re.findall(r"/\S+\.so\S*", Path(f"/proc/{server.pid}/maps").read_text()))
        self.assertEqual([path for path in loaded if not re.search(r"understudy-files|/(ld-|lib[cm][.-])", path)], [])
        server.wait(60)
