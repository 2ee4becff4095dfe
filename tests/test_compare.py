import json
import signal
import subprocess
import sys
import threading

import pytest

from rowkey._compare import keys
from rowkey._keys.kinds import KINDS
from tests.support.processes import failure, needs_fork, rowkey
from tests.support.servers import free_port, wait_until


def tables(db):
    if not db.server:
        return db.sql("SELECT name FROM sqlite_master")
    schema = "'public'" if db.server.scheme == "postgresql" else "DATABASE()"
    return db.sql(f"SELECT table_name FROM information_schema.tables WHERE table_schema = {schema}")


def unprivileged(db):
    if not db.server:
        return db.url
    user = f"plain_{db.name}"
    if db.server.scheme == "postgresql":
        db.sql(f"CREATE USER {user}; GRANT CREATE ON SCHEMA public TO {user}")
    else:
        db.sql(f"CREATE USER {user}@'127.0.0.1'")
        db.sql(f"GRANT ALL ON {db.name}.* TO {user}@'127.0.0.1'")
    return db.server.url(db.name, user=user)


@pytest.mark.parametrize("name", ["sqlite", "postgresql", "mariadb", "mysql"])
def test_a_plain_user_gets_every_kind_and_nothing_is_left(database, name):
    db = database(name)
    done = rowkey("compare", "--url", unprivileged(db), "--rows", 3000, "--json")
    report = json.loads(done.stdout)
    results = {result["kind"]: result for result in report["results"]}
    as_text = {f"{kind}-text" for kind in ("unified", "uuid7", "ulid", "typeid")}
    assert set(results) == {*KINDS, *as_text, "allocated", "uuid4", "identity"}
    assert results["typeid-text"]["index_bytes"] > results["typeid"]["index_bytes"]
    assert all(result["rows_per_second"] > 0 for result in results.values())
    assert results["uuid4"]["index_bytes"] > results["allocated"]["index_bytes"]
    assert name == "sqlite" or 10 < results["uuid7"]["log_bytes_per_row"] < 1000
    notes = " ".join(report["notes"])
    assert "fits in memory" in notes
    assert ("Left out" in notes) == (name != "postgresql")
    assert done.stderr.startswith("Writing 3,000 rows")
    assert tables(db) == []


def test_without_a_url_it_ignores_the_environment_and_can_draw(tmp_path):
    environment = {"ROWKEY_URL": str(tmp_path / "production.db")}
    done = rowkey("compare", "--rows", 500, "--chart", tmp_path / "chart.svg", env=environment)
    assert done.stdout.split()[:4] == ["Kind", "Rows", "a", "second"]
    assert [path.name for path in tmp_path.iterdir()] == ["chart.svg"]
    assert "sqlserver-comb" in (tmp_path / "chart.svg").read_text()


def test_keys_follow_a_simulated_clock():
    ids = [key for batch in keys.commits("comb", 24_000) for key, _ in batch]
    assert len({id.hex[:4] for id in ids}) in (2, 3)


@pytest.mark.parametrize("name", ["postgresql", "mariadb"])
def test_other_traffic_is_reported(database, name):
    db, done = database(name), threading.Event()
    db.sql("CREATE TABLE other (n int)")

    def write():
        with db.connect() as connection:
            while not done.is_set():
                connection.cursor().execute("INSERT INTO other VALUES (1)")

    (writer := threading.Thread(target=write)).start()
    try:
        shown = rowkey("compare", "--url", db.url, "--rows", 30_000, "--kind", "comb").stdout
    finally:
        done.set()
        writer.join()
    assert "Other traffic is in the log figure of comb" in shown


@needs_fork
@pytest.mark.parametrize("name", ["sqlite", "postgresql", "mariadb"])
def test_ctrl_c_removes_the_scratch_table(database, name):
    db = database(name)
    command = [sys.executable, "-m", "rowkey", "compare", "--url", db.url, "--rows", "5000000"]
    # A shell that starts the tests in the background makes them ignore the signal.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(command) as process:
        signal.signal(signal.SIGINT, before)
        [(table,)] = wait_until(lambda: tables(db))
        wait_until(lambda: db.sql(f"SELECT 1 FROM {table} LIMIT 1"))
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
    assert tables(db) == []


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--rows", 0], "--rows"),
        (["--kind", "uuid9"], "unknown kind"),
        (["--chart", "chart.txt"], "--chart"),
        (["--url", "mysql://u:hunter2@127.0.0.1:{port}/db"], "connect"),
    ],
)
def test_errors_come_before_any_work(options, cause):
    line = failure("compare", *(str(option).format(port=free_port()) for option in options))
    assert cause in line
    assert "hunter2" not in line
