"""Signal handlers and finalizers that call us in the middle of a call.

Compiled code has no lines to stop at, so there the timer and the collector do the interrupting.
"""

import contextlib
import gc
import logging
import random
import signal
import socket
import time
from datetime import timedelta

import pytest

import rowkey
from rowkey import Allocator, MemoryStore, ReentrantCallError, Snowflake, SqlStore
from rowkey.testing import frozen
from tests.support.interrupting import TimeLimit, at_every_line, raising_at_every_call
from tests.support.processes import needs_fork, script
from tests.support.stores import take

CALLS = {
    "next": lambda keys: take(keys.sequence("a", block_size=2), 3),
    "reserve": lambda keys: keys.reserve("a", 2),
    "advance": lambda keys: keys.advance("a", 0) or [],
    "close": lambda keys: keys.close() or [],
    "another name": lambda keys: [-keys.next("b")],
    "another allocator": lambda keys: Allocator(keys.store).reserve("a", 2),
}


def distinct(values):
    return len(set(values)) == len(values)


@pytest.mark.parametrize(
    ("outer", "inner"),
    [(outer, "next") for outer in CALLS] + [("next", inner) for inner in list(CALLS)[1:]],
)
def test_re_entering_an_allocator_at_every_line_repeats_nothing(outer, inner):
    store, drawn, refused = MemoryStore(), [], []

    def case():
        keys = Allocator(store)
        drawn.append(next(keys.sequence("a", block_size=2)))

        def call(name, refusals):
            try:
                drawn.extend(CALLS[name](keys))
            except refusals as error:
                refused.append(type(error))

        return (
            lambda: call(outer, rowkey.ClosedError),
            lambda: call(inner, (ReentrantCallError, rowkey.ClosedError)),
        )

    assert sum(1 for _ in at_every_line(case, by_opcode=outer == inner)) > 30
    assert distinct(drawn)
    assert inner == "close" or refused


@pytest.mark.parametrize("name", ["sqlite", "postgresql"])
def test_re_entering_a_store_never_waits_for_its_own_lock(database, name):
    url, drawn, waits = database(name).url, [], []
    first, second = Allocator(url), Allocator(url)

    def handler():
        started = time.monotonic()
        for keys in (first, second):
            with contextlib.suppress(ReentrantCallError):
                drawn.extend(keys.reserve("a", 1))
        waits.append(time.monotonic() - started)

    first.initialize()
    list(at_every_line(lambda: (lambda: drawn.extend(first.reserve("a", 1)), handler)))
    assert len(waits) > 50
    assert max(waits) < 3
    assert distinct(drawn)


def test_keys_in_hand_and_other_stores_serve_a_call_from_inside_a_store(keys):
    inner = Allocator(MemoryStore())

    class Layered(MemoryStore):
        def reserve(self, name, count, floor):
            served.append((inner.reserve("b", 1).start, keys.next("c")))
            return super().reserve(name, count, floor)

    served = []
    assert Allocator(Layered()).next("a") == 1
    assert served == [(1, 1)]


@pytest.mark.parametrize("kind", ["uuid7", "fixed", "leased"])
@pytest.mark.parametrize("step", [0, 1, 20_000])
def test_re_entering_an_ordered_id_at_every_step_keeps_them_distinct_and_rising(kind, step):
    with frozen() as clock:
        flakes = Snowflake(worker=9) if kind == "fixed" else Snowflake(Allocator(MemoryStore()))
        new, many = (
            (rowkey.uuid7, rowkey.uuid7_many) if kind == "uuid7" else (flakes.new, flakes.many)
        )
        earlier, made = [new()], []

        def draw():
            made.extend([new(), *many(2)])

        def handler():
            # Only a lease needs the store.
            with contextlib.suppress(*[ReentrantCallError] * (kind == "leased")):
                draw()

        def case():
            clock.step(timedelta(milliseconds=step or (len(earlier) % 100 == 0)))
            return draw, handler

        for _ in at_every_line(case, by_opcode=step < 2):
            assert distinct(made)
            assert min(made) > earlier[-1]
            earlier.append(max(made))
            made.clear()
    assert len(earlier) > 1 or rowkey.COMPILED


@needs_fork
@pytest.mark.parametrize("location", [":memory:", "keys.db"])
def test_a_fast_timer_that_draws_too_repeats_nothing(location, tmp_path):
    code = """
        import signal, sys, time
        from rowkey import Allocator, ReentrantCallError, Snowflake, UnifiedId, uuid7
        keys = Allocator(sys.argv[1])
        sequence = keys.sequence("a", block_size=20)
        makers = [sequence.__next__, Snowflake(keys).new, uuid7, UnifiedId.new]
        drawn, theirs, stop = [], [], time.monotonic() + 1.5
        def handler(*_):
            for make in makers:
                try: theirs.append(make())
                except ReentrantCallError: assert make in makers[:2]
            signal.setitimer(signal.ITIMER_REAL, 20e-6 if time.monotonic() < stop else 0)
        signal.signal(signal.SIGALRM, handler)
        handler()
        while time.monotonic() < stop + 0.1:
            drawn += [make() for make in makers]
        print(len(drawn + theirs) - len(set(drawn + theirs)), len(drawn) > 100 < len(theirs))
    """
    assert script(code, location, cwd=tmp_path) == "0 True"


def test_finalizers_that_draw_repeat_nothing():
    keys, drawn, theirs, chance = Allocator(MemoryStore()), [], [], random.Random(1)
    makers = [keys.sequence("a", block_size=3).__next__, Snowflake(keys).new, rowkey.uuid7]

    def finalize(phase, _):
        for make in makers * (chance.random() < 0.02):
            with contextlib.suppress(ReentrantCallError):
                theirs.append(make())

    threshold = gc.get_threshold()
    gc.callbacks.append(finalize)
    gc.set_threshold(1, 10**6, 10**6)
    try:
        for _ in range(3000):
            drawn.append([make() for make in makers])
    finally:
        gc.set_threshold(*threshold)
        gc.callbacks.remove(finalize)
    assert len(theirs) > 100
    assert distinct([key for each in drawn for key in each] + theirs)


def test_a_handler_that_interrupts_an_import_is_served_or_told(tmp_path):
    code = """
        import sys, rowkey
        outcomes = set()
        class Interrupt:
            def find_spec(self, *_):
                try:
                    rowkey.uuid7_many(5000), rowkey.derive_uuid(1), keys and keys.next("b")
                    outcomes.add("served")
                except rowkey.errors.ReentrantCallError:
                    outcomes.add("told")
        keys = None
        sys.meta_path.insert(0, hook := Interrupt())
        rowkey.uuid7, rowkey.uuid7_many, rowkey.derive_uuid
        keys = rowkey.Allocator("keys.db")
        sys.modules.pop("ssl", None)
        import ssl
        print(len({keys.next("a") for _ in range(5000)}), sorted(outcomes))
    """
    assert script(code, cwd=tmp_path) == "5000 ['served', 'told']"


@pytest.mark.parametrize("name", ["memory", "sqlite", "postgresql"])
def test_a_time_limit_at_any_step_reaches_the_caller_and_breaks_nothing(database, name):
    keys = Allocator(MemoryStore() if name == "memory" else database(name).url)
    sequence, drawn = keys.sequence("a", block_size=1), []
    keys.initialize()
    for raised in raising_at_every_call(lambda: lambda: drawn.append(next(sequence))):
        assert raised is not None
        drawn.append(next(sequence))
    assert len(drawn) > 20
    assert distinct(drawn)


@needs_fork
@pytest.mark.parametrize("limit", [TimeLimit, TimeoutError])
@pytest.mark.parametrize("scheme", ["postgresql", "mysql"])
def test_a_time_limit_is_not_retried_even_if_the_driver_wraps_it(scheme, limit):
    code = f"""
        import signal, sys, time, rowkey
        class TimeLimit(Exception): pass
        def expire(number, frame): raise {limit.__name__}("time is up")
        keys = rowkey.Allocator(sys.argv[1])
        signal.signal(signal.SIGALRM, expire)
        signal.setitimer(signal.ITIMER_REAL, 0.5)
        try: keys.next("a")
        except Exception as error: print(repr(error))
    """
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"{scheme}://user@127.0.0.1:{silent.getsockname()[1]}/db"
        assert script(code, url) == f"{limit.__name__}('time is up')"


@needs_fork
def test_a_call_made_while_a_time_limit_is_being_handled_still_retries(tmp_path):
    import sqlite3

    def connect():
        if failures:
            raise failures.pop()
        return sqlite3.connect(tmp_path / "keys.db")

    def expire(number, frame):
        raise TimeLimit

    failures, before = [sqlite3.OperationalError("busy")], signal.signal(signal.SIGUSR1, expire)
    try:
        signal.raise_signal(signal.SIGUSR1)
    except TimeLimit:
        assert SqlStore("sqlite", connect).reserve("a", 1, 0) == 1
    finally:
        signal.signal(signal.SIGUSR1, before)
    failures.extend([KeyError("second"), KeyError("not a driver's")])
    with pytest.raises(KeyError, match="not a driver's"):
        SqlStore("sqlite", connect).reserve("a", 1, 0)


def test_a_log_handler_may_draw_keys(keys, monkeypatch):
    class Saving(logging.Handler):
        def emit(self, record):
            saved.append(keys.next("log"))

    saved = []
    monkeypatch.setattr(logging.getLogger("rowkey"), "handlers", [Saving()])
    next(keys.sequence("a", bits=32, start=2**31 - 100))
    assert saved == [1]
