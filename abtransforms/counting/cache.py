"""A disposable folder of Parquet files and the manifest that vouches for them."""

import json
import shutil
import uuid
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import polars as pl

MANIFEST = "manifest.json"


class Cache:
    """New files have new names and count once `commit` lists them, so a crash leaves the old state."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def load(self, layout: str) -> dict[str, Any] | None:
        """The last state committed, if it has this layout and all of its files are as they were."""
        try:
            manifest = json.loads((self.folder / MANIFEST).read_bytes())
            intact = all(self._stamp(name) == stamp for name, stamp in manifest["files"].items())
            state: dict[str, Any] = manifest["state"]
            return state if intact and manifest["layout"] == layout else None
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def new_file(self) -> str:
        return f"{uuid.uuid4().hex}.parquet"

    def write(self, frame: "pl.DataFrame") -> str:
        name = self.new_file()
        frame.write_parquet(self.folder / name, compression="lz4", statistics=False)
        return name

    def read(self, name: str) -> "pl.DataFrame":
        import polars as pl

        return pl.read_parquet(self.folder / name, glob=False, hive_partitioning=False)

    def commit(self, layout: str, state: dict[str, Any], files: list[str]) -> None:
        """Make `state` the current one, and delete every file but `files`."""
        manifest = {"layout": layout, "state": state, "files": {name: self._stamp(name) for name in files}}
        draft = self.folder / f"{MANIFEST}.draft"
        draft.write_text(json.dumps(manifest))
        draft.replace(self.folder / MANIFEST)
        for path in self.folder.iterdir():
            if path.name != MANIFEST and path.name not in manifest["files"]:
                path.unlink()

    def _stamp(self, name: str) -> list[int]:
        status = (self.folder / name).stat()
        return [status.st_size, status.st_mtime_ns]


def discard(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
