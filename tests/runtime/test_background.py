import threading
import time

import pytest

import rowkey
from rowkey._runtime import background
from rowkey._runtime.workers import Workers
from tests.support.processes import in_child, needs_fork
from tests.support.servers import wait_until


@needs_fork
@pytest.mark.parametrize("fork", ["os", "bare"] if rowkey.COMPILED else ["os"])
def test_a_fork_waits_for_our_threads(fork):
    finished = []
    background.start(lambda: (time.sleep(0.5), finished.append(True)))
    assert in_child(fork, lambda: finished) == [True]


@needs_fork
def test_a_child_can_use_sqlite_although_a_thread_was_writing(keys):
    stop = threading.Event()

    def write():
        while not stop.wait(0.001):
            keys.reserve("busy", 1)

    writer = threading.Thread(target=write)
    writer.start()
    try:
        drawn = [in_child("os", lambda: keys.reserve("orders", 1)) for _ in range(10)]
    finally:
        stop.set()
        writer.join()
    assert drawn == [range(key, key + 1) for key in range(1, 11)]


def test_workers_are_few_and_end_when_idle():
    release, before, workers = threading.Event(), set(threading.enumerate()), Workers()
    futures = [workers.submit(release.wait) for _ in range(100)]
    assert len(set(threading.enumerate()) - before) == 16
    release.set()
    assert all(future.result(10) for future in futures)
    wait_until(lambda: set(threading.enumerate()) <= before)
