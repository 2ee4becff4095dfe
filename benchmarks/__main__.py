"""Time rowkey and its peers, interleaved in one run. Run it on a machine that is otherwise idle."""

import argparse
import importlib
import os
import platform

import rowkey
from benchmarks.harness import HEADER

GROUPS = [
    "ids",
    "values",
    "public",
    "allocator",
    "commands",
    "orm",
    "fields",
    "trees",
    "sql",
    "audit",
    "columns",
    "loads",
    "files",
    "spark",
]

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"of {', '.join(GROUPS)}")
arguments = parser.parse_args()

build = "compiled" if rowkey.COMPILED else "pure Python"
print(f"rowkey {rowkey.__version__} ({build}), Python {platform.python_version()},", end=" ")
print(f"{os.cpu_count()} cores")
rows = []
for group in arguments.groups or GROUPS:
    module = importlib.import_module(f"benchmarks.{group}")
    print(f"\n## {module.__doc__}\n\n{HEADER}")
    for row in module.rows():
        rows.append(row)
        print(row, flush=True)

print(f"\n## The ten worst, against the target or else an even ratio\n\n{HEADER}")
print(*sorted(rows, key=lambda row: row.ratio / (row.target or 1))[:10], sep="\n")
