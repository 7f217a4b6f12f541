"""Takes the code out of a docs page, so that tests run the very text that users read."""

import re
from pathlib import Path

import tools


def blocks(page: str, heading: str) -> list[tuple[str, str]]:
    """The info string and the text of each fenced block in one section."""
    section = (tools.ROOT / "docs" / page).read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return re.findall(r"^```(.*?)\n(.*?)^```$", section, re.MULTILINE | re.DOTALL)


def write_files(page: str, heading: str, folder: Path) -> None:
    """Saves each block that has a title="NAME"."""
    for info, text in blocks(page, heading):
        if title := re.search(r'title="(.+)"', info):
            (folder / title[1]).write_text(text)


def commands(page: str, heading: str) -> str:
    return "".join(text for info, text in blocks(page, heading) if info == "sh")
