"""One connection to Postgres, and one transaction on it."""

import re
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from datetime import timedelta
from typing import Self
from urllib.parse import urlencode

import polars as pl
import pyarrow as pa
from adbc_driver_postgresql import dbapi  # type: ignore[import-untyped]

from abtransforms.engines.session import Session
from abtransforms.errors import InputError
from abtransforms.quoting import identifier, literal

# With a stray @ or /, libpq takes part of a password for a host or a port, and quotes it.
URL = re.compile(r"\w+://(?:[^@/]*@)?[^@?]*(?:\?([^@]*))?")
# libpq would wait for hours on a server that has gone without a word.
PATIENCE = {"connect_timeout": 15, "keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3}
# The meaning of the generated SQL and of its results depends on these.
FIXED = {"standard_conforming_strings": "on", "client_encoding": "UTF8", "TimeZone": "UTC"}
# A failure to connect has no SQLSTATE.
BAD_LOGIN = re.compile(
    r"authentication failed|no password|pg_hba|does not exist|permission denied|invalid |URI"
)
LONGEST_TIMEOUT = timedelta(days=24)


class PostgresSession(Session):
    failures = (dbapi.Error, pa.ArrowException, OSError)

    def check_url(self) -> None:
        if not URL.fullmatch(self.address.url):
            raise InputError(
                f"{self.address.key}: expected postgresql://user:password@host:port/database, "
                "with each @ in the user or password written as %40, and each / as %2F"
            )

    @contextmanager
    def connected(self) -> Iterator[None]:
        """What is not committed by the end is rolled back."""
        defaults = urlencode(PATIENCE | {"fallback_application_name": "abtransforms"})
        url = self.address.url
        options = URL.findall(url)[0]
        # Of two values for an option, libpq takes the later.
        url = f"{url.removesuffix(options).removesuffix('?')}?{defaults}&{options}".removesuffix("&")
        connection = dbapi.connect(url, autocommit=True)
        self.cursor = connection.cursor()
        try:
            self.execute("begin")
            settings = self.settings | FIXED
            if self.timeout:
                settings["statement_timeout"] = f"{min(self.timeout, LONGEST_TIMEOUT).total_seconds()}s"
            # Set for the transaction alone, they cannot reach the next user of a pooled connection.
            for name, value in settings.items():
                self.execute(f"set local {identifier(name)} to {literal(value)}")
            yield
        finally:
            for resource in (self.cursor, connection):
                with suppress(*self.failures):
                    resource.close()

    def execute(self, statement: str) -> None:
        self.cursor.adbc_statement.set_sql_query(statement)
        self.cursor.adbc_statement.execute_update()

    def query(self, select: str) -> pl.DataFrame:
        return pl.DataFrame(self.arrow(select))

    def arrow(self, select: str) -> pa.Table:
        self.cursor.execute(select)
        return self.cursor.fetch_arrow_table()

    def freeze(self) -> None:
        """Make the transaction read-only, and blind to all that is committed after its first query."""
        self.execute("set transaction isolation level repeatable read, read only")

    def at_once(self, selects: Sequence[str]) -> pa.Table:
        """The rows of all these selects, each run on a connection of its own in this one's snapshot."""
        with ExitStack() as stack:
            sessions = [self, *(stack.enter_context(self._twin()) for _ in selects[1:])]
            pool = stack.enter_context(ThreadPoolExecutor(len(sessions)))
            running = {
                pool.submit(one.arrow, select): one for one, select in zip(sessions, selects, strict=True)
            }
            try:
                pending = set(running)
                while pending:  # in short waits, since an interrupt does not end a long one
                    done, pending = wait(pending, 0.2, FIRST_EXCEPTION)
                    for future in done:
                        future.result()
            finally:  # after a failure or an interrupt, the server must not go on
                for future, session in running.items():
                    if not future.done():
                        with suppress(*self.failures):
                            session.cursor.adbc_cancel()
            return pa.concat_tables(future.result() for future in running)

    @contextmanager
    def _twin(self) -> Iterator[Self]:
        snapshot = self.query("select pg_export_snapshot()").item()
        # Queued behind someone who waits for this session's locks, a twin would wait for ever.
        twin = replace(self, settings={"lock_timeout": "1min"} | self.settings)
        with twin.connected():
            twin.freeze()
            twin.execute(f"set transaction snapshot {literal(snapshot)}")
            yield twin

    def diagnose(self, error: Exception) -> tuple[str, str]:
        text = re.split(r"\n(?:LINE \d+:|CONTEXT:)|\s*Query was:|\. SQLSTATE:", str(error))[0]
        words = re.split(r"(?:ERROR|Failed to connect): +", text, maxsplit=1)[-1].strip()
        state = getattr(error, "sqlstate", None) or ""
        if "Failed to connect" in text:
            return "28000" if BAD_LOGIN.search(words) else "08001", f"could not connect to Postgres: {words}"
        if "statement timeout" in words:
            words += ". Raise `engine.timeout`, or the role's statement_timeout."
        return state, words
