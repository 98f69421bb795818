"""PostgreSQL, MySQL and MariaDB, read in one read-only, repeatable-read transaction."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

import sqlalchemy
from sqlalchemy.exc import ArgumentError, SQLAlchemyError

from counterhand.core.errors import CounterhandError
from counterhand.core.text import clean_line, shorten
from counterhand.databases.cells import as_cell
from counterhand.databases.connection import QueryError, Rows

_POSTGRES, _MYSQL = "postgresql+psycopg", "mysql+pymysql"
_DRIVERS = {"postgresql": _POSTGRES, "postgres": _POSTGRES, "mysql": _MYSQL, "mariadb": _MYSQL}
_EXTRAS = {_POSTGRES: "postgres", _MYSQL: "mysql"}
_OPENING = {
    _POSTGRES: ["SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY", "SET LOCAL DateStyle = ISO"],
    _MYSQL: [
        "SET SESSION time_zone = '+00:00'",
        # For the session, because in MySQL a statement such as DROP ends the transaction first.
        "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY",
        "START TRANSACTION WITH CONSISTENT SNAPSHOT",
    ],
}
_MYSQL_TIMESTAMP = 7
_CONNECT_TIMEOUT_SECONDS = 15

BAD_ADDRESS = (
    "The database's address cannot be read, and is not shown because it may hold a password. Write it as "
    "postgresql://USER:PASSWORD@HOST:PORT/DATABASE or mysql://…, with an @ in the password as %40."
)


class ServerConnection:
    def __init__(self, url: sqlalchemy.URL, connection: sqlalchemy.Connection) -> None:
        self.name = _shown(url)
        self.data_as_of = datetime.now(UTC).replace(microsecond=0)
        self._url = url
        self._connection = connection
        self._result: sqlalchemy.CursorResult[Any] | None = None

    def tables(self) -> list[str]:
        with _failing_safely(self._url):
            inspector = sqlalchemy.inspect(self._connection)
            return sorted(inspector.get_table_names() + inspector.get_view_names())

    def columns(self, table: str) -> list[str]:
        # This view lists only the columns that the user has been granted.
        schema = "= DATABASE()" if self._url.drivername == _MYSQL else "= ANY(current_schemas(false))"
        query = (
            "SELECT column_name FROM information_schema.columns "
            f"WHERE table_name = :table AND table_schema {schema}"
        )
        with _failing_safely(self._url):
            return list(self._connection.scalars(sqlalchemy.text(query), {"table": table}))

    def quote(self, name: str) -> str:
        return self._connection.dialect.identifier_preparer.quote_identifier(name)

    def run(self, query: str) -> tuple[list[str], Rows]:
        with _failing_safely(self._url):
            # no_parameters keeps a % in the owner's query as it is.
            options = {"stream_results": True, "no_parameters": True}
            self._result = self._connection.exec_driver_sql(query, execution_options=options)
            return list(self._result.keys()), self._rows(self._result)

    def drop_result(self) -> None:
        if self._result:
            self._result.close()

    def _rows(self, result: sqlalchemy.CursorResult[Any]) -> Rows:
        with _failing_safely(self._url):
            for rows in result.partitions(2000):
                for row in rows:
                    yield [as_cell(value) for value in row]


@contextmanager
def open_server(address: str) -> Iterator[ServerConnection]:
    url = _parsed(address)
    try:
        engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool, connect_args=_options(url))
    except ImportError:
        raise CounterhandError(
            f"Reading {_shown(url)} needs a driver. In Counterhand's folder, run: "
            f'pip install ".[{_EXTRAS[url.drivername]}]"'
        ) from None
    except (SQLAlchemyError, ValueError):
        raise CounterhandError(BAD_ADDRESS) from None
    try:
        with _failing_safely(url):
            connection = engine.connect()
            if url.drivername == _POSTGRES:
                _take_times_as_text(connection)
            for statement in _OPENING[url.drivername]:
                connection.exec_driver_sql(statement)
    except QueryError as error:
        raise CounterhandError(f"Cannot connect to {_shown(url)}: {error}.") from None
    opened = ServerConnection(url, connection)
    try:
        yield opened
    finally:
        opened.drop_result()
        connection.close()


def _parsed(address: str) -> sqlalchemy.URL:
    try:
        url = sqlalchemy.make_url(address)
    except (ArgumentError, ValueError):
        raise CounterhandError(BAD_ADDRESS) from None
    # After a stray @, or with & for ?, the password would be shown as part of the host or the database.
    if re.search("[@=]", f"{url.host}{url.database}") or "=" in (url.username or ""):
        raise CounterhandError(BAD_ADDRESS)
    driver = _DRIVERS.get(url.drivername.partition("+")[0].lower())
    if not driver:
        raise CounterhandError(
            f"{url.drivername}:// is not a source. Give a file, a folder, postgresql://… or mysql://…"
        )
    if not url.database:
        raise CounterhandError(
            f"The address names no database. End it with one, as in {url.drivername}://HOST/shop"
        )
    if driver == _MYSQL and not url.password and (password := os.environ.get("MYSQL_PWD")):
        url = url.set(password=password)
    return url.set(drivername=driver)


def _options(url: sqlalchemy.URL) -> dict[str, object]:
    options: dict[str, object] = (
        {} if "connect_timeout" in url.query else {"connect_timeout": _CONNECT_TIMEOUT_SECONDS}
    )
    if url.drivername == _MYSQL:
        from pymysql.converters import conversions

        # A TIMESTAMP comes in the session's zone, so unlike a DATETIME it is not in the mapping's.
        options["conv"] = conversions | {_MYSQL_TIMESTAMP: lambda text: f"{text}Z"}
    return options


def _take_times_as_text(connection: sqlalchemy.Connection) -> None:
    """One time that Python cannot hold, such as `infinity`, would otherwise fail its whole query."""
    from psycopg.types.string import TextLoader

    for name in ("date", "timestamp", "timestamptz"):
        connection.connection.adapters.register_loader(name, TextLoader)


def _shown(url: sqlalchemy.URL) -> str:
    port = f":{url.port}" if url.port else ""
    return f"{url.get_backend_name()}://{url.host or ''}{port}/{url.database}"


@contextmanager
def _failing_safely(url: sqlalchemy.URL) -> Iterator[None]:
    """A driver can fail in any way, and can quote what it was given."""
    try:
        yield
    except Exception as error:
        cause = getattr(error, "orig", None) or error
        words = str(cause.args[-1] if cause.args else cause)
        for password in (url.password, *(url.query.get(name) for name in ("password", "passwd"))):
            words = words.replace(str(password), "***") if password else words
        # PostgreSQL repeats the query's line with a caret below it, which makes no sense on one line.
        lines = [line for line in words.splitlines() if not line.startswith("LINE ") and line.strip() != "^"]
        raise QueryError(shorten(clean_line(" ".join(lines)), 400).rstrip(".")) from None
