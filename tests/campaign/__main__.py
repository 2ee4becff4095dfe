"""The long form of the fault campaign. It prints a table, and fails if any key repeats.

It also fails if none repeats where the jump is turned off.
"""

import argparse
import contextlib
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.campaign.nemesis import campaign
from tests.support import servers
from tests.support.databases import Database
from tests.support.failovers import pair_of

parser = argparse.ArgumentParser(prog="python -m tests.campaign", description=__doc__)
parser.add_argument("--rounds", type=int, default=13, help="of 14 faults, for each row")
parser.add_argument("--failovers", type=int, default=40, help="for each database")
parser.add_argument("--seed", type=int, default=1)
arguments = parser.parse_args()

outcomes = []


def report(*labels, outcome):
    lost = [outcome.faults["failover"], outcome.faults["restore"]]
    cells = [*labels, f"{outcome.keys:,}", outcome.faults.total(), *lost, f"{outcome.repeats:,}"]
    print("|", " | ".join(map(str, cells)), "|", flush=True)
    return outcome


print("| Store | Generator | Keys | Faults | Failovers | Restores | Repeats |")
print("|---|---|--:|--:|--:|--:|--:|")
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
        outcomes.append(report(name, mode, outcome=outcome))

    def failing_over(name, mode, failovers, broken="none"):
        with pair_of(homes[name]) as pair:
            rounds = max(failovers // 2, 1)
            outcome = campaign(pair.database, mode, rounds, arguments.seed, broken, pair)
        label = mode if broken == "none" else f"{mode}, with the jump turned off"
        return report(f"{name} and a replica", label, outcome=outcome)

    for name in ("PostgreSQL", "MariaDB", "MySQL"):
        outcomes.append(failing_over(name, "allocator", arguments.failovers))
    # Snowflakes wait out the lost leases each time.
    outcomes.append(failing_over("PostgreSQL", "snowflake", arguments.failovers // 10))
    controls = [
        failing_over(name, "allocator", 2, "never-jumps") for name in ("PostgreSQL", "MySQL")
    ]
print(
    f"{sum(each.keys for each in outcomes):,} keys:",
    dict(sum((each.faults for each in outcomes), Counter())),
)
sys.exit(any(each.repeats for each in outcomes) or not all(each.repeats for each in controls))
