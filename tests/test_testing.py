import time
from datetime import UTC, datetime, timedelta

import freezegun
import pytest
import time_machine

import rowkey
from rowkey import Allocator, MemoryStore, Snowflake, Ulid, UnifiedId
from rowkey.testing import frozen
from tests.support.processes import in_child, needs_fork, script

FUTURE = datetime(2060, 1, 1, tzinfo=UTC)


def some_ids():
    flakes = Snowflake(Allocator(MemoryStore()))
    return [
        str(id) for id in (UnifiedId.new(), rowkey.comb(), rowkey.uuid7(), Ulid.new(), flakes.new())
    ]


def test_a_seed_gives_the_same_ids_in_every_run_and_build():
    with frozen(seed=7):
        assert some_ids() == [
            "F59QDSH9EDD1O",
            "68a06513-270e-469e-8317-1ff429a8e914",
            "01941f29-7c00-7691-be10-e811892f902b",
            "01JGFJJZ00ET8VW4CRBNESVJFR",
            "662082630451220480",
        ]


def test_a_seeded_run_does_not_depend_on_real_time():
    def draw(pause):
        with frozen(seed=7):
            first = some_ids()
            time.sleep(pause)
            return first + UnifiedId.many(100) + some_ids()

    assert draw(0) == draw(1.02)


def test_without_a_seed_ids_stay_random():
    with frozen():
        first = UnifiedId.new()
    with frozen():
        assert UnifiedId.new() != first


def test_blocks_nest_and_leave_nothing_behind_even_after_an_error(keys):
    flakes = Snowflake(keys)
    before, key = (Ulid.new(), flakes.new()), keys.next("orders")
    with pytest.raises(ZeroDivisionError), frozen(FUTURE, seed=1) as clock:
        outer = Ulid.new()
        with frozen():
            assert Ulid.new().time.year == 2025
        assert outer < Ulid.new()
        clock.step(timedelta(days=1))
        assert flakes.decode(flakes.new()).time == clock.now
        raise ZeroDivisionError
    after = (Ulid.new(), flakes.new())
    assert before[0] < after[0]
    assert before[1] < after[1]
    assert max(after[0].time, flakes.decode(after[1]).time) <= datetime.now(UTC)
    assert keys.next("orders") == key + 1


@needs_fork
def test_a_child_does_not_repeat_the_seeded_stream():
    with frozen(seed=1):
        assert in_child("os", UnifiedId.new) != UnifiedId.new()


@pytest.mark.parametrize("travel", [freezegun.freeze_time, time_machine.travel])
def test_other_time_libraries_move_neither_build_but_frozen_can_follow_them(travel, keys):
    before, key = Ulid.new(), keys.next("orders")
    with travel(FUTURE):
        with frozen(datetime.now(UTC)):
            assert Ulid.new().time.year == 2060
        during, other = Ulid.new(), keys.next("orders")
    assert before < during < (after := Ulid.new())
    assert after.time <= datetime.now(UTC)
    assert (other, keys.next("orders")) == (key + 1, key + 2)


@pytest.mark.parametrize("travel", ["freezegun.freeze_time", "time_machine.travel"])
def test_that_holds_when_rowkey_is_first_used_on_the_trip(travel):
    code = f"""
        import datetime, freezegun, time_machine, rowkey
        with {travel}(datetime.datetime(2060, 1, 1, tzinfo=datetime.UTC)):
            during = rowkey.Ulid.new()
        print(during.time <= rowkey.Ulid.new().time <= datetime.datetime.now(datetime.UTC))
    """
    assert script(code) == "True"
