"""`rowkey stamp`, as a whole command"""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy
import polars
import pyarrow as pa
import pyarrow.compute
import pyarrow.csv
import pyarrow.parquet as pq

from benchmarks.harness import Peer, Row, calls

GIGABYTE = 10**9
READ_CSV = "import pyarrow.csv as c; r = c.open_csv(source); "
COPY_BATCHES = "\nfor b in r: w.write(b)\nw.close()"
SYNC = "\nimport os; os.fsync(os.open(target, os.O_RDONLY))"
# A format's size, the least ratio, and the peer that reads and writes it unchanged.
FORMATS = {
    "csv": (GIGABYTE, 2, "pyarrow", READ_CSV + "w = c.CSVWriter(target, r.schema)" + COPY_BATCHES),
    "parquet": (
        GIGABYTE // 4,
        1 / 1.5,
        "pyarrow",
        "import pyarrow.parquet as p; f = p.ParquetFile(source); r = f.iter_batches(); "
        "w = p.ParquetWriter(target, f.schema_arrow)" + COPY_BATCHES,
    ),
    "csv.zst": (
        GIGABYTE // 10,
        None,
        "pyarrow",
        READ_CSV + "import pyarrow; o = pyarrow.output_stream(target); "
        "w = c.CSVWriter(o, r.schema)" + COPY_BATCHES + "; o.close()",
    ),
    "jsonl": (
        GIGABYTE // 4,
        None,
        "Polars",
        "import polars; polars.scan_ndjson(source).sink_ndjson(target)",
    ),
}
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

    with pa.output_stream(path) as file:
        if path.suffix == ".jsonl":
            while path.stat().st_size < size:
                file.write(polars.DataFrame(table()).write_ndjson().encode())
            return
        writer = pq.ParquetWriter if path.suffix == ".parquet" else pyarrow.csv.CSVWriter
        with writer(file, table().schema) as out:
            while path.stat().st_size < size:
                out.write_table(table())


def python(code, *arguments):
    return subprocess.check_output([sys.executable, "-c", code, *arguments])


def stamp(source, target, *options):
    """Returns the most megabytes of memory that it used."""
    return int(python(PEAK_KILOBYTES, "stamp", source, target, "--force", *options)) // 1000


def fill(path, size):
    with open(path, "wb") as file:
        file.writelines([bytes(2**20)] * (size >> 20))
        os.fsync(file.fileno())


def rows():
    for form, (size, least, library, copying) in FORMATS.items():
        with tempfile.TemporaryDirectory() as folder:
            source, small, target = (
                Path(folder, f"{name}.{form}") for name in ("in", "small", "out")
            )
            write(source, size)
            write(small, size // 10)
            os.sync()
            copy = f"import sys; source, target = sys.argv[1:]; {copying}{SYNC}"
            peer = Peer(
                f"{library}, reading and writing it", partial(python, copy, source, target), least
            )
            for options in (["--kind", "uuid7"], ["--derive", "shop", "sku"]):
                case = f"{size // 10**6:,} MB of {form}, `{' '.join(options)}`"
                ours = partial(stamp, source, target, *options)
                peak = ours()
                disk = Peer("writing as many zeros", partial(fill, target, target.stat().st_size))
                yield from calls(case, ours, peer, *[disk] * (form == "csv"), rounds=2, unit="s")
            less = stamp(small, target, *options)
            yield Row(f"{case}: memory", peak, "a tenth of the rows", less, 0.8, "MB")
