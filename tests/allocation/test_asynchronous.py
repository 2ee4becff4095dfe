import asyncio
import pickle
import threading

import pytest

import rowkey
from rowkey import AsyncAllocator, StoreError
from tests.support.stores import Watched


@pytest.mark.parametrize("name", ["sqlite", "postgresql", "mariadb"])
def test_it_has_every_method_of_the_allocator(database, name):
    db = database(name)

    async def use():
        async with AsyncAllocator(db.url) as keys:
            await keys.initialize()
            assert await keys.reserve("a", 3) == range(1, 4)
            await keys.advance("a", past=9)
            assert [await keys.next("a"), await anext(keys.sequence("a"))] == [10, 11]
            assert await pickle.loads(pickle.dumps(keys)).counters() == {"a": 29}
        await keys.close()
        with pytest.raises(rowkey.ClosedError):
            await keys.next("a")

    asyncio.run(use())
    assert db.sql("SELECT next_max FROM rowkey_counters WHERE name = 'a'") == [(11,)]


def test_many_tasks_cause_one_refill_off_the_loop_even_if_some_are_cancelled():
    store = Watched()
    keys, release = AsyncAllocator(store), store.hold("a")
    keys.sequence("a", block_size=1000)

    async def use():
        tasks = [asyncio.create_task(keys.next("a")) for _ in range(500)]
        await asyncio.sleep(0.05)
        for task in tasks[:100]:
            task.cancel()
        assert await keys.next("another name") == 1
        release.set()
        return await asyncio.gather(*tasks[100:])

    assert sorted(asyncio.run(use())) == list(range(1, 401))
    assert sorted(store.sizes) == [20, 1000]
    assert threading.current_thread() not in store.threads


def test_waiting_tasks_share_one_failure_and_then_recover():
    store = Watched(delay=0.05)
    keys, store.down = AsyncAllocator(store), True

    async def use():
        return await asyncio.gather(*(keys.next("a") for _ in range(50)), return_exceptions=True)

    assert {type(result) for result in asyncio.run(use())} == {StoreError}
    assert len(store.sizes) == 1
    store.down = False
    assert sorted(asyncio.run(use())) == list(range(1, 51))
