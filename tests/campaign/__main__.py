"""The long form of the fault campaign. It prints a table, and fails if any key repeats."""

import argparse
import contextlib
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.campaign.nemesis import campaign
from tests.support import servers
from tests.support.databases import Database

parser = argparse.ArgumentParser(prog="python -m tests.campaign", description=__doc__)
parser.add_argument("--rounds", type=int, default=16, help="of 14 faults, for each row")
parser.add_argument("--seed", type=int, default=1)
arguments = parser.parse_args()

repeats, all_faults = 0, Counter()
print("| Store | Generator | Keys | Faults | Repeats |\n|---|---|--:|--:|--:|")
with contextlib.ExitStack() as stack:
    postgres = stack.enter_context(servers.PostgreSQL())
    homes = {
        "SQLite": Path(stack.enter_context(tempfile.TemporaryDirectory())) / "keys.db",
        "PostgreSQL": postgres,
        "PgBouncer": stack.enter_context(servers.PgBouncer(postgres)),
        "MariaDB": stack.enter_context(servers.MariaDB()),
        "MySQL": stack.enter_context(servers.MySQL()),
    }
    plan = [(name, "allocator") for name in homes]
    for name, mode in [*plan, ("SQLite", "snowflake"), ("PostgreSQL", "snowflake")]:
        outcome = campaign(Database(homes[name]), mode, arguments.rounds, arguments.seed)
        repeats += outcome.repeats
        all_faults += outcome.faults
        cells = [name, mode, f"{outcome.keys:,}", outcome.faults.total(), outcome.repeats]
        print("|", " | ".join(map(str, cells)), "|", flush=True)
print(dict(all_faults))
sys.exit(repeats > 0)
