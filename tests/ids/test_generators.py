"""The contract of every generator."""

import uuid
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

import pytest

import rowkey
from rowkey import Comb, Snowflake, TypeId, Ulid, UnifiedId
from rowkey._keys.kinds import kind_of
from rowkey.testing import frozen
from tests.support.processes import both_forks, in_child, in_threads
from tests.support.vectors import at_ms, recorded

SQL_SERVER_ORDER = recorded("sqlguid_order")["compare_order_of_rfc_bytes"]
ORDERED = ["uuid7", "sqlserver-comb", "ulid", "typeid", "snowflake"]
HOUR = timedelta(hours=1)


class UserId(TypeId, prefix="user"):
    pass


class Generator(NamedTuple):
    kind: object
    new: Callable
    many: Callable
    time: Callable | None = None
    order: Callable = lambda id: id

    def packed(self, count):
        """Through the path that columns and the command line take."""
        source, ids = kind_of(self.kind).source, []
        for rows, fill in source.batches(count):
            fill(out := bytearray(rows * source.type.width))
            if source.type.width == 8:
                stored = memoryview(out).cast("q")
            else:
                stored = [
                    uuid.UUID(bytes=bytes(out[at : at + 16])) for at in range(0, len(out), 16)
                ]
            ids += map(source.type.from_stored, stored)
        return ids

    def mixed(self, rounds):
        return [id for _ in range(rounds) for id in (self.new(), *self.many(7), *self.packed(5))]

    def rises(self, ids):
        return all(a < b for a, b in pairwise(map(self.order, ids)))


@pytest.fixture
def generator(request, keys):
    flakes = Snowflake(keys)
    return {
        "unified": Generator("unified", UnifiedId.new, UnifiedId.many),
        "comb": Generator("comb", rowkey.comb, Comb().many),
        "uuid7": Generator("uuid7", rowkey.uuid7, rowkey.uuid7_many, rowkey.uuid7_time),
        "sqlserver-comb": Generator(
            "sqlserver-comb",
            rowkey.sqlserver_comb,
            lambda count: [rowkey.sqlserver_comb() for _ in range(count)],
            lambda id: at_ms(id.node),
            lambda id: bytes(map(id.bytes.__getitem__, SQL_SERVER_ORDER)),
        ),
        "ulid": Generator("ulid", Ulid.new, Ulid.many, lambda id: id.time),
        "typeid": Generator(UserId, UserId.new, UserId.many, lambda id: id.time),
        "snowflake": Generator(flakes, flakes.new, flakes.many, lambda id: flakes.decode(id).time),
    }[request.param]


every = pytest.mark.parametrize("generator", ["unified", "comb", *ORDERED], indirect=True)
ordered = pytest.mark.parametrize("generator", ORDERED, indirect=True)


@every
def test_ids_have_exactly_the_kinds_type_and_survive_each_form(generator):
    kind = kind_of(generator.kind).type
    for id in generator.mixed(3):
        assert type(id) is kind.cls
        assert kind.parse(str(id)) == kind.parse(kind.to_stored(id)) == id
        assert kind.from_stored(kind.to_stored(id)) == id


@every
def test_threads_never_share_an_id(generator):
    per_thread = in_threads(lambda: generator.mixed(100))
    assert len({id for ids in per_thread for id in ids}) == 8 * 100 * 13
    assert generator.time is None or all(map(generator.rises, per_thread))


@every
@both_forks
def test_forked_processes_never_share_an_id(generator, fork):
    ids = generator.mixed(3)
    for _ in range(3):
        ids += in_child(fork, lambda: generator.mixed(20)) + generator.mixed(20)
    assert len(set(ids)) == len(ids)


@pytest.mark.parametrize("generator", ["comb", *ORDERED[:-1]], indirect=True)
def test_each_128_bit_id_has_48_fresh_bits(generator):
    with frozen():
        numbers = [kind_of(generator.kind).type.to_stored(id).int for id in generator.mixed(100)]
    flips = [sum((a ^ b) >> bit & 1 for a, b in pairwise(numbers)) for bit in range(128)]
    assert sum(0.4 < count / len(numbers) < 0.6 for count in flips) >= 48


@ordered
def test_ids_rise_across_calls_and_a_reset(generator):
    ids = generator.mixed(300)
    for _ in range(20):
        rowkey.reset()
        ids += generator.mixed(1)
    assert generator.rises(ids)


@ordered
def test_a_clock_that_stands_steps_back_and_jumps(generator):
    with frozen() as clock:
        start = clock.now
        standing = generator.mixed(50)
        clock.step(-HOUR)
        behind = generator.mixed(50)
        clock.step(3 * HOUR)
        ahead = generator.mixed(50)
    assert generator.rises(standing + behind + ahead)
    assert set(map(generator.time, standing + behind)) == {start}
    assert set(map(generator.time, ahead)) == {start + 2 * HOUR}


@ordered
def test_time_never_runs_ahead_of_the_clock(generator):
    started, new = datetime.now(UTC), generator.new
    for _ in range(10_000_000 if rowkey.COMPILED else 100_000):
        last = new()
    assert started <= generator.time(last) <= datetime.now(UTC)


@ordered
def test_a_spent_counter_waits_a_second_at_most_then_raises(generator):
    with frozen() as clock:
        with pytest.raises(rowkey.ClockError, match="did not pass it within a second"):
            for _ in kind_of(generator.kind).source.batches(2**26 + 1):
                pass
        clock.step(timedelta(milliseconds=1))
        assert generator.time(generator.new()) == clock.now


@pytest.mark.parametrize(
    "generator", ["unified", "comb", "uuid7", "ulid", "typeid", "snowflake"], indirect=True
)
def test_many_checks_its_count(generator):
    assert generator.many(0) == []
    for bad in (-1, 1.0, True, "3", 10**9):
        with pytest.raises(rowkey.InvalidValueError, match="number of ids"):
            generator.many(bad)
