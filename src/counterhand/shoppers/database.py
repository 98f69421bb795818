"""The shoppers' database: SQLite in the home, or PostgreSQL. Only this file knows which."""

import sqlite3
import threading
import weakref
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy
from filelock import FileLock, Timeout
from sqlalchemy import Connection, event, func, select, text
from sqlalchemy.exc import SQLAlchemyError

from counterhand.core.errors import CounterhandError
from counterhand.settings.database_urls import (
    POSTGRES,
    create_engine,
    display_url,
    parse_url,
    safe_error_text,
)
from counterhand.settings.hosting import AlertsSettings
from counterhand.shoppers.tables import VERSION, metadata

MIGRATIONS = Path(__file__).with_name("migrations")

_WAIT_SECONDS = 20
_FILE_NAME = "alerts.db"
_FIRST_TABLES = {"shoppers", "unsubscribed", "alerts", "outbox"}


class DatabaseDownError(CounterhandError):
    """The shoppers' database cannot be reached or written. The message is for the owner."""


class BusyError(DatabaseDownError):
    """Another process kept a lock for longer than we would wait."""


def state_folder(home: Path) -> Path:
    for private in (home, home / "state"):
        private.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home / "state"


def has_database(home: Path, settings: AlertsSettings) -> bool:
    """Whether a database is configured or exists, checked without connecting, which would create it."""
    return bool(settings.database_url) or (home / "state" / _FILE_NAME).exists()


class ShopperDatabase:
    """Connects and runs any pending migrations on first use."""

    def __init__(self, home: Path, settings: AlertsSettings) -> None:
        self._home = home
        address = settings.database_url.get_secret_value()
        self.engine = _postgres(address) if address else _sqlite(home)
        weakref.finalize(self, self.engine.dispose)
        self._is_postgres = bool(address)
        self._is_migrated = False
        self._migrating = threading.Lock()
        self._thread_locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)

    @property
    def place(self) -> str:
        """Where it is, with no password."""
        return display_url(self.engine.url) if self._is_postgres else str(self.engine.url.database)

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """Open a transaction. Its writes are on disk when the block exits."""
        with self._wrapping_errors():
            if not self._is_migrated:
                self._migrate()
            with self.engine.begin() as connection:
                yield connection

    @contextmanager
    def consistent_read(self) -> Iterator[Connection]:
        """Open a transaction that sees one moment's data, and keeps no writer waiting."""
        with self._wrapping_errors():
            if not self._is_migrated:
                self._migrate()
            with self.engine.connect() as connection:
                options = (
                    {"isolation_level": "REPEATABLE READ"} if self._is_postgres else {"only_reads": True}
                )
                yield connection.execution_options(**options)

    def lock(self, connection: Connection, lock_name: str) -> None:
        """Wait for other transactions that took this lock. With SQLite, a transaction is alone already."""
        if self._is_postgres:
            _advisory_lock(connection, lock_name)

    def continue_numbering(self, connection: Connection, column: sqlalchemy.Column[int]) -> None:
        """After rows were inserted with their own numbers. SQLite goes on from the highest by itself."""
        if self._is_postgres:
            sequence = func.pg_get_serial_sequence(column.table.name, column.name)
            connection.execute(select(func.setval(sequence, func.coalesce(func.max(column), 0) + 1, False)))

    @contextmanager
    def read_only(self) -> Iterator[Connection | None]:
        """Yield a read-only connection without migrating. Yields None if the tables do not exist."""
        if not self._is_postgres and not (self._home / "state" / _FILE_NAME).exists():
            yield None
            return
        with self._reading() as connection:
            yield connection if sqlalchemy.inspect(connection).has_table("alerts") else None

    def damage(self) -> str | None:
        """Say what is wrong with the stored data, without changing it. Raises if it cannot be opened."""
        with self._reading() as connection:
            verdict = "ok" if self._is_postgres else connection.scalar(text("PRAGMA integrity_check(1)"))
            if verdict != "ok":
                return f"it is damaged ({verdict})"
            present = set(sqlalchemy.inspect(connection).get_table_names())
            if not (needed := {"alembic_version", *metadata.tables}) & present:
                # The file is made on first use, with its tables. A server's database is made empty.
                return None if self._is_postgres else "its file is empty, so any alerts are lost"
            version = _version(connection) or VERSION
            if version > VERSION:
                return "a newer Counterhand wrote it"
            # An earlier release's database gets its later tables at first use.
            if missing := sorted((needed if version == VERSION else _FIRST_TABLES) - present):
                return f"it has no table {missing[0]}"
        return None

    @contextmanager
    def _reading(self) -> Iterator[Connection]:
        engine = self.engine if self._is_postgres else _sqlite_for_reading(self._home)
        with self._wrapping_errors(), engine.connect() as connection:
            if self._is_postgres:
                connection.exec_driver_sql("SET TRANSACTION READ ONLY")
            yield connection

    @contextmanager
    def exclusive(self, lock_name: str, wait_seconds: float) -> Iterator[None]:
        """Hold a lock across all processes and replicas. It is released at once if its holder is killed."""
        busy = BusyError(f"Another message is still being sent after {wait_seconds:g} seconds.")
        # Threads wait here first. If they waited in PostgreSQL, they would leave the holder no connection.
        if not self._thread_locks[lock_name].acquire(timeout=wait_seconds):
            raise busy
        try:
            with self._locked(lock_name, wait_seconds, busy):
                yield
        finally:
            self._thread_locks[lock_name].release()

    @contextmanager
    def _locked(self, lock_name: str, wait_seconds: float, busy: BusyError) -> Iterator[None]:
        if not self._is_postgres:
            try:
                with FileLock(
                    state_folder(self._home) / f"{lock_name}.lock",
                    wait_seconds,
                    mode=0o600,
                    poll_interval=0.01,
                ):
                    yield
            except Timeout:
                raise busy from None
            return
        with self._wrapping_errors(), self.engine.begin() as connection:
            connection.execute(text(f"SET LOCAL lock_timeout = {int(wait_seconds * 1000)}"))
            try:
                _advisory_lock(connection, lock_name)
            except sqlalchemy.exc.OperationalError as error:
                if getattr(error.orig, "sqlstate", "") == "55P03":
                    raise busy from None
                raise
            yield

    def truncate_wal(self) -> None:
        """SQLite zeroes deleted rows, but its WAL keeps the old pages until it is truncated."""
        if not self._is_postgres:
            with self._wrapping_errors(), closing(self.engine.raw_connection()) as raw:
                raw.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def _migrate(self) -> None:
        with self.engine.begin() as connection, self._migrating:
            self.lock(connection, "migration")
            if (version := _version(connection)) != VERSION:
                _upgrade(connection, version)
        self._is_migrated = True

    @contextmanager
    def _wrapping_errors(self) -> Iterator[None]:
        try:
            yield
        except (SQLAlchemyError, sqlite3.Error, OSError) as error:
            raise DatabaseDownError(
                f"The alerts in {self.place} cannot be used: {safe_error_text(error, self.engine.url)}."
            ) from None


def _version(connection: Connection) -> str | None:
    has_tables = sqlalchemy.inspect(connection).has_table("alembic_version")
    return connection.scalar(text("SELECT version_num FROM alembic_version")) if has_tables else None


def _upgrade(connection: Connection, version: str | None) -> None:
    from alembic import command, config, script  # Slow to import, and needed only when migrating.

    alembic = config.Config(attributes={"connection": connection})
    alembic.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    known = [step.revision for step in script.ScriptDirectory.from_config(alembic).walk_revisions()]
    if version and version not in known:
        raise DatabaseDownError(
            "A newer Counterhand, or another program, uses the database of alerts. Upgrade this one."
        )
    command.upgrade(alembic, "head")


def _advisory_lock(connection: Connection, lock_name: str) -> None:
    connection.execute(select(func.pg_advisory_xact_lock(zlib.crc32(f"counterhand {lock_name}".encode()))))


def _postgres(address: str) -> sqlalchemy.Engine:
    url = parse_url(address) if address.lower().startswith("postgres") else None
    if not url or url.drivername != POSTGRES:
        raise CounterhandError(
            "alerts.database_url must be postgresql://…, or unset for a SQLite file in the home."
        )
    return create_engine(
        url,
        lambda: {"tcp_user_timeout": _WAIT_SECONDS * 1000},
        isolation_level="READ COMMITTED",
        pool_pre_ping=True,
        pool_timeout=_WAIT_SECONDS,
        hide_parameters=True,
    )


def _sqlite(home: Path) -> sqlalchemy.Engine:
    path = home / "state" / _FILE_NAME

    def connect() -> sqlite3.Connection:
        # Connections open one at a time, because switching to WAL does not wait for SQLite's own locks.
        with FileLock(state_folder(home) / "opening.lock", _WAIT_SECONDS, mode=0o600):
            if not path.exists():
                path.touch(mode=0o600)
            database = sqlite3.connect(path, _WAIT_SECONDS, isolation_level=None, check_same_thread=False)
            try:
                for setting in (
                    "journal_mode = WAL",
                    "synchronous = FULL",
                    "foreign_keys = ON",
                    "secure_delete = ON",
                ):
                    database.execute(f"PRAGMA {setting}")
            except sqlite3.Error:
                database.close()
                raise
        return database

    url = sqlalchemy.URL.create("sqlite", database=str(path))
    engine = sqlalchemy.create_engine(url, creator=connect, hide_parameters=True)

    @event.listens_for(engine, "begin")
    def take_the_write_lock(connection: Any) -> None:
        """Lock at the start, because a read transaction cannot wait to upgrade to the write lock."""
        only_reads = connection.get_execution_options().get("only_reads")
        connection.exec_driver_sql("BEGIN" if only_reads else "BEGIN IMMEDIATE")

    return engine


def _sqlite_for_reading(home: Path) -> sqlalchemy.Engine:
    def connect() -> sqlite3.Connection:
        # Not mode=ro, with which SQLite leaves its -wal and -shm files behind.
        database = sqlite3.connect(
            f"{(home / 'state' / _FILE_NAME).absolute().as_uri()}?mode=rw", _WAIT_SECONDS, uri=True
        )
        database.execute("PRAGMA query_only = ON")
        return database

    return sqlalchemy.create_engine(
        "sqlite://", creator=connect, poolclass=sqlalchemy.NullPool, hide_parameters=True
    )
