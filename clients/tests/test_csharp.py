"""What only the C# client promises."""

import re
import tempfile
import unittest
from pathlib import Path

import bench
import docs
import tools
from probe import Probe

PACKAGE = tools.CLIENTS / "csharp"


class CSharp(unittest.TestCase):
    def test_a_settled_tick_makes_no_garbage_even_with_orders_and_events(self) -> None:
        with tools.Server() as server, Probe("csharp") as probe:
            result = bench.measure(probe, server, 16, reach=20)
        self.assertGreater(sum(result["events"]), 16)
        self.assertEqual(sum(result["garbage"]), 0, result["garbage"])

    def test_nothing_uses_reflection(self) -> None:
        for source in PACKAGE.glob("Runtime/*/*.cs"):
            self.assertIsNone(re.search(r"Reflection|GetType\(|Activator|\bdynamic\b", source.read_text()), source)

    def test_the_unity_components_and_the_docs_example_compile_against_a_stand_in(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            docs.write_files("csharp.md", "Unity", Path(folder))
            sources = *PACKAGE.glob("Runtime/*/*.cs"), PACKAGE / "Tests~/UnityStandIn.cs", Path(folder, "Mover.cs")
            tools.run(tools.program("mcs"), "-warnaserror", "-target:library", f"-out:{folder}/unity.dll", *sources)

    def test_every_asset_has_the_meta_file_that_unity_needs(self) -> None:
        assets = [path for path in PACKAGE.rglob("*") if "~" not in str(path.relative_to(PACKAGE))]
        metas = {path for path in assets if path.suffix == ".meta"}
        self.assertEqual(metas, {Path(f"{path}.meta") for path in assets if path not in metas})
        self.assertEqual(len({meta.read_text().splitlines()[1] for meta in metas}), len(metas), "a guid is repeated")
