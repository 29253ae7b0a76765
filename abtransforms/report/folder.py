"""Names the site's files, and swaps them into a folder that may also hold the user's own."""

import hashlib
import re
from pathlib import Path
from uuid import uuid4

from abtransforms.errors import InputError

INDEX = "index.html"
PAGES = "experiments"


def page_path(experiment: str) -> str:
    """A path that is safe in a link and on any disk. The hash keeps apart names that reduce to one slug."""
    slug = "-".join(re.findall(r"[a-z0-9]+", experiment.lower()))[:40] or "experiment"
    return f"{PAGES}/{slug}-{hashlib.sha256(experiment.encode()).hexdigest()[:10]}.html"


def replace_site(out: Path, files: dict[str, str]) -> None:
    """Write `files`, given by their relative paths, then remove the pages of an earlier site."""
    try:
        for path in map(out.joinpath, files):
            if path.exists() and not _is_ours(path):
                raise InputError(f"{path} is not part of a report, and would be lost. Choose another folder.")
        for name, text in files.items():
            _write(out / name, text)
        for path in out.glob(f"{PAGES}/*.html"):
            if path.relative_to(out).as_posix() not in files and _is_ours(path):
                path.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"The report cannot be written to {out}: {error.strerror}.") from None


def _stamp(path: Path) -> bytes:
    """A file's first line. It holds the file's name, so that a copy saved under another is the user's."""
    comment = "<!-- {} -->\n" if path.suffix == ".html" else "/* {} */\n"
    return comment.format(f"{path.name}, written by abtransforms report").encode(errors="replace")


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_stamp(path))) == _stamp(path)


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid4().hex}")  # so that no reader, and no later run, meets half a file
    try:
        draft.write_bytes(_stamp(path) + text.encode())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
