"""`rowkey stamp`, as a whole command"""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy
import pyarrow as pa
import pyarrow.compute
import pyarrow.csv
import pyarrow.parquet as pq

from benchmarks.harness import Peer, Row, calls

GIGABYTE = 10**9
UNCHANGED = {
    "csv": "import pyarrow.csv as c; r = c.open_csv(source); w = c.CSVWriter(target, r.schema)",
    "parquet": "import pyarrow.parquet as p; f = p.ParquetFile(source); r = f.iter_batches(); "
    "w = p.ParquetWriter(target, f.schema_arrow)",
}
COPY_BATCHES = "for b in r: w.write(b)\nw.close()"
PEAK_KILOBYTES = (
    "import sys, rowkey._cli; assert not rowkey._cli.main(sys.argv[1:]); "
    "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
)


def write(path, size):
    chance, rows = numpy.random.default_rng(1), 500_000

    def table():
        numbers = {
            name: pa.array(chance.integers(0, top, rows))
            for name, top in {"shop": 10**4, "sku": 10**9, "cents": 10**6, "note": 10**18}.items()
        }
        texts = {name: numbers[name].cast(pa.string()) for name in ("shop", "note")}
        return pa.table(
            numbers
            | {
                name: pa.compute.binary_join_element_wise(name, text, " ")
                for name, text in texts.items()
            }
        )

    writer = pyarrow.csv.CSVWriter if path.suffix == ".csv" else pq.ParquetWriter
    with writer(path, table().schema) as out:
        while path.stat().st_size < size:
            out.write_table(table())


def python(code, *arguments):
    return subprocess.check_output([sys.executable, "-c", code, *arguments])


def rows():
    for form, opening in UNCHANGED.items():
        with tempfile.TemporaryDirectory() as folder:
            source, small, target = (
                Path(folder, f"{name}.{form}") for name in ("in", "small", "out")
            )
            write(source, GIGABYTE)
            write(small, GIGABYTE // 10)
            copy = f"import sys; source, target = sys.argv[1:]; {opening}\n" + COPY_BATCHES

            def stamp(source, *options, target=target):
                return (
                    int(python(PEAK_KILOBYTES, "stamp", source, target, "--force", *options))
                    // 1000
                )

            for options in (["--kind", "uuid7"], ["--derive", "shop", "sku"]):
                case = f"1 GB of {form}, `{' '.join(options)}`"
                peer = Peer(
                    "pyarrow, reading and writing it",
                    partial(python, copy, source, target),
                    1 / 1.5,
                )
                yield from calls(case, partial(stamp, source, *options), peer, rounds=2, unit="s")
                peak = stamp(source, *options)
                yield Row(f"{case}: memory", peak, "the limit", 500, 1, "MB")
                yield Row(
                    f"{case}: memory",
                    peak,
                    "a tenth of the rows",
                    stamp(small, *options),
                    0.8,
                    "MB",
                )
