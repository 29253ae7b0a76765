"""The tests' own connections to the servers, which load tables and read what was published."""

from contextlib import contextmanager

import polars as pl


class Postgres:
    SLOW = "(select pg_sleep(5)) is not null"  # a condition

    def __init__(self, url):
        from adbc_driver_postgresql import dbapi

        self.url = url
        self.reader_url = f"postgresql://reader:open-sesame@{url.partition('@')[2]}"
        self.connection = dbapi.connect(url, autocommit=True)

    def execute(self, *statements):
        with self.connection.cursor() as cursor:
            for statement in statements:
                cursor.adbc_statement.set_sql_query(statement)
                cursor.adbc_statement.execute_update()

    def read(self, select):
        with self.connection.cursor() as cursor:
            cursor.execute(select)
            return pl.DataFrame(cursor.fetch_arrow_table())

    def load(self, name, files):
        """Make a table of the Parquet files that match a pattern."""
        rows = pl.read_parquet(files).to_arrow(compat_level=pl.CompatLevel.oldest())
        with self.connection.cursor() as cursor:
            cursor.adbc_ingest(name, rows, mode="replace")
        self.execute(f"grant select on {name} to public", f"vacuum analyze {name}")

    def close(self):
        self.connection.close()


class Spark:
    SLOW = "java_method('java.lang.Thread', 'sleep', 200L) is not null"

    def __init__(self, url):
        self.url = self.reader_url = url

    @contextmanager
    def session(self):
        """A new one each time, since a session remembers the tables that it has read."""
        from pyspark.sql.connect.session import SparkSession

        session = SparkSession(self.url)
        try:
            yield session
        finally:
            session.stop()

    def execute(self, *statements):
        with self.session() as session:
            for statement in statements:
                session.sql(statement)

    def read(self, select):
        with self.session() as session:
            return pl.DataFrame(session.sql(select).toArrow())

    def load(self, name, files):
        self.execute(
            f"drop table if exists {name}", f"create table {name} using parquet options (path '{files}')"
        )

    def close(self):
        """No session outlives a call."""
