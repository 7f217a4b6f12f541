"""Runs the tests here, each file in a process of its own and a few at a time. An argument picks tests by name."""

import re
import subprocess
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import tools

AT_ONCE = 3  # they mostly wait


def run_file(path: Path) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-m", "unittest", "-v", path.stem, *(f"-k{word}" for word in sys.argv[1:])]
    done = subprocess.run(
        command, cwd=path.parent, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
    )
    print(done.stdout, flush=True)
    return done


def main() -> int:
    # What the files would otherwise race to build.
    with suppress(unittest.SkipTest):
        tools.godot()
    with suppress(unittest.SkipTest):
        tools.csharp_probe()
    with ThreadPoolExecutor(AT_ONCE) as pool:
        runs = list(pool.map(run_file, sorted(Path(__file__).resolve().parent.glob("test_*.py"))))
    output = "".join(done.stdout for done in runs)
    skips = re.findall(r"\.\.\. skipped (.*)", output)
    for reason in sorted(set(skips)):
        print(f"SKIPPED: {reason}")
    ran = sum(map(int, re.findall(r"^Ran (\d+) test", output, re.MULTILINE)))
    failed = len(set(re.findall(r"^(?:FAIL|ERROR): \w+ (\(.*?\))", output, re.MULTILINE)))
    passed = ran - failed - len(re.findall(r"^test_.* skipped ", output, re.MULTILINE))
    print(f"clients: {passed} passed, {failed} failed, {len(skips)} skipped")
    return int(any(done.returncode not in (0, 5) for done in runs))  # 5: the words matched nothing in that file


if __name__ == "__main__":
    sys.exit(main())
