"""Where the programs under test are."""

import atexit
import functools
import os
import shutil
import stat
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = (ROOT / os.environ.get("ALLOT_BUILD", "build/dev")).resolve()


def _open_to_all(path):
    return all(part.stat().st_mode & stat.S_IXOTH for part in [path, *path.parents])


@functools.cache
def prefix():
    """A folder with bin/ and libexec/ that every user can reach, even if the checkout is private."""
    allot = BUILD / "bin/allot"
    if not allot.exists():
        raise RuntimeError(f"{allot} is missing: build it, or set ALLOT_BUILD to the build folder")
    if os.geteuid() != 0 or _open_to_all(allot):
        return BUILD
    copy = Path(tempfile.mkdtemp(prefix="allot-prefix.", dir="/tmp"))
    atexit.register(shutil.rmtree, copy)
    for folder in ("bin", "libexec"):
        shutil.copytree(BUILD / folder, copy / folder, symlinks=True)
    for path in [copy, *copy.rglob("*")]:
        if not path.is_symlink():
            path.chmod(0o755)
    return copy


def base_environment():
    """An environment that owes nothing to the tester's own, with our commands first on PATH."""
    kept = {name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")}
    return {"PATH": f"{prefix()}/bin:/usr/bin:/bin", "LANG": "C.UTF-8", "TZ": "UTC", **kept}
