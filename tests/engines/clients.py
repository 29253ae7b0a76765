"""The tests' own connections to the servers, which load tables and read what was published."""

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
        from pyspark.sql.connect.session import SparkSession

        self.url = self.reader_url = url
        self.session = SparkSession(url)
        self.session.conf.set("spark.sql.session.timeZone", "UTC")

    def execute(self, *statements):
        for statement in statements:
            self.session.sql(statement)

    def read(self, select):
        return pl.DataFrame(self.session.sql(select).toArrow())

    def load(self, name, files):
        self.execute(
            f"drop table if exists {name}", f"create table {name} using parquet options (path '{files}')"
        )

    def close(self):
        self.session.stop()
