"""The real Lmod, and a copy of the example's module trees that every user can read and a test may change."""

import shutil
from pathlib import Path

import pytest

from ..programs import ROOT

LMOD = Path("/usr/share/lmod/lmod")
RULE = """
[modules]
common = "{folder}/common"

[modules.trees.skylake]
path = "{folder}/skylake/Core"

[modules.trees.zen3]
path = "{folder}/zen3/Core"
"""


def needs_lmod():
    if not (LMOD / "libexec/lmod").exists():
        pytest.skip("needs Lmod")


class Trees:
    def __init__(self, folder):
        needs_lmod()
        self.folder = Path(shutil.copytree(ROOT / "examples/modules", folder / "modules"))
        for path in [self.folder, *self.folder.rglob("*")]:
            path.chmod(0o755)
        self.rule = RULE.format(folder=self.folder)

    def add(self, name, text=""):
        """Writes a module file, such as "common/tool/1.lua"."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def login(self, tree):
        """The variables that the profile of a login node of that type sets."""
        return {
            "MODULEPATH": f"{self.folder}/{tree}/Core:{self.folder}/common",
            "BASH_ENV": LMOD / "init/bash",
        }
