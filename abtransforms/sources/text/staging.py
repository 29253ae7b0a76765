"""Any text file as a local, uncompressed file in UTF-8."""

import gzip
import io
import json
import os
import shutil
import zlib
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

from abtransforms.errors import InputError
from abtransforms.sources.listing import File


def scratch_file(folder: Path) -> IO[str]:
    return NamedTemporaryFile("w", encoding="utf-8", newline="", dir=folder, delete=False)


def staged(file: File, encoding: str | None, folder: Path) -> str:
    """The file's own path if it is plain already, and otherwise that of a copy in `folder`."""
    is_zipped = file.name.lower().endswith(".gz")
    with file.open() as raw:
        try:
            content = gzip.GzipFile(fileobj=raw) if is_zipped else raw
            encoding = encoding or json.detect_encoding(content.read(4))  # UTF-8, or what a BOM says
            if encoding == "utf-8" and not is_zipped and os.path.isabs(file.location):  # noqa: PTH117
                return file.location
            content.seek(0)
            with scratch_file(folder) as copy:
                shutil.copyfileobj(io.TextIOWrapper(content, encoding, newline=""), copy)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"this is not a whole gzip file: {error}") from None
        except UnicodeError:
            raise wrong_encoding(encoding or "utf-8") from None
    return copy.name


def wrong_encoding(encoding: str) -> InputError:
    return InputError(
        f"this is not text in {encoding}. Save it as UTF-8, or set the source's `encoding`: "
        "Excel writes cp1252 in Western Europe and the Americas."
    )
