"""One process of the campaign. Each key is in a mapped file before the next one is drawn."""

import logging
import mmap
import os
import random
import signal
import sqlite3
import sys
import threading
import time
from datetime import timedelta

import rowkey
from rowkey._runtime import clock
from rowkey._stores import jumps

url, mode, fault, seed, record = sys.argv[1:]
chance = random.Random(seed)
CAPACITY = 2_000_000
planned_cuts = []
logging.disable()


class CuttableCursor(sqlite3.Cursor):
    """SQLite has no socket to cut, so its COMMIT fails just before or just after taking effect."""

    def execute(self, statement):
        when = planned_cuts.pop() if statement == "COMMIT" and planned_cuts else None
        if when != "before":
            super().execute(statement)
        if when:
            print(when, flush=True)
            raise sqlite3.OperationalError("cut")


class CuttableConnection(sqlite3.Connection):
    def cursor(self):
        return super().cursor(CuttableCursor)


def open_store():
    if url.startswith("sqlite:///"):
        path = url.removeprefix("sqlite:///")
        store = rowkey.SqlStore("sqlite", lambda: sqlite3.connect(path, factory=CuttableConnection))
    else:
        store = rowkey.Allocator(url).store
    if fault == "blind-give-back":
        give_back = store.give_back
        store.give_back = lambda name, _, to: give_back(name, store.counters()[name], to)
    if fault == "forgets-leases":
        store.counters, store.reserve = dict, lambda name, count, floor: floor + count
    if fault == "never-jumps":
        jumps.needed = lambda rate, seconds: (0, 0)
    return store


def unsteady_clock():
    skew = [chance.randint(-400, 400)]

    def step():
        while True:
            time.sleep(chance.uniform(0.02, 0.2))
            skew[0] = chance.randint(-400, 400)

    threading.Thread(target=step, daemon=True).start()
    return lambda: time.time_ns() // 1_000_000 + skew[0]


def draw(new, path, leaving):
    with open(path, "w+b") as file:
        file.truncate(8 * CAPACITY)
        keys = memoryview(mmap.mmap(file.fileno(), 0)).cast("q")
    count = 0
    while count < CAPACITY - burst and not leaving:
        try:
            for _ in range(chance.randint(1, burst)):
                keys[count] = new()
                count += 1
        except rowkey.UnsafeStoreError:
            if fault == "none":
                os._exit(3)
            return
        except (rowkey.StoreError, rowkey.ClockError, rowkey.ExhaustedError):
            time.sleep(0.02)
        except rowkey.ClosedError:
            return
        time.sleep(0.002)


leaving = []
signal.signal(signal.SIGTERM, lambda *_: leaving.append(True))
signal.signal(signal.SIGUSR1, lambda *_: planned_cuts.append("before"))
signal.signal(signal.SIGUSR2, lambda *_: planned_cuts.append("after"))
allocator = rowkey.Allocator(open_store())
if mode == "snowflake":
    clock.substitute(unsteady_clock())
    # So few numbers that the processes must share them.
    flakes = rowkey.Snowflake(allocator, worker_bits=2, max_drift=timedelta(seconds=2))
    new, burst = flakes.new, 1000
else:
    block_size = chance.choice([None, None, 1, 7, 500, 50_000])
    new, burst = allocator.sequence("orders", block_size=block_size).__next__, 3000
    if block_size in (1, 7):
        burst = 10
print("ready", flush=True)
# This thread is still drawing while the process gives its keys back.
threading.Thread(target=draw, args=(new, record + "-thread", []), daemon=True).start()
draw(new, record, leaving)
if chance.random() < 0.5:
    allocator.close()
