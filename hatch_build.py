"""Builds the front end into each package, so that installing a wheel or an sdist needs no Node."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class FrontEnd(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        root = Path(self.root)
        is_sdist = (root / "PKG-INFO").exists()
        if not is_sdist:
            _build(root / "frontend")
        if self.target_name == "wheel":
            for folder in ("static", "templates"):
                build_data["force_include"][folder] = f"roadqa/{folder}"


def _build(frontend: Path) -> None:
    if (npm := shutil.which("npm")) is None:
        raise RuntimeError("Building RoadQA from source needs Node 20.19 or later, with npm.")
    if not (frontend / "node_modules").exists():
        subprocess.run([npm, "ci", "--no-audit", "--no-fund"], cwd=frontend, check=True)
    subprocess.run([npm, "run", "--silent", "build"], cwd=frontend, check=True)
