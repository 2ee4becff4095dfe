"""Hosted databases, as far as a local server can be set up like one, and their URLs."""

import pickle
import socket
import threading

import pymysql
import pytest

from rowkey import Allocator, InvalidValueError, SqlStore, StoreError, UnsafeStoreError
from rowkey._stores import sql
from tests.support import servers
from tests.support.processes import rowkey


def test_default_privileges_give_nobody_the_counters(database):
    db = database("postgresql")
    role = f'"anon; {db.name}"'
    db.sql(f"CREATE ROLE {role}")
    db.sql(f"ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT ALL ON TABLES TO {role}, PUBLIC")
    db.sql("CREATE TABLE control (id int)")
    Allocator(db.url).reserve("a", 1)
    db.sql(rowkey("init", "--sql", "--url", db.url, "--table", "$rowkey$'s").stdout)
    rights = db.sql(
        f"SELECT tablename, has_table_privilege('{role[1:-1]}', quote_ident(tablename), "
        "'SELECT, INSERT, UPDATE, DELETE, TRUNCATE') FROM pg_tables WHERE schemaname = 'public'"
    )
    assert dict(rights) == {"control": True, "rowkey_counters": False, "$rowkey$'s": False}


def test_the_schema_can_be_set_without_code(database, monkeypatch, tmp_path):
    db = database("postgresql")
    db.sql(f"CREATE USER app_{db.name}")
    db.sql("REVOKE CREATE ON SCHEMA public FROM PUBLIC")
    db.sql(f"CREATE SCHEMA app AUTHORIZATION app_{db.name}")
    url = db.server.url(db.name, user=f"app_{db.name}")
    with pytest.raises(StoreError, match=r"ROWKEY_SCHEMA.*denied"):
        Allocator(url).next("a")
    assert Allocator(f"{url}?schema=app").reserve("a", 1).start == 1
    monkeypatch.setenv("ROWKEY_SCHEMA", "app")
    pickled = pickle.dumps(Allocator(url))
    assert Allocator(tmp_path / "keys.db").next("a") == 1
    monkeypatch.delenv("ROWKEY_SCHEMA")
    assert pickle.loads(pickled).reserve("a", 1).start == 2


def test_setting_the_schema_later_does_not_start_the_counters_again(database, monkeypatch):
    db = database("postgresql")
    db.sql("CREATE SCHEMA app")
    Allocator(db.url).reserve("a", 5)
    monkeypatch.setenv("ROWKEY_SCHEMA", "app")
    with pytest.raises(UnsafeStoreError, match="counters are in public"):
        Allocator(db.url).next("a")
    db.sql("ALTER TABLE rowkey_counters SET SCHEMA app")
    assert Allocator(db.url).reserve("a", 1).start == 6


def test_a_server_with_neons_settings_is_accepted(server):
    server("postgresql")
    with servers.PostgreSQL("fsync=off", "neon.safekeepers=keeper:5454") as neon:
        assert Allocator(neon.url("postgres")).reserve("a", 1).start == 1


def test_settings_that_come_as_text_are_understood(database):
    db = database("mysql")
    all_text = pymysql.converters.encoders
    store = SqlStore(
        "mysql",
        lambda: pymysql.connect(
            host="127.0.0.1", port=db.server.port, user="root", database=db.name, conv=all_text
        ),
    )
    assert store.reserve("a", 1, 0) == 1


def test_a_server_that_calls_itself_tidb_is_accepted_and_vitess_is_not(server):
    server("mariadb")
    with servers.MariaDB("--version=8.0.11-TiDB-v8.5.0", "--log-bin", "--sync-binlog=0") as other:
        url = other.url(other.new_database())
        assert Allocator(url).reserve("a", 1).start == 1
        other.kill()
        other.settings = ["--version=8.0.40-Vitess", "--log-bin"]
        other.start()
        with pytest.raises(UnsafeStoreError, match="Vitess"):
            Allocator(url, allow_non_durable=True).next("a")


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("postgresql", "postgres://{user}@{at}/{db}?pgbouncer=true&connection_limit=1&schema=public"),
        ("postgresql", "postgresql+asyncpg://{user}@{at}/{db}?ssl=prefer&prepared_statement_cache_size=0"),
        ("postgresql", "postgresql://{user}@{closed},{at}/{db}?application_name=shop"),
        ("postgresql", "postgresql+psycopg://{user}@/{db}?host={closed}&host={at}"),
        ("postgresql", "jdbc:postgresql://{at}/{db}?user={user}&ApplicationName=shop"),
        ("postgresql", "postgis://{user}@{at}/{db}?sslmode=disable&supa=base-pooler.x\n"),
        ("mysql", "mysql://{user}@{at}/{db}?ssl-mode=REQUIRED"),
        ("mysql", "mysql://{user}@{at}/{db}?sslaccept=accept_invalid_certs&connect_timeout=3"),
        ("mysql", "mysql2://{user}@{at}/{db}?ssl=true&reconnect=true&charset=utf8mb4"),
        ("mysql", "jdbc:mysql://{closed},{at}/{db}?user={user}&useSSL=false&serverTimezone=UTC"),
    ],
)  # fmt: skip
def test_urls_as_providers_and_orms_print_them(database, name, shape):
    db = database(name)
    at, closed = (f"127.0.0.1:{port}" for port in (db.server.port, servers.free_port()))
    keys = Allocator(shape.format(user=db.server.user, at=at, closed=closed, db=db.name))
    assert pickle.loads(pickle.dumps(keys)).reserve("a", 1).start == 1


def test_mysql_uses_tls_where_it_is_offered_and_not_forbidden(database):
    def cipher(options):
        with Allocator(database("mysql").url + options).store.connect() as connection:
            (cursor := connection.cursor()).execute("SHOW STATUS LIKE 'Ssl_cipher'")
            return cursor.fetchone()[1]

    assert cipher("")
    assert not cipher("?ssl-mode=DISABLED")


DEMANDS = [
    "sslmode=require",
    "ssl-mode=REQUIRED",
    "sslMode=VERIFY_IDENTITY",
    "ssl=true",
    "ssl=require",
    "sslaccept=strict",
    'ssl={"rejectUnauthorized":true}',
    "tls=true",
    "useSSL=true",
    "ssl_verify_cert=true",
    "ssl=true&sslmode=disable",
]


@pytest.mark.parametrize("name", ["postgresql", "mariadb"])
def test_a_demand_for_tls_is_never_met_without_it(database, name):
    db = database(name)  # These two servers have no certificate.
    for demand in DEMANDS:
        with pytest.raises(StoreError, match="SSL"):
            Allocator(f"{db.url}?{demand}").next("a")
    assert Allocator(db.url).counters() == {}


@pytest.mark.parametrize("name", ["postgresql", "mariadb"])
def test_a_certificate_is_checked_where_the_url_asks(server, name):
    with type(server(name))() as secure:
        folder = secure.folder
        secure.call(
            servers.program("openssl"), "req", "-x509", "-newkey", "rsa:2048", "-nodes",
            "-keyout", "key.pem", "-out", "cert.pem", "-subj", "/CN=db",
            "-addext", "subjectAltName=IP:127.0.0.1",
        )  # fmt: skip
        secure.kill()
        secure.settings = {
            "postgresql": ["ssl=on", "ssl_cert_file=../cert.pem", "ssl_key_file=../key.pem"],
            "mariadb": [f"--ssl-cert={folder}/cert.pem", f"--ssl-key={folder}/key.pem"],
        }[name]  # fmt: skip
        secure.start()
        url, trusted = secure.url(secure.new_database()), f"ssl-ca={folder}/cert.pem"
        for options in ("ssl=true", f"sslaccept=strict&{trusted}", f"ssl-mode=VERIFY_CA&{trusted}"):
            assert Allocator(f"{url}?{options}").reserve("a", 1)
        for refused in (
            f"{url}?sslaccept=strict",
            f"{url.replace('127.0.0.1', 'localhost')}?ssl-mode=VERIFY_IDENTITY&{trusted}",
        ):
            with pytest.raises(StoreError, match="certificate"):
                Allocator(refused).next("a")


@pytest.mark.parametrize(
    ("options", "sends_login"),
    [("Encrypt=no", True), ("Encrypt=yes&TrustServerCertificate=yes", False)],
)
def test_pymssql_sends_no_login_without_the_tls_that_was_demanded(
    options, sends_login, monkeypatch
):
    """The listener answers TDS's first message with "no encryption here"."""
    monkeypatch.setattr(sql, "_NO_RETRY_AFTER", 0)
    no_encryption = bytes(
        [4, 1, 0, 26, 0, 0, 1, 0, 0, 0, 11, 0, 6, 1, 0, 17, 0, 1, 255, 15, *[0] * 5, 2]
    )
    received = []

    def answer():
        with listener, listener.accept()[0] as client:
            client.recv(4096)
            client.sendall(no_encryption)
            received.append(client.recv(4096))

    listener = socket.create_server(("127.0.0.1", 0))
    url = f"mssql+pyodbc://u:p@127.0.0.1:{listener.getsockname()[1]}/db?driver=ODBC+Driver+18"
    (thread := threading.Thread(target=answer, daemon=True)).start()
    with pytest.raises(StoreError):
        Allocator(f"{url}&{options}").next("a")
    thread.join()
    assert bool(received[0]) is sends_login


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("postgresql://localhost/db?sslmod=require", "'sslmod'"),
        ("mysql://localhost/db?require_tls=1", "'require_tls'"),
        ("mssql://localhost/db?encrypted=yes", "'encrypted'"),
        ("mysql://localhost/db?ssl=maybe", "must be one of"),
        ("mysql://localhost/db?read_timeout=soon", "whole number"),
        ("mysql://localhost/db?ssl_ca=missing.pem", "cannot be read"),
        ("postgresql://localhost/db?sslmode=require&sslmode=disable", "twice"),
        ("mssql://localhost/db?Encrypt=yes", "Encrypt=strict"),
    ],
)
def test_an_option_that_cannot_be_honoured_is_refused_when_the_store_is_built(url, cause):
    with pytest.raises(InvalidValueError, match=cause):
        Allocator(url)
