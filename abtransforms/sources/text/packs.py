"""Parquet copies of text files, kept between runs. One pack holds the rows of one or more files."""

import json
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from abtransforms.sources.guessing import Guess


@dataclass(frozen=True)
class Member:
    name: str
    signature: str
    columns: list[str]  # all that the file has
    guesses: dict[str, Guess]  # by folded name, for the columns that may be read as numbers
    date_order: str | None  # if its dates showed one


@dataclass(frozen=True)
class Pack:
    """Its file has abt_member, each row's position in `members`, and `columns` as abt_0, abt_1 and so on."""

    path: str
    settings: str  # a hash of all that shaped the copy
    columns: list[str]
    is_stamped: bool
    members: list[Member]

    def record(self) -> None:
        """Make the pack count. Until its note is whole, its file is litter."""
        note = Path(self.path).with_suffix(".json")
        draft = note.with_suffix(".draft")
        draft.write_text(json.dumps(asdict(self) | {"path": None, "size": Path(self.path).stat().st_size}))
        draft.replace(note)

    def remove(self) -> None:
        Path(self.path).with_suffix(".json").unlink(missing_ok=True)
        Path(self.path).unlink(missing_ok=True)


def sweep(folder: Path, signatures: Mapping[str, str]) -> list[Pack]:
    """Delete all that a folder holds except whole packs of files that are as they were, and return those."""
    packs = [
        pack
        for pack in _recorded(folder)
        if all(signatures.get(member.name) == member.signature for member in pack.members)
    ]
    kept = {Path(pack.path).stem for pack in packs}
    if not kept:
        shutil.rmtree(folder, ignore_errors=True)
    for path in list(folder.glob("*")):
        if path.stem not in kept:
            path.unlink()
    return packs


def _recorded(folder: Path) -> Iterator[Pack]:
    for note in sorted(folder.glob("*.json")):
        path = note.with_suffix(".parquet")
        try:
            fields = json.loads(note.read_bytes())
            members = [Member(**member) for member in fields["members"]]
            if path.stat().st_size == fields.pop("size"):
                yield Pack(**fields | {"path": str(path), "members": members})
        except (OSError, ValueError, TypeError, KeyError):
            continue  # a damaged pack is made again
