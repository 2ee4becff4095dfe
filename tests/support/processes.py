import ctypes
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import textwrap
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.servers import wait_until

ROOT = Path(__file__).parents[2]

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="this system has no fork")
# "bare" is libc's, which runs none of Python's hooks, as under uWSGI.
both_forks = pytest.mark.parametrize(
    "fork", [pytest.param(name, marks=needs_fork) for name in ("os", "bare")]
)


def in_child(fork, work):
    """The result of `work` in a forked child, or the exception that it raised."""
    return in_children(work, 1, fork)[0]


def in_children(work, count, fork="os"):
    return [_collect(*child) for child in [_start(work, fork) for _ in range(count)]]


def _start(work, fork):
    channel = tempfile.TemporaryFile()  # noqa: SIM115
    child = os.fork() if fork == "os" else _bare_fork()
    if child == 0:
        try:
            try:
                result = work()
            except Exception as error:
                result = error
            pickle.dump(result, channel)
            channel.flush()
        finally:
            os._exit(0)
    return child, channel


def _bare_fork():
    """If the test runner's own thread were asking for the GIL, the child would wait for it."""
    fork, interval = ctypes.PyDLL(None).fork, sys.getswitchinterval()
    sys.setswitchinterval(100)
    time.sleep(0.05)
    child = fork()
    if child:
        sys.setswitchinterval(interval)
    return child


def _collect(child, channel):
    with channel:
        try:
            wait_until(lambda: os.waitpid(child, os.WNOHANG)[0], 60)
        except AssertionError:
            os.kill(child, signal.SIGKILL)
            raise
        channel.seek(0)
        return pickle.load(channel)


def in_threads(work, count=8):
    """Each thread's result, with the interpreter switching between them as often as it can."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(count) as pool:
            return [future.result() for future in [pool.submit(work) for _ in range(count)]]
    finally:
        sys.setswitchinterval(interval)


def run(*command, env=None, check=True, timeout=180, **options):
    done = subprocess.run(
        [str(part) for part in command],
        capture_output=True,
        env=os.environ | (env or {}),
        timeout=timeout,
        **{"encoding": "utf-8"} | options,
    )
    assert not check or done.returncode == 0, f"{done.stdout}{done.stderr}"
    return done


def script(code, *arguments, **options):
    """What a new interpreter prints."""
    return run(sys.executable, "-c", textwrap.dedent(code), *arguments, **options).stdout.strip()


def rowkey(*arguments, **options):
    return run(sys.executable, "-m", "rowkey", *arguments, **options)


def failure(*arguments, **options):
    """The one line with which a command fails."""
    done = rowkey(*arguments, check=False, **options)
    assert done.returncode != 0
    [line] = done.stderr.splitlines()
    return line
