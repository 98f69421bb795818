"""Pack an MCP Bundle: python scripts/make_bundle.py [FOLDER]

It holds our wheel. The host's own uv installs Python and the dependencies, at the versions that are tested.
"""

import json
import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import tomlkit
from hatchling.builders.wheel import WheelBuilder

from counterhand import __version__

ROOT = Path(__file__).parents[1]


def project_file(wheel: str) -> str:
    # The pins are for the oldest supported Python, so that is the one which the host is asked for.
    project = {"name": "counterhand-bundle", "version": __version__, "requires-python": "==3.11.*"}
    uv = {
        "package": False,
        "constraint-dependencies": (ROOT / "constraints.txt").read_text("utf-8").split(),
        "sources": {"counterhand": {"path": wheel}},
    }
    return tomlkit.dumps({"project": project | {"dependencies": ["counterhand"]}, "tool": {"uv": uv}})


def make_bundle(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    bundle = folder / f"counterhand-{__version__}.mcpb"
    manifest = json.loads((ROOT / "bundle" / "manifest.json").read_text("utf-8")) | {"version": __version__}
    with TemporaryDirectory() as scratch, zipfile.ZipFile(bundle, "w", zipfile.ZIP_DEFLATED) as archive:
        (wheel,) = map(Path, WheelBuilder(str(ROOT)).build(directory=scratch, versions=["standard"]))
        archive.writestr("manifest.json", json.dumps(manifest, indent=2))
        archive.writestr("pyproject.toml", project_file(wheel.name))
        archive.write(ROOT / "bundle" / "server.py", "server.py")
        archive.write(wheel, wheel.name)
    return bundle


if __name__ == "__main__":
    print(f"Wrote {make_bundle(Path(sys.argv[1] if sys.argv[1:] else 'dist'))}")
