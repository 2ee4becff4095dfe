"""The audit on production: it reads little, changes nothing, and says what it could not see."""

import json
import os
import shutil
import sys
import time
from datetime import UTC, datetime, timedelta

import pytest

import rowkey
from tests.support import processes
from tests.support.failovers import Standby
from tests.support.servers import free_port

ALL = ["postgresql", "mariadb", "mysql", "sqlite"]
TWO_TABLES = """CREATE TABLE a (id smallint PRIMARY KEY); INSERT INTO a VALUES (30000);
    CREATE TABLE b (id smallint PRIMARY KEY, a smallint, FOREIGN KEY (a) REFERENCES a (id));
    CREATE INDEX by_a ON b (a)"""


def command(url, *options, **more):
    return processes.rowkey("audit", "--url", url, *options, check=False, **more)


@pytest.mark.parametrize("name", ALL)
def test_freshly_migrated_schemas_have_no_finding(database, name, tmp_path):
    db = database(name)
    shutil.copytree(processes.ROOT / "examples/django_shop", tmp_path, dirs_exist_ok=True)
    code = f"""
        import django, django.conf
        from django.core.management import call_command
        from shop import settings
        settings.DATABASES["default"] = {db.django_settings()!r}
        settings.INSTALLED_APPS += [
            f"django.contrib.{{app}}" for app in ("sites", "flatpages", "redirects")
        ]
        django.conf.settings.configure(**{{k: v for k, v in vars(settings).items() if k.isupper()}})
        django.setup()
        call_command("migrate", skip_checks=True)
        from shop.models import Customer, Order
        Order.objects.create(customer=Customer.objects.create())
    """
    processes.script(code, cwd=tmp_path)
    done = command(db.url)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "No findings."), done.stdout


def test_the_fastapi_shop_has_no_finding(tmp_path):
    shutil.copytree(processes.ROOT / "examples/fastapi_shop", tmp_path, dirs_exist_ok=True)
    processes.run(sys.executable, "-m", "alembic", "upgrade", "head", cwd=tmp_path)
    assert rowkey.audit(tmp_path / "shop.db") == []


@pytest.mark.parametrize("name", ALL[:3])
def test_a_role_is_told_what_it_cannot_read_and_needs_only_to_read(audited, name):
    db = audited(name, TWO_TABLES)
    user, is_postgresql = f"reader_{db.db.name}", name == "postgresql"
    role = user if is_postgresql else f"{user}@'127.0.0.1'"
    db.run(f"CREATE USER {role}; GRANT SELECT ON b TO {role}")
    url = db.db.server.url(db.db.name, user=user)
    [finding] = rowkey.audit(url)
    assert finding[:3] == ("unseen", "warning", "a" if is_postgresql else db.db.name)
    db.run(finding.fix)
    assert rowkey.audit(url) == rowkey.audit(db.url) != []


def test_a_sequence_row_security_and_a_lock_are_each_named(audited):
    db = audited(
        "postgresql",
        """CREATE TABLE counted (id serial PRIMARY KEY);
        CREATE TABLE fenced (id int PRIMARY KEY);
        CREATE TABLE locked (id serial PRIMARY KEY);
        ALTER TABLE fenced ENABLE ROW LEVEL SECURITY""",
    )
    user = f"reader_{db.db.name}"
    db.run(f"CREATE USER {user}; GRANT SELECT ON counted, fenced, locked, locked_id_seq TO {user}")
    with db.db.connect() as other, other.transaction():
        other.execute("LOCK TABLE locked")
        started = time.monotonic()
        findings = rowkey.audit(db.db.server.url(db.db.name, user=user))
        assert time.monotonic() - started < 30
    assert {each.check for each in findings} == {"unseen"}
    causes = {each.table: each.message for each in findings}
    assert "permission denied" in causes["counted"]
    assert "row-level security" in causes["fenced"] and "lock timeout" in causes["locked"]


def test_it_reads_no_large_table_whole_and_says_what_is_an_estimate(audited):
    db = audited(
        "postgresql",
        """CREATE TABLE parents (id bigserial PRIMARY KEY);
        CREATE TABLE big (day int, id int, parent_id int, uuid text, PRIMARY KEY (day, id))
            WITH (autovacuum_enabled = false);
        INSERT INTO big SELECT 1, n + 2000000000 FROM generate_series(1, 100000) n""",
    )
    assert db.found() == {("unseen", "big", "id")}
    db.run("ANALYZE big")
    [finding] = rowkey.audit(db.url)
    assert finding.check == "narrow-key" and "is at an estimated 2,000," in finding.message
    read = "SELECT seq_tup_read + idx_tup_read FROM pg_stat_user_tables JOIN pg_stat_user_indexes "
    [(rows,)] = db.sql(f"{read} USING (relid, relname) WHERE relname = 'big'")
    assert 0 < rows < 30_000


def test_it_works_on_a_replica(audited):
    db = audited("postgresql", f"{TWO_TABLES}; CREATE TABLE c (id serial PRIMARY KEY)")
    with Standby(db.db.server.url("postgres")) as replica:
        assert db.found(replica.url(db.db.name)) == {("narrow-key", "a", "id")}


@pytest.mark.parametrize("name", ALL)
def test_odd_names_stay_names_and_no_row_is_shown(audited, name):
    odd = "a'\"`%s;\\ \x1b[2J\n-- é"
    mark = "`" if name.startswith("m") else '"'
    quoted = mark + odd.replace(mark, 2 * mark) + mark
    db = audited(
        name,
        f"""CREATE TABLE p ({quoted} bigint PRIMARY KEY, note text);
        INSERT INTO p VALUES ({2**53}, 'private');
        CREATE TABLE {quoted} ({quoted} bigint, FOREIGN KEY ({quoted}) REFERENCES p ({quoted}))""",
    )
    assert {("no-key", odd, None), ("javascript-limit", "p", odd)} <= db.found()
    shown = command(db.url, env={"PYTHONIOENCODING": "ascii"}).stdout
    assert "no-key" in shown and "private" not in shown and "\x1b" not in shown
    db.assert_each_fix_clears_its_finding("p")


def test_a_server_url_with_no_database_covers_them_all(server, audited):
    db = audited("mysql", "CREATE TABLE t (n int)")
    assert ("no-key", f"{db.db.name}.t", None) in db.found(db.db.server.url(""))


def test_sqlite_is_not_written_to_or_made(audited, tmp_path):
    db = audited("sqlite", "CREATE VIRTUAL TABLE words USING fts5(word); CREATE TABLE t (n)")
    before = os.stat(db.db.name).st_mtime_ns, sorted(tmp_path.iterdir())
    assert db.found() == {("no-key", "t", None)}
    with pytest.raises(rowkey.StoreError, match="unable to open"):
        rowkey.audit(tmp_path / "missing.db")
    assert (os.stat(db.db.name).st_mtime_ns, sorted(tmp_path.iterdir())) == before


def test_the_command_prints_bars_or_json_and_its_exit_says_which(audited, tmp_path):
    db = audited("postgresql", TWO_TABLES)
    done = command(db.url)
    assert done.returncode == 1
    assert done.stdout.splitlines()[1].split() == [
        "a.id",
        "#" * 18 + "..",
        "91.6%",
        "30,000",
        "smallint",
    ]
    report = json.loads(command(db.url, "--json").stdout)
    assert list(report["findings"][0]) == ["check", "severity", "table", "column", "message", "fix"]
    assert [(key["table"], key["limit"]) for key in report["keys"]] == [("a", 32767), ("b", 32767)]
    (tmp_path / "junk").write_text("not a database, and long enough to have a header" * 9)
    for url in (
        f"postgresql://u:hunter2@127.0.0.1:{free_port()}/db",
        tmp_path / "junk",
        "mssql://h",
    ):
        done = command(url)
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
        assert "hunter2" not in done.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_earlier_report_gives_the_date_on_which_a_key_runs_out(audited, tmp_path, encoding):
    db = audited("postgresql", f"{TWO_TABLES}; INSERT INTO b VALUES (2767, NULL)")
    report, now = json.loads(command(db.url, "--json").stdout), datetime.now(UTC)
    for key in report["keys"]:
        key["seen_at"] = (now - timedelta(days=10)).isoformat()
    (file := tmp_path / "earlier.json").write_text(json.dumps(report), encoding)
    db.run("INSERT INTO b VALUES (4767, NULL)")
    keys = json.loads(command(db.url, "--json", "--since", file).stdout)["keys"]
    expected = [(now + timedelta(days=140, minutes=m)).date().isoformat() for m in (0, 30)]
    assert keys[0]["runs_out"] is None and keys[1]["runs_out"] in expected
    [_, soon] = rowkey.audit(db.url, since=file)
    assert soon[:3] == ("narrow-key", "warning", "b") and keys[1]["runs_out"] in soon.message
    for text, cause in {
        "[]": "is not what",
        file.read_text(encoding).replace('"id"', '"x"'): "another database",
    }.items():
        file.write_text(text)
        with pytest.raises(rowkey.InvalidValueError, match=cause):
            rowkey.audit(db.url, since=file)
