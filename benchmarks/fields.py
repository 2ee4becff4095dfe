"""Id columns beside the stock column of their value, in microseconds a row or a lookup"""

import tempfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from benchmarks.harness import Row
from benchmarks.orm import best_of, inserting
from tests.support import servers
from tests.support.databases import Database
from tests.support.shops import open_shop

STOCK = {"uuid7": "uuid4", "unified": "text", "ulid": "text", "typeid": "text"}
LABELS = {"uuid4": "the stock UUID column", "text": "the stock text column"}
ONE_BY_ONE, IN_BULK, LOOKUPS = 2_000, 20_000, 200


def rows():
    with tempfile.TemporaryDirectory() as folder, servers.PostgreSQL() as postgres:
        for framework in ("sqlalchemy", "django"):
            for label, home in {"SQLite": Path(folder, framework), "PostgreSQL": postgres}.items():
                for what, taken in timings(framework, Database(home)):
                    for kind, stock in STOCK.items():
                        case = f"{framework}, {label}, {what}: {kind}"
                        yield Row(case, taken[kind], LABELS[stock], taken[stock], 1 / 1.2, "µs")


def timings(framework, database):
    with ExitStack() as stack:
        shops = {
            kind: stack.enter_context(open_shop(framework, kind, database))
            for kind in [*STOCK, *LABELS]
        }
        yield "inserting one by one", inserting(shops, False, 20, ONE_BY_ONE)
        yield "inserting in bulk", inserting(shops, True, 10, IN_BULK)
        count = ONE_BY_ONE + IN_BULK
        for what, work, per in [
            ("reading objects", lambda shop: shop.read, count),
            ("reading ids alone", lambda shop: shop.page, count),
            (
                "looking up one",
                lambda shop: partial(look_up, shop, shop.page(size=LOOKUPS)),
                LOOKUPS,
            ),
        ]:
            seconds = best_of({kind: work(shop) for kind, shop in shops.items()}, 7)
            yield what, {kind: each * 1e6 / per for kind, each in seconds.items()}


def look_up(shop, ids):
    for id in ids:
        shop.numbers(str(id) if isinstance(id, str) else id)
