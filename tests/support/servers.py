"""Throwaway database servers on loopback, for the tests and the benchmark."""

import contextlib
import glob
import itertools
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

AS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
UNPRIVILEGED = "nobody" if AS_ROOT else None


class NotInstalled(Exception):
    pass


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def program(name, *folders):
    found = shutil.which(name, path=os.pathsep.join([*folders, os.environ["PATH"], "/usr/sbin"]))
    if found is None or os.name != "posix":
        raise NotInstalled(f"{name} is not installed")
    return found


def wait_until(condition, seconds=30):
    """Poll until the condition gives something true without raising."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with contextlib.suppress(Exception):
            if result := condition():
                return result
        time.sleep(0.02)
    result = condition()
    assert result, f"still not so after {seconds} s"
    return result


class Server:
    def __init__(self, *settings):
        self.settings = settings
        self.port = free_port()
        self._databases = itertools.count()

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="rowkey-"))
        try:
            if UNPRIVILEGED:
                shutil.chown(self.folder, UNPRIVILEGED)
            self.install()
            self.start()
        except BaseException:
            shutil.rmtree(self.folder, ignore_errors=True)
            raise
        return self

    def __exit__(self, *exception):
        self.kill()
        shutil.rmtree(self.folder, ignore_errors=True)

    def call(self, *command, input=None):
        done = subprocess.run(
            command, user=UNPRIVILEGED, cwd=self.folder, capture_output=True, input=input
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def spawn(self, *command):
        with open(self.folder / "output", "ab") as log:
            self.process = subprocess.Popen(
                command, user=UNPRIVILEGED, cwd=self.folder, stdout=log, stderr=log
            )
        wait_until(lambda: self.sql("SELECT 1"), 60)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def signal(self, number):
        self.process.send_signal(number)

    def sql(self, statement, database=None):
        with contextlib.closing(self.connect(database)) as connection:
            cursor = connection.cursor()
            cursor.execute(statement)
            return list(cursor.fetchall()) if cursor.description else []

    def new_database(self):
        name = f"test{next(self._databases)}"
        self.sql(f"CREATE DATABASE {name}")
        return name

    def url(self, database, port=None, user=None):
        return f"{self.scheme}://{user or self.user}@127.0.0.1:{port or self.port}/{database}"


class PostgreSQL(Server):
    scheme, user = "postgresql", "postgres"

    @staticmethod
    def tool(name):
        return program(name, *sorted(glob.glob("/usr/lib/postgresql/*/bin"), reverse=True))

    def install(self):
        self.call(self.tool("initdb"), "-N", "-D", "data", "-U", self.user, "-A", "trust",
                  "-E", "UTF8", "--locale=C")  # fmt: skip

    def start(self):
        settings = [f"port={self.port}", "listen_addresses=127.0.0.1", "unix_socket_directories="]
        options = " ".join(f"-c {setting}" for setting in [*settings, *self.settings])
        self.call(self.tool("pg_ctl"), "-D", "data", "-l", "log", "-w", "-o", options, "start")

    def kill(self):
        """With no checkpoint, so that the next start goes through crash recovery."""
        if (self.folder / "data/postmaster.pid").exists():
            self.call(self.tool("pg_ctl"), "-D", "data", "-m", "immediate", "-w", "stop")

    def signal(self, number):
        leader = (self.folder / "data/postmaster.pid").read_text().split()[0]
        children = subprocess.run(["pgrep", "-P", leader], capture_output=True, text=True).stdout
        for process in [leader, *children.split()]:
            with contextlib.suppress(ProcessLookupError):
                os.kill(int(process), number)

    def connect(self, database=None):
        import psycopg  # Here, so that a wheel's own tests need no driver.

        return psycopg.connect(self.url(database or "postgres"), autocommit=True)

    def dump(self, database):
        return self.call(self.tool("pg_dump"), "--clean", "--if-exists", self.url(database))

    def restore(self, database, dump):
        """All at once, so that it may run under writers."""
        self.call(
            self.tool("psql"), "-1", "-vON_ERROR_STOP=1", "-f-", self.url(database), input=dump
        )


class PgBouncer(Server):
    """In transaction mode."""

    scheme, user = PostgreSQL.scheme, PostgreSQL.user
    connect = PostgreSQL.connect

    def __init__(self, upstream):
        super().__init__()
        self.upstream = upstream

    def install(self):
        self.pgbouncer = program("pgbouncer")
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={self.upstream.port} user={self.user}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\n"
            "unix_socket_dir =\nauth_type = any\npool_mode = transaction\n"
            "default_pool_size = 3\nserver_login_retry = 0.1\nserver_idle_timeout = 2\n"
        )

    def start(self):
        self.spawn(self.pgbouncer, "pgbouncer.ini")

    def new_database(self):
        return self.upstream.new_database()


class MariaDB(Server):
    scheme, user = "mariadb", "root"

    def install(self):
        self.daemon = program("mariadbd")
        self.call(program("mariadb-install-db"), *self._files(), "--skip-test-db",
                  "--auth-root-authentication-method=normal")  # fmt: skip

    def _files(self):
        return ["--no-defaults", f"--datadir={self.folder}/data", f"--tmpdir={self.folder}"]

    def start(self):
        self.spawn(self.daemon, *self._files(), f"--port={self.port}", "--bind-address=127.0.0.1",
                   f"--socket={self.folder}/socket", "--character-set-server=utf8mb4",
                   *self.settings)  # fmt: skip

    def connect(self, database=None, **options):
        import pymysql  # As psycopg, above.

        address = {"host": "127.0.0.1", "port": self.port, "user": self.user}
        return pymysql.connect(database=database, autocommit=True, **address, **options)

    def _client(self, name, *arguments, input=None):
        address = ["-h127.0.0.1", f"-P{self.port}", f"-u{self.user}"]
        return self.call(program(name), "--no-defaults", *address, *arguments, input=input)

    def dump(self, database):
        return self._client("mariadb-dump", "--skip-lock-tables", "--hex-blob", database)

    def load(self, database, dump):
        self.sql(f"DROP DATABASE IF EXISTS {database}")
        self.sql(f"CREATE DATABASE {database}")
        self._client("mariadb", database, input=dump)

    def restore(self, database, dump):
        """All at once, so that it may run under writers."""
        self.load("restoring", dump)
        self.sql(
            f"RENAME TABLE {database}.rowkey_counters TO restoring.replaced, "
            f"restoring.rowkey_counters TO {database}.rowkey_counters"
        )


class MySQL(MariaDB):
    """Set ROWKEY_TEST_MYSQLD where `mysqld` is MariaDB's, or is not on the PATH."""

    scheme = "mysql"

    def install(self):
        self.daemon = os.environ.get("ROWKEY_TEST_MYSQLD") or program("mysqld")
        if b"MariaDB" in subprocess.check_output([self.daemon, "--version"]):
            raise NotInstalled("MySQL is not installed: set ROWKEY_TEST_MYSQLD to its mysqld")
        self.settings = ("--mysqlx=OFF", "--performance-schema=OFF", *self.settings)
        self.call(self.daemon, *self._files(), "--initialize-insecure")


@contextlib.contextmanager
def galera():
    """Two MariaDB nodes in one cluster."""
    provider = Path("/usr/lib/galera/libgalera_smm.so")
    if not provider.exists():
        pytest.skip("Galera is not installed")

    def node(number, port, peer):
        return MariaDB(
            "--wsrep-on", f"--wsrep-provider={provider}", "--binlog-format=ROW",
            f"--server-id={number}", f"--wsrep-cluster-address=gcomm://{peer}",
            f"--wsrep-node-address=127.0.0.1:{port}",
            f"--wsrep-sst-receive-address=127.0.0.1:{free_port()}",
            f"--wsrep-provider-options=gmcast.listen_addr=tcp://127.0.0.1:{port};"
            f"ist.recv_addr=127.0.0.1:{free_port()};gcache.size=8M",
        )  # fmt: skip

    port = free_port()
    with node(1, port, "") as first, node(2, free_port(), f"127.0.0.1:{port}") as second:
        wait_until(lambda: second.sql("SHOW STATUS LIKE 'wsrep_ready'")[0][1] == "ON")
        yield first, second


@contextlib.contextmanager
def paused(server):
    server.signal(signal.SIGSTOP)
    try:
        yield
    finally:
        server.signal(signal.SIGCONT)


BY_NAME = {"postgresql": PostgreSQL, "pgbouncer": PgBouncer, "mariadb": MariaDB, "mysql": MySQL}
