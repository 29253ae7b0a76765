"""Writes the demo into a folder, replacing an earlier demo's files and nobody else's."""

import hashlib
import io
import os
import shutil
from datetime import date
from importlib.resources import files
from pathlib import Path
from string import Template

from abtransforms.config.document import DEFAULT_RESULTS
from abtransforms.demo.shop import STORIES, calendar, simulate
from abtransforms.errors import InputError
from abtransforms.store import Store

CONFIG = "experiments.yaml"
RECEIPT = ".demo-checksums"  # of what demos wrote here, so that a file edited since counts as the user's
RUN_OUTPUTS = (DEFAULT_RESULTS, f"{DEFAULT_RESULTS}.wal", f"{DEFAULT_RESULTS}.versions", ".abtransforms")


def write_demo(folder: Path, last_day: date) -> Path:
    """Simulate four experiments up to `last_day` in `folder`, and return the path of their configuration."""
    contents = _contents(last_day)
    try:
        _make_room(folder, contents)
        for name, content in contents.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content)
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}. Give the demo another folder.") from None
    return folder / CONFIG


def _contents(last_day: date) -> dict[str, bytes]:
    template = Template(files(__package__).joinpath(CONFIG).read_text(encoding="utf-8"))
    contents = {CONFIG: template.substitute(calendar(last_day)).encode()}
    for table, frame in simulate(last_day).items():
        frame.write_parquet(buffer := io.BytesIO())
        contents[f"warehouse/{table}.parquet"] = buffer.getvalue()
    return contents


def _make_room(folder: Path, contents: dict[str, bytes]) -> None:
    receipt = folder / RECEIPT
    known = receipt.read_text().split() if receipt.exists() else []
    outputs = [folder / name for name in RUN_OUTPUTS if os.path.lexists(folder / name)]
    taken = [folder / name for name in contents if (folder / name).exists()]
    foreign = [path for path in taken if _checksum(path.read_bytes()) not in known]
    if foreign := foreign or ([] if folder / CONFIG in taken and _only_demo_results(folder) else outputs):
        raise InputError(
            f"{foreign[0]} is not as a demo left it, and would be lost. Give the demo another folder."
        )
    # An earlier demo's results have other dates, and would read as history that has since been lost.
    for path in outputs:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()
    folder.mkdir(parents=True, exist_ok=True)
    receipt.write_text("\n".join(sorted({*known, *map(_checksum, contents.values())})))


def _only_demo_results(folder: Path) -> bool:
    _, rows = Store(folder / DEFAULT_RESULTS).query("select experiment from experiments")
    return all(name in STORIES for (name,) in rows)


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
