"""Start-up and the command line"""

import os
import subprocess
import sys
import sysconfig
import tempfile
from functools import partial

from benchmarks.harness import Peer, calls
from benchmarks.ids import compiled_target

LINES = 10_000_000
# As users run it: with buffered output and cached bytecode.
for variable in ("PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE"):
    os.environ.pop(variable, None)


def python(*arguments):
    """Run Python into a pipe, and read it to the end."""
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE) as process:
        while process.stdout.read1(1 << 20):
            pass
    assert process.returncode == 0


def importing(module, then="0"):
    code = f"from time import perf_counter as t; s = t(); import {module}; {then}; print(t() - s)"
    return float(subprocess.check_output([sys.executable, "-c", code]))


def rows():
    yield from calls(
        "`import rowkey`",
        partial(importing, "rowkey"),
        Peer("`import uuid_utils.compat`", partial(importing, "uuid_utils.compat"), 0.5),
        rounds=25,
        unit="ms",
    )
    yield from calls(
        "`import rowkey; rowkey.uuid7()`",
        partial(importing, "rowkey", "rowkey.uuid7()"),
        Peer("`import uuid_utils.compat`", partial(importing, "uuid_utils.compat")),
        rounds=25,
        unit="ms",
    )
    yield from calls(
        "A whole process that makes one `uuid7()`",
        partial(python, "-c", "import rowkey; rowkey.uuid7()"),
        Peer(
            "the same with `uuid_utils.compat`",
            partial(python, "-c", "import uuid_utils.compat as u; u.uuid7()"),
            0.9,
        ),
        rounds=25,
        unit="ms",
    )
    one = Peer("a script that prints `uuid.uuid4()`",
               partial(python, "-c", "import uuid; print(uuid.uuid4())"))  # fmt: skip
    parsing = "import argparse, uuid; argparse.ArgumentParser().parse_args(); print(uuid.uuid4())"
    with_options = Peer("the same with `argparse`", partial(python, "-c", parsing))
    rowkey = partial(python, os.path.join(sysconfig.get_path("scripts"), "rowkey"))
    with tempfile.TemporaryDirectory() as folder:
        url = ("--url", f"{folder}/keys.db")
        peers = one._replace(target=0.7), with_options
        yield from calls("`rowkey new`", partial(rowkey, "new"), *peers, rounds=25, unit="ms")
        yield from calls("`rowkey next`", partial(rowkey, "next", "orders", *url), one, unit="ms")
        loop = f"from uuid_utils import uuid4\nfor _ in range({LINES}): print(uuid4())"
        for command in ["new", "new uuid7", "next orders"]:
            target = compiled_target(10) if command == "new" else None
            yield from calls(
                f"`rowkey {command} -n {LINES}` into a pipe",
                partial(rowkey, *command.split(), "-n", str(LINES), *url),
                Peer(
                    "a loop that prints `uuid_utils.uuid4()`", partial(python, "-c", loop), target
                ),
                per=LINES,
                rounds=2,
            )
