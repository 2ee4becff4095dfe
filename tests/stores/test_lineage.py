"""Failovers and restores on real servers."""

import logging
import threading
import time
from datetime import timedelta
from itertools import pairwise

import pytest

from rowkey import Allocator, Snowflake, StoreError
from rowkey._stores import jumps
from tests.support import servers
from tests.support.databases import Database
from tests.support.failovers import pair_of
from tests.support.processes import in_threads
from tests.support.proxy import Proxy
from tests.support.servers import wait_until
from tests.support.stores import take

MILLION = 1_000_000
INT32_MAX = 2**31 - 1
each_server = pytest.mark.parametrize("name", ["postgresql", "mariadb", "mysql"])
two_servers = pytest.mark.parametrize("name", ["postgresql", "mariadb"])


def restored(db, lose=lambda: None):
    """Dump the database, run `lose`, and restore the dump. Returns what `lose` did."""
    dump = db.server.dump(db.name)
    lost = lose()
    db.server.restore(db.name, dump)
    return lost


def jump_records(caplog, counter):
    return [each for each in caplog.messages if f"{counter!r}" in each and "jumped" in each]


@each_server
def test_a_promoted_replica_repeats_nothing_for_old_or_new_processes(server, name, caplog):
    with pair_of(server(name)) as pair, Proxy(pair.primary.port) as address:
        url = pair.primary.url(pair.database.name, address.port)
        old = Allocator(url)
        drawn = take(old.sequence("orders"), 100)
        pair.start_lagging()
        drawn += take(old.sequence("orders"), 40_000)
        late = old.reserve("made in the lost time", 40_000)
        address.upstream_port = pair.fail_over().port
        assert Allocator(url).counters()["orders"] < 40_000  # It did lose them.
        new = in_threads(lambda: Allocator(url).reserve("orders", 10))
        assert min(each.start for each in new) > max(drawn) + 900_000
        assert max(each.stop for each in new) - min(each.start for each in new) == 80
        drawn += [key for each in new for key in each] + take(old.sequence("orders"), 40_000)
        assert len(set(drawn)) == len(drawn)
        assert Allocator(url).next("made in the lost time") > late.stop
        assert len(jump_records(caplog, "orders")) == 1
        assert len(jump_records(caplog, "made in the lost time")) == 1
        old.close()


@each_server
def test_one_dump_restored_twice_under_a_busy_connection(database, name):
    db = database(name)
    with Allocator(db.url) as keys:
        blocks = [keys.reserve("a", 1000) for _ in range(10)]
        dump = db.server.dump(db.name)
        for _ in range(2):
            blocks += [keys.reserve("a", 4000) for _ in range(10)]
            time.sleep(0.4)  # That was ten times the rate that the dump has seen.
            db.server.restore(db.name, dump)
            blocks += [keys.reserve("a", 10), Allocator(db.url).reserve("a", 10)]
    assert all(first.stop <= second.start for first, second in pairwise(blocks))


@each_server
def test_a_reservation_that_meets_a_restore_is_not_used(database, name):
    """The restore comes between the look at the lineage and the reservation."""
    db = database(name)
    keys = Allocator(db.url)
    keys.reserve("a", 1)
    dump = db.server.dump(db.name)
    lost = Allocator(db.url).reserve("a", 500)
    late = Allocator(db.url)
    table, move = late.store._table, late.store._table.move_and_survey

    def restore_first(*arguments):
        del table.move_and_survey
        db.server.restore(db.name, dump)
        return move(*arguments)

    table.move_and_survey = restore_first
    assert late.reserve("a", 5).start > lost.stop + MILLION // 2


@two_servers
def test_the_jump_covers_ten_times_the_peak_rate(database, name):
    db = database(name)
    keys = Allocator(db.url)
    for count in [1] * 6 + [5 * MILLION]:  # On a connection that is kept.
        keys.reserve("busy", count)
    time.sleep(1.1)
    for counter in ("busy", "quiet"):
        keys.reserve(counter, 1)
    restored(db, lambda: time.sleep(1))
    assert 50 * MILLION < keys.reserve("busy", 1).start < 2000 * MILLION
    assert MILLION < keys.reserve("quiet", 1).start < 6 * MILLION


@two_servers
def test_a_jump_respects_each_counters_range_whoever_triggers_it(database, name, caplog):
    db = database(name)
    keys = Allocator(db.url)
    keys.sequence("narrow", bits=32).reserve(100 * MILLION)
    keys.sequence("nearly full", bits=32, start=INT32_MAX - 10_000).reserve(1)
    keys.sequence("near 2**53", start=2**53 - 10_000).reserve(1)
    keys.sequence("past 2**53", start=2**60).reserve(1)
    Allocator(db.url).reserve("narrow", 1)  # This user does not know its width.
    db.sql(f"INSERT INTO rowkey_counters VALUES ('of another program', {INT32_MAX - 10_000})")
    before = keys.counters()
    restored(db)
    Allocator(db.url).reserve("any", 1)
    leaps = {name: top - before[name] for name, top in keys.counters().items() if name in before}
    assert 20 * MILLION < leaps["narrow"] <= (INT32_MAX - before["narrow"]) / 100
    assert 90 < leaps["nearly full"] <= 100
    assert 90 < leaps["of another program"] <= 100
    assert 1000 < leaps["near 2**53"] < 10_000
    assert leaps["past 2**53"] >= MILLION
    errors = [each.args[0] for each in caplog.records if each.levelno == logging.ERROR]
    assert sorted(errors) == ["narrow", "near 2**53", "nearly full", "of another program"]
    new = keys.sequence("new", bits=32, start=INT32_MAX - 10_000).reserve(1).start
    assert 90 < new - (INT32_MAX - 10_000) <= 100


@two_servers
def test_a_counter_made_in_the_lost_time_jumps_from_its_start(database, name):
    db = database(name)
    Allocator(db.url).initialize()

    def draw():
        return Allocator(db.url).sequence("a", start=10**12).reserve(1000)

    lost = restored(db, draw)
    assert draw().start > lost.stop


@each_server
def test_a_dump_that_is_restored_at_once_in_the_plain_way(database, name):
    db = database(name)
    time.sleep(1 - time.time() % 1)  # So that all of this could fit in one second.
    keys = Allocator(db.url)
    keys.reserve("a", 1)
    dump, lost = db.server.dump(db.name), keys.reserve("a", 40_000)
    (db.server.restore if name == "postgresql" else db.server.load)(db.name, dump)
    assert Allocator(db.url).reserve("a", 1).start > lost.stop


@two_servers
def test_a_give_back_hides_no_change(database, name):
    db = database(name)
    keys = Allocator(db.url)
    keys.next("a")
    lost = restored(db, lambda: Allocator(db.url).reserve("a", 100))
    keys.close()
    assert db.sql("SELECT next_max FROM rowkey_counters WHERE name = 'a'") == [(1,)]
    assert Allocator(db.url).reserve("a", 1).start > lost.stop


@each_server
def test_a_table_of_an_earlier_release_a_restart_and_a_crash_make_no_jump(database, name):
    db = database(name)
    column = "text" if name == "postgresql" else "VARBINARY(255)"
    db.sql(f"CREATE TABLE rowkey_counters (name {column} PRIMARY KEY, next_max BIGINT NOT NULL)")
    db.sql("INSERT INTO rowkey_counters VALUES ('a', 500)")
    keys = Allocator(db.url)
    assert keys.reserve("a", 1).start == 501
    db.sql("VACUUM FULL" if name == "postgresql" else "ANALYZE TABLE rowkey_counters")
    time.sleep(1)
    db.server.kill()
    db.server.start()
    assert [Allocator(db.url).reserve(counter, 1).start for counter in "ab"] == [502, 1]
    assert keys.counters() == {"a": 502, "b": 1}


@each_server
def test_busy_clients_of_one_counter_need_no_retry(database, name, caplog):
    url = database(name).url
    Allocator(url).reserve("a", 1)

    def draw():
        with Allocator(url) as keys:
            return [keys.reserve("a", count).start for count in range(1, 60)]

    assert len({key for keys in in_threads(draw) for key in keys}) == 8 * 59
    assert not caplog.records


@each_server
def test_racing_first_uses_of_a_counter_need_no_retry(database, name, caplog):
    url, together = database(name).url, threading.Barrier(8)
    Allocator(url).reserve("a", 1)

    def draw():
        with Allocator(url) as keys:
            for number in range(60):
                together.wait(60)
                for _ in range(3):
                    keys.reserve(f"new{number}", 3)

    in_threads(draw)
    assert set(Allocator(url).counters().values()) == {1, 8 * 3 * 3}
    assert not caplog.records


def test_a_role_that_cannot_read_some_marks_works_beside_one_that_can(database):
    db = database("postgresql")
    Allocator(db.url).initialize()
    db.sql(f"CREATE USER hosted_{db.name}")
    db.sql(f"GRANT SELECT, INSERT, UPDATE ON rowkey_counters TO hosted_{db.name}")
    db.sql("REVOKE ALL ON FUNCTION pg_control_system, pg_walfile_name FROM PUBLIC")
    hosted, owner = Allocator(db.server.url(db.name, user=f"hosted_{db.name}")), Allocator(db.url)
    assert [each.reserve("a", 1).start for each in (hosted, owner) * 2] == [1, 2, 3, 4]
    restored(db)
    assert hosted.reserve("a", 1).start > MILLION


def test_galera_nodes_share_one_lineage(server):
    server("mariadb")
    with servers.galera() as nodes:
        name = nodes[0].new_database()
        urls = [node.url(name) for node in nodes]
        Allocator(urls[0]).initialize()
        wait_until(lambda: nodes[1].sql("SELECT * FROM rowkey_counters", name))
        assert [Allocator(url).reserve("a", 1).start for url in urls * 3] == [1, 2, 3, 4, 5, 6]


def test_a_replica_that_runs_the_statements_again_has_the_same_counters(server):
    with pair_of(server("mariadb")) as pair:
        pair.primary.sql("SET GLOBAL binlog_format = STATEMENT")
        pair.start_lagging()
        pair.link.stalled = False
        keys, query = Allocator(pair.database.url), "SELECT * FROM rowkey_counters"
        assert [keys.reserve("a", 5).start for _ in range(3)] == [1, 6, 11]
        wait_until(lambda: pair.replica.sql(query, pair.database.name) == pair.database.sql(query))


def test_no_lease_starts_before_every_lost_one_has_ended(server):
    db = Database(server("postgresql"))
    Allocator(db.url).initialize()

    def flakes(**options):
        return Snowflake(Allocator(db.url), worker_bits=0, **options)

    def lose():
        old = flakes()
        old.new()
        time.sleep(0.6)
        old.new()  # A quiet process's long lease.
        return Allocator(db.url).counters()

    [(counter, lost_end)] = restored(db, lose).items()
    assert lost_end > 1000 * time.time() + 5000
    with pytest.raises(StoreError, match=r"another 7\d s.*failover.*max_drift"):
        flakes().new()
    assert Allocator(db.url).counters()[counter] < 1000 * time.time() + 2000  # No jump.
    patient = flakes(max_drift=timedelta(seconds=0.1))
    assert lost_end < 1000 * patient.decode(patient.new()).time.timestamp() <= 1000 * time.time()


def test_a_peak_fades_by_half_a_day_and_a_jump_always_grows_with_the_time():
    score = jumps.peak_score(4000, 1_800_000_000)
    assert jumps.peak_rate(score, 1_800_000_000) == pytest.approx(4000, rel=0.01)
    assert jumps.peak_rate(score, 1_800_000_000 + 2 * 86_400) == pytest.approx(1000, rel=0.01)
    leaps = [jumps.needed(0, seconds)[1] for seconds in (0, 1, 60, 86_400, 86_460)]
    assert leaps == sorted(set(leaps))
    assert leaps[0] == MILLION
