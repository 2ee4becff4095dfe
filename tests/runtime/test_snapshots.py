"""A restored snapshot, as its process sees it: a hook, or a wall clock that has jumped alone."""

import glob

import pytest

from tests.support.processes import script

SET_UP = """
        import os, select, time
        time.sleep = lambda seconds: select.select([], [], [], seconds)  # libfaketime breaks it.
        import rowkey
        def step_the_wall_clock(seconds):
            with open("offset.new", "w") as file: file.write(f"{seconds:+}")
            os.replace("offset.new", "offset")
        keys = rowkey.Allocator("keys.db")
"""


@pytest.fixture
def with_a_steppable_clock(tmp_path):
    """libfaketime changes what the C library reports, which both builds read."""
    [library, *_] = glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1") or pytest.skip(
        "libfaketime is not installed"
    )
    (tmp_path / "offset").write_text("+0")
    env = {
        "LD_PRELOAD": library,
        "FAKETIME_TIMESTAMP_FILE": str(tmp_path / "offset"),
        "FAKETIME_NO_CACHE": "1",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
    }
    return lambda code: script(SET_UP + code, cwd=tmp_path, env=env)


@pytest.mark.parametrize("seconds", [1, 3600, -5])
def test_the_next_key_after_a_jump_is_from_a_new_block(with_a_steppable_clock, seconds):
    code = f"""
        orders = keys.sequence("orders", block_size=100)
        drawn = [next(orders) for _ in range(250)]
        while keys.counters()["orders"] < 400: pass  # It holds a spare block too.
        drawn.append(next(orders))
        step_the_wall_clock({seconds})
        print(drawn[-1], next(orders), next(orders))
    """
    # libfaketime can show a thread the old time for a moment, which counts as one more jump.
    last, first, second = map(int, with_a_steppable_clock(code).split())
    assert last == 251
    assert 400 < first < second


def test_time_that_passes_drops_nothing(with_a_steppable_clock):
    code = """
        keys.next("a"), time.sleep(1.2)
        print(keys.next("a"))
    """
    assert with_a_steppable_clock(code) == "2"


def test_a_copy_gives_nothing_back_and_uses_no_answer_that_was_on_its_way(with_a_steppable_clock):
    code = """
        keys.next("held")
        reserve = keys.store.reserve
        def snapshot_meanwhile(*arguments):
            del keys.store.reserve
            top = reserve(*arguments)
            step_the_wall_clock(10)
            return top
        keys.store.reserve = snapshot_meanwhile
        print(keys.reserve("asked", 5))
        keys.close()
        print(keys.store.counters()["held"])
    """
    assert with_a_steppable_clock(code).splitlines() == ["range(6, 11)", "20"]


def test_a_lease_is_dropped_and_a_fixed_worker_is_not(with_a_steppable_clock):
    code = """
        flakes, fixed = rowkey.Snowflake(keys), rowkey.Snowflake(worker=1)
        flakes.new(), time.sleep(0.6)
        first = flakes.decode(flakes.new())  # From a lease that lasts far past the jump.
        step_the_wall_clock(2)
        print(flakes.decode(flakes.new()).worker != first.worker, fixed.new() > 0)
    """
    assert with_a_steppable_clock(code) == "True True"


def test_lambdas_restore_hook_is_registered(tmp_path):
    code = """
        keys.next("a")
        import snapshot_restore_py
        for hook, arguments, options in snapshot_restore_py.get_after_restore():
            hook(*arguments, **options)
        print(keys.next("a"))
    """
    env = {"AWS_LAMBDA_INITIALIZATION_TYPE": "snap-start"}
    assert script(SET_UP + code, cwd=tmp_path, env=env) == "21"
