import enum
import hashlib
import struct
import uuid
from collections import Counter
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal

import numpy
import pytest
import xxhash
from hypothesis import given
from hypothesis import strategies as st

from rowkey import InvalidValueError, Ulid, UnifiedId, derive_uuid

MOMENT = datetime(2024, 2, 29, 12, 30, 15, 250_000, tzinfo=UTC)


def documented(part):
    """The framing again, from the manual's table alone."""

    def sized(tag, data):
        return tag + struct.pack("<I", len(data)) + data

    match part:
        case None:
            return b"n"
        case bool():
            return b"b" + bytes([part])
        case int() if -(2**63) <= part < 2**63:
            return b"i" + struct.pack("<q", part)
        case int():
            return sized(b"I", str(part).encode())
        case str():
            return sized(b"s", part.encode())
        case bytes():
            return sized(b"y", part)
        case uuid.UUID():
            return b"u" + part.bytes
        case datetime():
            since = part - datetime(1970, 1, 1, tzinfo=UTC)
            seconds = since.days * 86_400 + since.seconds
            return b"t" + struct.pack("<qI", seconds, since.microseconds * 1000)
        case date():
            return b"d" + struct.pack("<q", (part - date(1970, 1, 1)).days)
    sign, digits, exponent = part.normalize().as_tuple()
    text = f"{'-' * sign}{''.join(map(str, digits))}e{exponent}" if part else "0e0"
    return sized(b"m", text.encode())


parts = st.lists(
    st.one_of(
        st.none(), st.booleans(), st.integers(), st.text(), st.binary(max_size=400), st.uuids(),
        st.dates(), st.datetimes(timezones=st.just(UTC)), st.decimals(-(10**9), 10**9, places=6),
        st.builds(Decimal.scaleb, st.integers(-999, 999).map(Decimal), st.integers(-400, 400)),
    ),
    min_size=1,
    max_size=40,
)  # fmt: skip


@given(parts)
def test_derived_ids_are_standard_hashes_of_the_documented_framing(parts):
    framed = b"".join(map(documented, parts))
    assert UnifiedId.derive(*parts).uint64 == xxhash.xxh64_intdigest(framed)
    digest = bytearray(hashlib.sha256(framed).digest()[:16])
    digest[6], digest[8] = digest[6] & 0x0F | 0x80, digest[8] & 0x3F | 0x80
    assert derive_uuid(*parts) == uuid.UUID(bytes=bytes(digest))


def test_every_length_agrees_with_xxhash():
    for size in range(600):
        parts = (b"x" * size, MOMENT, uuid.UUID(int=size))[: size % 3 + 1]
        expected = xxhash.xxh64_intdigest(b"".join(map(documented, parts)))
        assert UnifiedId.derive(*parts).uint64 == expected


@pytest.mark.parametrize(
    ("parts", "text", "wide"),
    [
        (("shop-12", 41), "4O4B4GVIHPAM5", "3279ce0b-26e3-88c9-9ee1-5da9ca2e730b"),
        ((None, True, -1, 2**64), "BI5R118ICIG1F", "2749fe62-f033-8cb7-9198-aa307d1638a2"),
        (
            ("é", b"\x00\xff", uuid.UUID(int=1)),
            "DJJL6UUT7GG0L",
            "ec8dfa47-caa5-82c1-b51d-238502556891",
        ),
        (
            (MOMENT, date(1969, 12, 31), Decimal("-1.50")),
            "22O54R11JOI5T",
            "30cb56c3-b753-8b03-a783-27d914775da2",
        ),
    ],
)
def test_results_never_change(parts, text, wide):
    assert (UnifiedId.derive(*parts), str(derive_uuid(*parts))) == (text, wide)


def test_different_tuples_differ():
    tuples = [("12-", "3"), ("12", "-3"), (None,), ("",), (b"",), (1,), ("1",), (True,), ("", ""),
              (Decimal(1),), (-1,), (2**64 - 1,), (date(1970, 1, 2),), (0,), (False,)]  # fmt: skip
    assert len({UnifiedId.derive(*parts) for parts in tuples}) == len(tuples)


class Size(enum.StrEnum):
    SMALL = "small"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (numpy.int8(5), 5),
        (Decimal("1.50"), Decimal("1.5")),
        (Decimal("-0.00"), Decimal(0)),
        (Decimal("1E+2"), Decimal(100)),
        (MOMENT.astimezone(timezone(timedelta(hours=5, minutes=30))), MOMENT),
        (Ulid("01ARZ3NDEKTSV4RRFFQ69G5FAV"), "01ARZ3NDEKTSV4RRFFQ69G5FAV"),
        (Size.SMALL, "small"),
        (bytearray(b"a"), b"a"),
    ],
)
def test_only_the_value_counts(one, other):
    assert UnifiedId.derive(one) == UnifiedId.derive(other)


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ((), "at least one"),
        ((1.5,), "float"),
        (("\ud800",), "surrogate"),
        ((datetime(2024, 1, 1),), "naive"),
        ((Decimal("NaN"),), "NaN"),
        (([1],), "not list"),
        ((numpy.array([1, 2]),), "not ndarray"),
        ((10**5000,), "2048 bits"),
    ],
    ids=range(8),
)
def test_bad_parts_are_refused(parts, cause):
    with pytest.raises(InvalidValueError, match=cause):
        UnifiedId.derive(*parts)


def test_similar_text_spreads_over_partitions_unlike_with_fnv1a():
    def reached(make):
        return len(Counter(make(f"user-{n}").partition_number(1024) for n in range(1, 1001)))

    assert reached(UnifiedId.fnv1a) == 18
    assert reached(UnifiedId.derive) > 600
