"""Files on S3-compatible storage, which DuckDB reads through s3fs and so without an extension."""

import glob
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

import duckdb
from fsspec import AbstractFileSystem
from fsspec.spec import AbstractBufferedFile
from pydantic import SecretStr
from s3fs import S3FileSystem

from abtransforms.config.source import Storage
from abtransforms.errors import InputError
from abtransforms.sources.listing import File, is_data


def s3_files(path: str, storage: Storage, connection: duckdb.DuckDBPyConnection) -> list[File]:
    """The objects that a name, a glob or a prefix stands for, in the order of their names."""
    pattern = path.removeprefix("s3://").rstrip("/")
    if not pattern or glob.has_magic(pattern.partition("/")[0]):
        raise InputError(f"{path}: name one bucket, as in s3://bucket/events/*.parquet")
    objects = Objects(storage)
    files = objects.match(pattern)
    if not files:
        raise InputError(f"no file matches {path}")
    connection.register_filesystem(objects)
    return files


class Objects(AbstractFileSystem):  # type: ignore[misc]
    """One source's objects as they were listed, under a protocol of its own, since keys differ by source."""

    cachable = False

    def __init__(self, storage: Storage) -> None:
        super().__init__()
        self.protocol = f"s3-{uuid.uuid4().hex}"
        self._timeout, self._failure = storage.timeout, ""
        self._listed: dict[str, dict[str, Any]] = {}
        self._patterns: dict[str, str] = {}
        self._s3 = S3FileSystem(
            endpoint_url=_reveal(storage.endpoint),
            key=_reveal(storage.access_key),
            secret=_reveal(storage.secret_key),
            token=_reveal(storage.session_token),
            client_kwargs={"region_name": storage.region},
            config_kwargs={
                "connect_timeout": storage.timeout,
                "read_timeout": storage.timeout,
                "retries": {"total_max_attempts": 1},
            },
            skip_instance_cache=True,
        )
        self._s3.retries = 3

    def match(self, pattern: str) -> list[File]:
        with self._reaching():
            find = self._s3.glob if glob.has_magic(pattern) else self._s3.find
            found = find(pattern, detail=True)
        files = []
        for key, info in sorted(found.items()):
            if info["type"] == "file" and is_data(key, pattern):
                signature = f"{info['size']}-{info.get('ETag')}-{info['LastModified'].isoformat()}"
                file = File(f"s3://{key}", f"{self.protocol}://{key}", signature, info["size"], self.open)
                self._listed[file.location], self._patterns[file.pattern] = info, file.location
                files.append(file)
        return files

    def glob(self, path: str, **_: Any) -> list[str]:
        return [self._patterns[path]]

    def info(self, path: str, **_: Any) -> dict[str, Any]:
        if path not in self._listed:
            raise FileNotFoundError(path)
        return self._listed[path]

    def modified(self, path: str) -> datetime:
        modified: datetime = self.info(path)["LastModified"]
        return modified

    def _open(self, path: str, *_: Any, **__: Any) -> "Object":
        return Object(self, path, block_size=1 << 20, size=self.info(path)["size"])

    def fetch(self, path: str, start: int, end: int) -> bytes:
        with self._reaching():
            content: bytes = self._s3.cat_file(path.partition("://")[2], start=start, end=end)
        return content

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        """Failures in our own words, as the library's may quote a key. The first is final."""
        if not self._failure:
            try:
                yield
                return
            except Exception as error:
                self._failure = self._explain(error)
        raise InputError(self._failure) from None

    def _explain(self, error: Exception) -> str:
        kind = type(error).__name__
        if isinstance(error, PermissionError) or "Credentials" in kind:
            return "S3 refused access. Check the keys in `storage`, and their right to list and read."
        if isinstance(error, FileNotFoundError):
            return "S3 has no such bucket or object"
        if "Timeout" in kind:
            return f"S3 did not answer in {self._timeout:g} s. Check the network, or raise `storage.timeout`."
        return f"the connection to S3 failed ({kind}). Check the network and `storage.endpoint`."


class Object(AbstractBufferedFile):  # type: ignore[misc]
    def _fetch_range(self, start: int, end: int) -> bytes:
        content: bytes = self.fs.fetch(self.path, start, min(end, self.size)) if start < self.size else b""
        return content


def _reveal(secret: SecretStr | None) -> str | None:
    return secret.get_secret_value() if secret else None
