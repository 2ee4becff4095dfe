import copy
import pickle
import threading
import time

import pytest

import rowkey
from rowkey import Allocator, CounterWentBackError, ExhaustedError, InvalidValueError, StoreError
from rowkey._allocation import pace
from tests.support.processes import both_forks, in_child, in_threads, needs_fork, script
from tests.support.servers import wait_until
from tests.support.stores import Watched, take


def test_each_name_counts_from_one_or_its_start(keys):
    assert [keys.next("a"), keys.next("a"), keys.next("b"), next(keys.sequence("a"))] == [
        1,
        2,
        1,
        3,
    ]
    assert next(keys.sequence("c", start=1000)) == 1000
    assert keys.counters() == {"a": 20, "b": 20, "c": 1019}


def test_a_name_has_one_sequence(keys):
    orders = keys.sequence("orders", block_size=5)
    assert keys.sequence("orders", block_size=5) is orders
    assert [keys.next("orders"), next(orders)] == [1, 2]
    with pytest.raises(InvalidValueError, match="already open"):
        keys.sequence("orders")


def test_reserve_is_consecutive_and_exact(keys):
    assert [keys.reserve("a", count) for count in (3, 0, 2)] == [range(1, 4), range(0), range(4, 6)]
    keys.sequence("a", start=100)
    assert keys.reserve("a", 2) == range(100, 102)


def test_advance_drops_our_block_and_always_moves_the_counter(keys):
    keys.next("a")
    keys.advance("a", past=1000)
    assert keys.next("a") == 1001
    keys.advance("a", past=5)
    assert keys.counters() == {"a": 1021}
    assert keys.next("a") == 1022


@pytest.mark.parametrize("bits", [32, 64])
def test_the_last_keys_are_served_and_then_it_is_exhausted(keys, bits):
    last = 2 ** (bits - 1) - 1
    sequence = keys.sequence("a", start=last - 1, bits=bits)
    with pytest.raises(ExhaustedError):
        keys.reserve("a", 3)
    assert take(sequence, 2) == [last - 1, last]
    for user in (sequence, copy.copy(keys).sequence("a", start=last - 1, bits=bits)):
        with pytest.raises(ExhaustedError, match=f"{bits}-bit counter"):
            next(user)


def test_a_block_that_straddles_32_bits_is_cut_short(keys):
    copy.copy(keys).advance("a", past=2**31 - 2)
    sequence = keys.sequence("a", bits=32)
    assert next(sequence) == 2**31 - 1
    with pytest.raises(ExhaustedError):
        next(sequence)


@pytest.mark.parametrize(
    "name", ["", " a", "a\n", "a\0", "é" * 128, "\ud800", None, 5, b"a", []], ids=range(10)
)
def test_bad_names_are_refused(keys, name):
    for call in (
        keys.next,
        keys.sequence,
        lambda n: keys.reserve(n, 1),
        lambda n: keys.advance(n, 1),
    ):
        with pytest.raises(InvalidValueError, match="name"):
            call(name)


@pytest.mark.parametrize(
    "options",
    [
        {"block_size": 0},
        {"block_size": True},
        {"start": 0},
        {"bits": 48},
        {"start": 2**31, "bits": 32},
    ],
)
def test_bad_options_are_refused(keys, options):
    with pytest.raises(InvalidValueError, match=next(iter(options))):
        keys.sequence("a", **options)


@pytest.mark.parametrize("block_size", [None, 1, 30])
def test_threads_share_no_key_and_each_sees_them_rise(block_size):
    sequence = Allocator(Watched()).sequence("a", block_size=block_size)
    per_thread = in_threads(lambda: take(sequence, 2000))
    assert sorted(key for each in per_thread for key in each) == list(range(1, 16_001))
    assert all(each == sorted(each) for each in per_thread)


@both_forks
def test_a_child_inherits_no_block(keys, fork):
    assert [keys.next("a"), in_child(fork, lambda: keys.next("a")), keys.next("a")] == [1, 21, 2]


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_a_clone_has_the_settings_and_not_the_block(keys, clone):
    orders = keys.sequence("orders", block_size=7, start=100)
    drawn = (
        take(orders, 2) + take(clone(orders), 3) + [clone(keys).next("orders")] + take(orders, 9)
    )
    assert len(set(drawn)) == len(drawn)
    assert clone(orders)._options == clone(keys)._named("orders")._options == orders._options


def test_reset_drops_the_block(keys):
    keys.next("a")
    rowkey.reset()
    assert keys.next("a") == 21


@pytest.mark.parametrize(("bits", "largest"), [(64, 10_000), (32, 1_000)])
def test_blocks_double_while_busy_and_shrink_when_quiet(bits, largest, monkeypatch):
    store, now = Watched(), [0]
    monkeypatch.setattr(pace, "monotonic", lambda: now[0])
    sequence = Allocator(store).sequence("a", bits=bits)
    take(sequence, 40_000)
    assert store.sizes[:4] == [20, 40, 80, 160]
    assert max(store.sizes) == store.sizes[-1] == largest
    for _ in range(2 * largest + 100):
        now[0] += 1
        next(sequence)
    assert store.sizes[-1] == 20


def test_a_quiet_sequence_stays_small_and_starts_no_thread(monkeypatch):
    store, now = Watched(), [0]
    monkeypatch.setattr(pace, "monotonic", lambda: now[0])
    sequence = Allocator(store).sequence("a")
    for now[0] in range(200):
        next(sequence)
    assert (set(store.sizes), set(store.threads)) == ({20}, {threading.current_thread()})


def test_a_busy_sequence_has_its_next_block_before_it_runs_out():
    store = Watched()
    sequence = Allocator(store).sequence("a", block_size=100)
    take(sequence, 220)
    wait_until(lambda: store.counters() == {"a": 400})
    store.down = True
    assert take(sequence, 180)[-1] == 400
    with pytest.raises(StoreError, match="down"):
        next(sequence)
    store.down = False
    assert next(sequence) == 401


def test_a_slow_name_holds_up_no_other():
    store = Watched()
    keys, release = Allocator(store), store.hold("slow")
    waiter = threading.Thread(target=keys.next, args=["slow"])
    waiter.start()
    wait_until(lambda: store.sizes)
    assert keys.next("quick") == 1
    assert waiter.is_alive()
    release.set()


def test_waiting_threads_share_one_failure():
    store = Watched(delay=0.3)
    keys, store.down = Allocator(store), True

    def fail():
        with pytest.raises(StoreError):
            keys.next("a")

    in_threads(fail)
    assert len(store.sizes) <= 2


def test_a_counter_that_went_backwards_is_refused_until_it_is_advanced(database):
    db = database("sqlite")
    keys = Allocator(db.url)
    sequence = keys.sequence("a", block_size=10)
    take(sequence, 30)
    db.sql("UPDATE rowkey_counters SET next_max = 5")
    for _ in range(5):
        with pytest.raises(CounterWentBackError, match=r"backwards.*rowkey advance"):
            next(sequence)
    Allocator(db.url).advance("a", past=1000)
    assert next(sequence) == 1001


@pytest.mark.parametrize("count", [1, 20, 21, 500, 25_000])
def test_close_leaves_no_gap_even_with_a_prefetched_block(keys, count):
    other = copy.copy(keys)
    sequence = keys.sequence("a")
    take(sequence, count)
    keys.close()
    assert other.counters() == {"a": count}
    for call in (lambda: next(sequence), lambda: keys.reserve("b", 1), keys.counters):
        with pytest.raises(rowkey.ClosedError):
            call()


def test_nothing_is_given_back_across_another_users_block():
    store = Watched()
    keys, other = Allocator(store), Allocator(store)
    sequence = keys.sequence("a", block_size=100)
    take(sequence, 201)
    assert other.reserve("a", 5) == range(301, 306)
    take(sequence, 20)
    wait_until(lambda: store.counters() == {"a": 405})
    keys.close()
    assert store.counters() == {"a": 305}


@pytest.mark.parametrize("since", [lambda keys: keys.next("a"), lambda keys: keys.advance("a", 3)])
def test_nothing_is_given_back_once_another_has_moved_the_counter(keys, since):
    keys.next("a")
    since(other := copy.copy(keys))
    moved = other.counters()
    keys.close()
    assert other.counters() == moved


@pytest.mark.parametrize("name", ["sqlite", "postgresql", "mariadb"])
def test_a_script_run_three_times_gets_1_2_3(database, name):
    url = database(name).url
    code = "import gc, sys, rowkey; print(rowkey.Allocator(sys.argv[1]).next('a')); gc.collect()"
    assert [script(code, url) for _ in range(3)] == ["1", "2", "3"]


@needs_fork
def test_a_child_that_exits_gives_back_nothing_of_its_parents(tmp_path):
    code = """
        import os, sys, rowkey
        keys = rowkey.Allocator(sys.argv[1])
        keys.next("a")
        if os.fork() == 0:
            sys.exit()
        os.wait()
        print(keys.counters())
    """
    assert script(code, tmp_path / "keys.db") == "{'a': 20}"


def test_after_a_crash_the_gap_is_the_keys_that_were_held(tmp_path):
    script(
        "import os, sys, rowkey; rowkey.Allocator(sys.argv[1]).next('a'); os._exit(0)",
        tmp_path / "k",
    )
    assert Allocator(tmp_path / "k").reserve("a", 1).start == 21


def test_a_hung_store_does_not_hold_up_the_exit():
    code = """
        import time, rowkey
        class Hung(rowkey.MemoryStore):
            def give_back(self, *arguments): time.sleep(60)
        rowkey.Allocator(Hung()).next("a")
    """
    started = time.monotonic()
    script(code)
    assert time.monotonic() - started < 15
