"""The vectors that the manual offers to other languages."""

import hashlib
import json
from datetime import date
from decimal import Decimal
from uuid import UUID

import pandas
import pytest
import xxhash

from rowkey import KeyCipher, PublicIds, UnifiedId, columns, derive_uuid
from tests.support.processes import ROOT

VECTORS = json.loads((ROOT / "docs/vectors.json").read_text("utf-8"))
READERS = {
    "null": lambda _: None,
    "bool": bool,
    "int": int,
    "text": str,
    "bytes": bytes.fromhex,
    "uuid": UUID,
    "date": date.fromisoformat,
    "time": pandas.Timestamp,
    "decimal": Decimal,
    "float": float,
}


@pytest.mark.parametrize("case", VECTORS["derived"], ids=lambda case: case["framed"][:20])
def test_derived_ids(case):
    id, wide = UnifiedId(case["derive_text"]), UUID(case["derive_uuid"])
    framed = bytes.fromhex(case["framed"])
    assert (xxhash.xxh64_intdigest(framed), int(case["derive"])) == (id.uint64, int(id))
    hashed = int.from_bytes(hashlib.sha256(framed).digest()[:16])
    assert wide.int == hashed & ~(0xF << 76 | 3 << 62) | 8 << 76 | 2 << 62

    parts = [READERS[part["type"]](part["value"]) for part in case["parts"]]
    types = ["float" if isinstance(part, float) else None for part in parts]
    for bits, expected in [(64, id), (128, str(wide))]:
        found = columns.derive(*([part] for part in parts), types=types, bits=bits, text=True)
        assert found.to_pylist() == [expected]
    if not any(types):
        assert (UnifiedId.derive(*parts), derive_uuid(*parts)) == (id, wide)


@pytest.mark.parametrize(
    ("group", "cipher", "name"),
    [("key_cipher", KeyCipher, "name"), ("public_ids", PublicIds, "prefix")],
)
def test_ciphers(group, cipher, name):
    assert len(VECTORS[group]) > 10
    for case in VECTORS[group]:
        made, key = cipher(case["secret"], case[name]), int(case["key"])
        assert (made.encrypt(key), made.decrypt(case["id"])) == (case["id"], key)
