"""Which runs belong to an output folder, in a store that others write to as well."""

import hashlib
import json
import platform
import uuid
from pathlib import Path

from rlfa_bench.core.files import write_atomically

FORMAT = 1


def store_mark(output_dir: Path) -> str:
    """The same for a folder and its copies."""
    path = output_dir / "store" / "id"
    if not path.exists():
        write_atomically(path, uuid.uuid4().hex)
    return hashlib.sha256(json.dumps([path.read_text()]).encode()).hexdigest()[:20]


def copy_mark(output_dir: Path) -> str:
    """Follows a folder that is renamed, or restored in its place, and is new for a copy."""
    folder = (output_dir / "store").resolve()
    path = folder / "copy.json"
    here = {"inode": folder.stat().st_ino, "place": f"{platform.node()}:{folder}"}
    try:
        known = json.loads(path.read_bytes())
    except FileNotFoundError, ValueError:
        known = {}
    is_same = any(known.get(key) == value for key, value in here.items() if value)
    now = {"format": FORMAT, "mark": known["mark"] if is_same else uuid.uuid4().hex, **here}
    if now != known:
        write_atomically(path, json.dumps(now))
    return str(now["mark"])
