from datetime import date
from pathlib import Path

import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from rowkey import UnifiedId
from rowkey._cli import main
from tests.support.files import COUNT, refusal

ROWS = {
    "day": [date(2024, 1, 2), date(2024, 1, 3), None],
    "shop": ["a/é", "b", "b"],
    "n": [1, 2, 3],
}


@pytest.fixture(autouse=True)
def lake(own_folder):
    pq.write_to_dataset(pa.table(ROWS), "in", ["day", "shop"])
    for name in ("_SUCCESS", ".part.crc", "_common_metadata"):
        Path("in", name).touch()


def read(folder):
    return polars.read_parquet(f"{folder}/**/*.parquet", hive_partitioning=True).sort("n")


def test_partition_columns_are_fields_and_stay_in_the_paths():
    assert main(["stamp", "in", "out", "--derive", "day", "Shop", "n", "--type", "day=date"]) == 0
    keyed = read("out")
    assert keyed["id"].to_list() == [
        int(UnifiedId.derive(*row)) for row in zip(*ROWS.values(), strict=True)
    ]
    assert keyed.drop("id").equals(read("in"))
    assert [path.name for path in Path("out").iterdir() if path.is_file()] == ["_SUCCESS"]


def test_a_folder_is_replaced_only_when_asked_even_in_place():
    assert "--force" in refusal(None, *COUNT, target="in")
    assert main(["stamp", "in", "in", *COUNT, "--force"]) == 0
    assert read("in")["id"].to_list() == [1, 2, 3]
    assert [path.name for path in Path().iterdir()] == ["in"]


@pytest.mark.parametrize(
    ("extra", "options", "target", "cause"),
    [
        (None, ["--derive", "day"], "out", "as in --type day=date"),
        (None, ["--derive", "shop", "--type", "shop=int"], "out", "in day=2024-01-02"),
        (None, [*COUNT, "--name", "shop", "--replace-column"], "out", "partitioned by 'shop'"),
        (None, COUNT, "in/out", "inside the other"),
        (None, COUNT, "-", "must be one too"),
        ("in/_delta_log/0.json", COUNT, "out", "is a Delta table"),
        ("in/metadata/v1.metadata.json", COUNT, "out", "is an Iceberg table"),
        ("in/day=1/a.csv", COUNT, "out", "a.csv is not Parquet"),
        ("out/letter.txt", [*COUNT, "--force"], "out", "other things than Parquet"),
    ],
    ids=range(9),
)
def test_mistakes_are_named_and_leave_nothing(extra, options, target, cause):
    if extra:
        Path(extra).parent.mkdir(exist_ok=True)
        Path(extra).touch()
    assert cause in refusal(None, *options, target=target)
