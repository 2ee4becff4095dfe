"""What the logs and the figures show."""

import logging
import shutil
import sqlite3

import pytest

import rowkey
from rowkey import Allocator, CounterWentBackError, SqlStore, StoreError
from tests.support.servers import wait_until
from tests.support.stores import Watched, take


def stats_of(name):
    [found] = [each for each in rowkey.stats() if each.name == name]
    return found


def test_the_figures_count_refills_waits_errors_and_keys():
    store = Watched()
    sequence = Allocator(store).sequence("figures", block_size=10, bits=32)
    take(sequence, 13)
    assert stats_of("figures") == ("Watched", "figures", 2, 2, 0, 7, 2**31 - 21)
    Allocator(store).sequence("figures", block_size=10, bits=32).reserve(5)
    store.down = True
    with pytest.raises(StoreError):
        take(sequence, 8)
    assert stats_of("figures")[2:] == (3, 3, 1, 0, 2**31 - 26)


def test_a_counter_past_80_percent_is_logged_once(caplog):
    sequence = Allocator(Watched()).sequence("a", block_size=1, bits=32, start=1_717_986_915)
    take(sequence, 3)
    assert not caplog.records
    take(sequence, 9)
    [record] = caplog.records
    assert (record.name, record.levelno) == ("rowkey", logging.WARNING)
    assert "32-bit counter 'a' has used over 80%" in record.message


def test_a_failed_background_refill_is_logged(caplog):
    store = Watched()
    sequence = Allocator(store).sequence("a", block_size=100)
    take(sequence, 205)
    store.down = True
    take(sequence, 10)
    wait_until(lambda: "a background refill of 'a' failed: the store is down" in caplog.messages)


def test_retries_are_logged_without_the_password(tmp_path, caplog):
    def connect():
        if failures:
            raise sqlite3.OperationalError(failures.pop())
        return sqlite3.connect(tmp_path / "keys.db")

    failures = ["cannot reach sqlite://u:hunter2@host"] * 2
    caplog.set_level(logging.INFO, "rowkey")
    assert Allocator(SqlStore("sqlite", connect, label="x://u:hunter2@host")).reserve("a", 1)
    assert [record.levelname for record in caplog.records] == ["INFO", "INFO", "WARNING"]
    assert "it took 3 tries" in caplog.text
    assert "hunter2" not in caplog.text


def test_a_loss_that_a_background_refill_finds_is_raised_by_the_next_draw(keys, tmp_path, caplog):
    sequence = keys.sequence("a", block_size=100)
    take(sequence, 200)
    shutil.copy(tmp_path / "keys.db", tmp_path / "older.db")
    take(sequence, 5)
    shutil.copy(tmp_path / "older.db", tmp_path / "keys.db")
    take(sequence, 6)  # The failed refill itself carries the counter up to our mark.
    wait_until(lambda: "went backwards" in caplog.text)
    with pytest.raises(CounterWentBackError):
        next(sequence)
