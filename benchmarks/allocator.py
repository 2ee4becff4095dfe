"""Integer keys, refills included"""

import asyncio
import itertools
import tempfile
import threading
import time
import tracemalloc
from contextlib import ExitStack

from benchmarks.harness import Peer, Row, calls
from benchmarks.ids import compiled_target
from rowkey import Allocator, AsyncAllocator, MemoryStore
from tests.support import servers

KEYS = 5_000_000
LARGE = 1_000_000
DELAY = 0.005
names = (f"name{number}" for number in itertools.count())


def drain(iterator, count=KEYS):
    for _ in itertools.repeat(None, count):
        next(iterator)


def counting(target):
    return Peer(
        "`next(itertools.count())`", lambda: drain(itertools.count()), compiled_target(target)
    )


def rows():
    with ExitStack() as stack:
        urls = {"memory": MemoryStore()}
        urls["SQLite"] = stack.enter_context(tempfile.TemporaryDirectory()) + "/keys.db"
        postgres = stack.enter_context(servers.PostgreSQL())
        for server in [postgres, *map(stack.enter_context, [servers.MariaDB(), servers.MySQL()])]:
            urls[type(server).__name__] = server.url(server.new_database())
        for label, url in urls.items():
            keys = stack.enter_context(Allocator(url))
            keys.initialize()
            yield from calls(
                f"`next(sequence)`, {label}, blocks of a million",
                lambda keys=keys: drain(keys.sequence(next(names), block_size=LARGE)),
                counting(0.5),
                per=KEYS,
                rounds=5,
            )
        keys = stack.enter_context(Allocator(urls["PostgreSQL"]))
        yield from against_nextval(keys, stack.enter_context(postgres.connect()))
        yield from by_name(keys)
        yield from threads(keys)
        yield from steady_load(keys.store)
        yield from many_names(keys)


def against_nextval(keys, connection):
    connection.execute("CREATE SEQUENCE native")

    def nextval():
        started = time.perf_counter()
        for _ in range(5000):
            connection.execute("SELECT nextval('native')").fetchone()
        return (time.perf_counter() - started) * KEYS / 5000

    yield from calls(
        "`next(sequence)`, PostgreSQL, default blocks",
        lambda: drain(keys.sequence(next(names))),
        Peer("`nextval` for each key", nextval, compiled_target(500)),
        per=KEYS,
        rounds=5,
    )


def by_name(keys):
    keys.sequence("orders", block_size=LARGE)
    waiting = AsyncAllocator(keys)

    def named():
        for _ in itertools.repeat(None, KEYS):
            keys.next("orders")

    async def empty():
        pass

    async def ours():
        for _ in itertools.repeat(None, KEYS):
            await waiting.next("orders")

    async def baseline():
        for _ in itertools.repeat(None, KEYS):
            await empty()

    yield from calls('`keys.next("orders")`', named, counting(0.25), per=KEYS, rounds=5)
    yield from calls(
        '`await keys.next("orders")`',
        lambda: asyncio.run(ours()),
        Peer("an empty coroutine", lambda: asyncio.run(baseline()), compiled_target(0.5)),
        per=KEYS,
        rounds=5,
    )


def threads(keys):
    def run(count):
        sequence = keys.sequence(next(names))
        team = [
            threading.Thread(target=drain, args=(sequence, KEYS // count)) for _ in range(count)
        ]
        for thread in team:
            thread.start()
        for thread in team:
            thread.join()

    yield from calls(
        "8 threads on one sequence, default blocks",
        lambda: run(8),
        Peer("one thread", lambda: run(1), 0.5),
        per=KEYS,
        rounds=3,
    )


def steady_load(store, rate=50_000, seconds=6):
    reserve = store.reserve
    store.reserve = lambda *arguments: time.sleep(DELAY) or reserve(*arguments)
    sequence = Allocator(store).sequence(next(names))
    waits, started = [], time.perf_counter()
    for number in range(rate * seconds):
        if number % 50 == 0:
            time.sleep(max(0, started + number / rate - time.perf_counter()))
        before = time.perf_counter()
        next(sequence)
        waits.append(time.perf_counter() - before)
    del store.reserve
    warm = sorted(waits[rate:])
    case = "50,000 keys a second, 5 ms added to each store call"
    for label, wait, target in [("99.9th percentile", warm[-len(warm) // 1000], 10),
                                ("longest wait", warm[-1], 1)]:  # fmt: skip
        yield Row(f"{case}: {label}", wait * 1e6, "the added time", DELAY * 1e6, target, "µs")


def many_names(keys):
    def bytes_a_name(count):
        tracemalloc.start()
        for _ in range(count):
            keys.next(next(names))
        used = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        return used / count

    few, many = bytes_a_name(1000), bytes_a_name(10_000)
    case = f"memory a name at 10,000 names, with {threading.active_count()} threads in all"
    yield Row(case, many, "at 1,000 names", few, 0.8, "B")
