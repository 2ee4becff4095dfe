"""`rowkey compare` on a PostgreSQL whose buffers and log are smaller than the index.

Usage: python -m benchmarks.index_cost [OPTION...], with the options of that command.
"""

import sys

from rowkey._cli import main
from tests.support.servers import PostgreSQL

with PostgreSQL("shared_buffers=32MB", "max_wal_size=64MB", "min_wal_size=32MB") as server:
    sys.exit(main(["compare", "--url", server.url("postgres"), "--rows", "3000000", *sys.argv[1:]]))
