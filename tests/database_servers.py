"""Real PostgreSQL, MariaDB and Redis servers, on loopback and in folders of their own."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from urllib.parse import quote

import sqlalchemy

from tests.programs import program

PASSWORD = "canary:p@ss/word"


class Server:
    def __init__(self, scheme, driver, port, administrator, first_database):
        self.scheme = scheme
        self._address = f"{driver}://{administrator}@127.0.0.1:{port}"
        self._port = port
        self._first_database = first_database
        self._numbers = count(1)

    @contextmanager
    def connected(self, database=None):
        engine = sqlalchemy.create_engine(
            f"{self._address}/{database or self._first_database}",
            isolation_level="AUTOCOMMIT",
            poolclass=sqlalchemy.NullPool,
        )
        with engine.connect() as connection:
            yield connection.execution_options(no_parameters=True)

    def run(self, script, database=None):
        """Statements end with a semicolon at the end of a line."""
        with self.connected(database) as connection:
            for statement in filter(str.strip, (script + "\n").split(";\n")):
                connection.exec_driver_sql(statement)

    def new_database(self, script=""):
        name = f"shop{next(self._numbers)}"
        self.run(f"CREATE DATABASE {name}")
        self.run(script, name)
        return name

    @contextmanager
    def closed(self, database):
        """PostgreSQL drops this database's connections, and takes no new ones."""
        self.run(f"ALTER DATABASE {database} ALLOW_CONNECTIONS false")
        self.run(f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '{database}'")
        yield
        self.run(f"ALTER DATABASE {database} ALLOW_CONNECTIONS true")

    def url(self, database, user="owner", password=PASSWORD):
        return f"{self.scheme}://{user}:{quote(password, safe='')}@127.0.0.1:{self._port}/{database}"


@contextmanager
def postgres():
    initdb = program("initdb", *sorted(Path("/usr/lib/postgresql").glob("*/bin")))
    with _private_folder() as (folder, as_user):
        data, port = folder / "data", free_port()
        _set_up([initdb, "-D", data, "-U", "admin", "-E", "UTF8", "--locale=C", "--no-sync"], as_user)
        (data / "pg_hba.conf").write_text(
            "host all admin 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n"
        )
        # In a zone far from UTC, so that a time read in the server's zone shows.
        options = ["-h", "127.0.0.1", "-p", port, "-k", "", "-F", "-c", "timezone=Asia/Tokyo"]
        server = Server("postgresql", "postgresql+psycopg", port, "admin", "postgres")
        with _running(
            [initdb.with_name("postgres"), "-D", data, *options], folder, as_user, server, signal.SIGINT
        ):
            server.run(f"CREATE ROLE owner LOGIN SUPERUSER PASSWORD '{PASSWORD}'")
            yield server


@contextmanager
def mariadb():
    daemon, installer = program("mariadbd", "/usr/sbin"), program("mariadb-install-db")
    with _private_folder() as (folder, as_user):
        port = free_port()
        shared = ["--no-defaults", f"--datadir={folder / 'data'}", "--innodb-log-file-size=8M"]
        # At its start a server removes the temporary tables that it finds, even another server's.
        shared.append(f"--tmpdir={folder}")
        _set_up([installer, *shared, "--auth-root-authentication-method=normal", "--skip-test-db"], as_user)
        options = ["--bind-address=127.0.0.1", f"--port={port}", f"--socket={folder / 'socket'}"]
        options += ["--default-time-zone=+09:00", "--character-set-server=utf8mb4", "--skip-name-resolve"]
        server = Server("mysql", "mysql+pymysql", port, "root", "mysql")
        with _running([daemon, *shared, *options], folder, as_user, server, signal.SIGTERM):
            server.run(f"GRANT ALL ON *.* TO owner@'127.0.0.1' IDENTIFIED BY '{PASSWORD}'")
            yield server


@contextmanager
def redis():
    port = free_port()
    command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert any("Ready to accept" in line for line in process.stdout)
            yield f"redis://127.0.0.1:{port}/0", process
        finally:
            process.kill()


@contextmanager
def _private_folder():
    """Neither server runs as root, and pytest's own folders are closed to other users."""
    with tempfile.TemporaryDirectory() as folder:
        as_user = {"cwd": folder}
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            shutil.chown(folder, "nobody")
            as_user["user"] = "nobody"
        yield Path(folder), as_user


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _set_up(command, as_user):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=180, **as_user)
    assert done.returncode == 0, done.stdout + done.stderr


@contextmanager
def _running(command, folder, as_user, server, stop_signal):
    log = folder / "log"
    with (
        log.open("w") as output,
        subprocess.Popen(list(map(str, command)), stdout=output, stderr=output, **as_user) as process,
    ):
        try:
            deadline = time.monotonic() + 90
            while not _answers(server):
                assert process.poll() is None, log.read_text()
                assert time.monotonic() < deadline, log.read_text()
                time.sleep(0.1)
            yield
        finally:
            process.send_signal(stop_signal)


def _answers(server):
    try:
        server.run("SELECT 1")
    except sqlalchemy.exc.OperationalError:
        return False
    return True
