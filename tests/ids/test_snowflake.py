import copy
import pickle
import time
from datetime import UTC, datetime, timedelta

import pytest
from tsidpy import TSID

import rowkey
from rowkey import (
    Allocator,
    InvalidValueError,
    MemoryStore,
    NotShareableError,
    Snowflake,
    SnowflakeLayout,
)
from rowkey.testing import frozen
from tests.support.processes import both_forks, in_child, needs_fork, script
from tests.support.stores import Watched
from tests.support.vectors import at_ms, published


def test_published_vectors():
    vectors = published("snowflake")
    for case in vectors["discord"]:
        expected = (
            at_ms(case["unix_ms"]),
            case["worker"] << 5 | case["process"],
            case["increment"],
        )
        assert SnowflakeLayout.named("discord").decode(int(case["id"])) == expected
    for case in vectors["twitter"]:
        when = SnowflakeLayout.named("twitter").decode(int(case["id"])).time
        assert when.replace(microsecond=0) == datetime.fromisoformat(case["created_at"])
    for case in vectors["sonyflake"]:
        for layout, field in [("sonyflake", "v1_unix_ms"), ("sonyflake-v2", "v2_unix_ms")]:
            expected = (at_ms(case[field]), case["machine"], case["sequence"])
            assert SnowflakeLayout.named(layout).decode(int(case["id"])) == expected


def test_tsidpy_reads_ours_and_we_read_its(keys):
    for ours in Snowflake(keys).many(200):
        assert TSID.from_string(Snowflake.to_tsid(ours)).number == ours
        assert at_ms(TSID(ours).timestamp) == SnowflakeLayout().decode(ours).time
        theirs = TSID.create()
        assert Snowflake.from_tsid(theirs.to_string()) == theirs.number


def test_epoch_and_widths_can_be_chosen(keys):
    with frozen() as clock:
        epoch = clock.now - timedelta(milliseconds=5)
        flakes = Snowflake(worker=3, epoch=epoch, worker_bits=2, sequence_bits=4)
        assert flakes.many(2) == [0b101_11_0000, 0b101_11_0001]
        assert flakes.decode(0b101_11_0001) == (clock.now, 3, 1)
        for options in ({"epoch": clock.now + timedelta(1)}, {"time_bits": 20}):
            with pytest.raises(rowkey.ClockError, match="outside the"):
                Snowflake(keys, **options).new()
    assert keys.counters() == {}


def test_instances_and_copies_stamp_one_millisecond_with_different_workers(keys):
    with frozen():
        flakes = Snowflake(keys)
        ids = flakes.many(5)
        for twin in (Snowflake(keys), copy.copy(flakes), pickle.loads(pickle.dumps(flakes))):
            ids += twin.many(5)
    assert len(set(ids)) == 20


@needs_fork
def test_short_lived_processes_do_not_use_up_the_worker_numbers(tmp_path):
    code = """
        import os, sys, rowkey
        flakes = rowkey.Snowflake(rowkey.Allocator(sys.argv[1]), worker_bits=5)
        flakes.new()
        for _ in range(100):
            if os.fork() == 0:
                os.write(1, b"%d\\n" % flakes.new())
                os._exit(0)
            os.wait()
    """
    assert len(set(script(code, tmp_path / "keys.db").split())) == 100


def test_more_users_than_numbers_wait_their_turn_or_are_told():
    keys = Allocator(MemoryStore())
    ids = [Snowflake(keys, worker_bits=1).new() for _ in range(5)]
    assert len(set(ids)) == 5
    for name in keys.counters():
        keys.reserve(name, 60_000)
    with pytest.raises(rowkey.ExhaustedError, match="all 2 Snowflake worker numbers are leased"):
        Snowflake(keys, worker_bits=1).new()


def test_a_store_slower_than_the_first_span_still_serves():
    assert Snowflake(Allocator(Watched(delay=0.3))).new() > 0


def test_steady_use_keeps_one_number_with_ever_longer_spans():
    store = Watched()
    with frozen() as clock:
        flakes, workers = Snowflake(Allocator(store)), set()
        for _ in range(300):
            workers.add(flakes.decode(flakes.new()).worker)
            clock.step(timedelta(milliseconds=100))
    assert (len(workers), store.sizes[:7]) == (1, [250, 500, 1000, 2000, 4000, 8000, 8000])


@pytest.mark.parametrize("name", ["postgresql", "mariadb"])
def test_a_clock_far_ahead_of_the_stores_is_refused_and_spoils_nothing(database, name):
    with Allocator(database(name).url) as keys:
        flakes = Snowflake(keys)
        with (
            frozen(datetime.now(UTC) + timedelta(hours=1)),
            pytest.raises(rowkey.ClockError, match="ahead"),
        ):
            flakes.new()
        assert keys.counters() == {}
        assert abs(flakes.decode(flakes.new()).time.timestamp() - time.time()) < 5


@both_forks
def test_a_fixed_worker_raises_in_a_child(fork):
    flakes = Snowflake(worker=5)
    first = flakes.new()
    assert isinstance(in_child(fork, flakes.new), NotShareableError)
    assert flakes.decode(in_child(fork, lambda: Snowflake(worker=6).new())).worker == 6
    assert flakes.new() > first


def test_a_fixed_worker_cannot_be_cloned_and_counts_with_its_namesakes():
    for clone in (copy.copy, copy.deepcopy, pickle.dumps):
        with pytest.raises(NotShareableError):
            clone(Snowflake(worker=1))
    with frozen():
        assert Snowflake(worker=1).new() + 1 == Snowflake(worker=1).new()


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"worker": 1024},
        {"worker": True},
        {"keys": "keys.db"},
        {"worker": 1, "time_bits": 42},
        {"worker": 1, "epoch": datetime(2020, 1, 1)},
        {"keys": Allocator(MemoryStore()), "worker": 1},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(InvalidValueError):
        Snowflake(**options)
