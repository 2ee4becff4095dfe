"""The changelog's steps for frames and files give what rowkey 0.1.0 gave without them."""

import pyarrow as pa
import pytest

from rowkey import columns
from tests.support.files import refusal, stamp


def test_frames():
    raw = columns.with_derived(pa.table({"raw": [bytes(range(16))]}), {"raw": "bytes"})
    assert raw["id"].to_pylist() == [-2575896819616514389]
    wide = columns.with_derived(pa.table({"n": [1]}), "n", bits=128, text=False)
    assert wide["id"][0].as_py().hex() == "d219cc776a7d892686d6f5e5c12c3df8"


@pytest.mark.parametrize(
    ("data", "step", "written"),
    [
        (
            b"id,a\n7, e\xcc\x81\n",
            ["--replace-column", "--type", "a=text"],
            b"id,a\nF2UUPSE964OAM, e\xcc\x81\n",
        ),
        (b'a\tb\n1\t"x\n2\ty"\n', ["--quotes"], b'id\ta\tb\n4TVG877FD383G\t1\t"x\n2\ty"\n'),
    ],
    ids=["padded", "quoted"],
)
def test_files(data, step, written):
    assert step[0] in refusal(data, "--derive", "a", "--force")
    assert stamp(data, "--derive", "a", *step) == written
