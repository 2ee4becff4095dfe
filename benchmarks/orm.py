"""Integer keys through the ORMs, in microseconds a parent with its child"""

import tempfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.harness import Row, timed
from tests.support import servers
from tests.support.databases import Database
from tests.support.shops import open_shop

PARENTS = 20_000
OURS = ["allocated", "snowflake"]


def rows():
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        postgres, mysql = map(stack.enter_context, [servers.PostgreSQL(), servers.MySQL()])
        for framework in ("sqlalchemy", "django"):
            for label, home in {
                "SQLite": folder / framework,
                "PostgreSQL": postgres,
                "MySQL": mysql,
            }.items():
                yield from rows_of(framework, label, Database(home))


def rows_of(framework, label, database):
    with ExitStack() as stack:
        shops = {
            kind: stack.enter_context(open_shop(framework, kind, database))
            for kind in [*OURS, "identity", "uuid4"]
        }
        for bulk, steps in [(False, 40), (True, 4)]:
            if (framework, label, bulk) == ("django", "MySQL", True):
                del shops["identity"]  # Django cannot learn those parents' keys at all.
            seconds = inserting(shops, bulk, steps)
            batches_better = (framework, label, bulk) == ("sqlalchemy", "MySQL", True)
            for kind in OURS:
                for peer, target in [("identity", 2 if batches_better else 1), ("uuid4", 1)]:
                    case = f"{framework}, {label}, {'in bulk' if bulk else 'one by one'}: {kind}"
                    if (kind, peer, label, bulk) == ("allocated", "identity", "PostgreSQL", True):
                        target = 0.9
                    if peer in seconds:
                        yield Row(case, seconds[kind], peer, seconds[peer], target, "µs")


def inserting(shops, bulk, steps, parents=PARENTS):
    """The kinds take turns at a share of the parents, and each one's median share counts."""
    share = parents // steps
    work = {kind: partial(shop.insert, range(share), bulk) for kind, shop in shops.items()}
    return {kind: seconds * 1e6 / share for kind, seconds in best_of(work, steps, median).items()}


def best_of(work, rounds, summary=min):
    seconds = {name: [] for name in work}
    for _ in range(rounds):
        for name, job in work.items():
            seconds[name].append(timed(job))
    return {name: summary(taken) for name, taken in seconds.items()}
