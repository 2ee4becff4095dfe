import uuid
from datetime import UTC, datetime, timedelta, timezone

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rowkey import COMPILED, InvalidValueError, UnifiedId
from tests.support.vectors import published, recorded

OPERATIONS = {
    "FromString": UnifiedId.fnv1a,
    "FromBytes": lambda text: UnifiedId.fnv1a(text and bytes.fromhex(text)),
    "FromGuid": lambda text: UnifiedId.fnv1a(uuid.UUID(text)),
    "FromInt64": lambda text: UnifiedId.fnv1a(int(text)),
    "FromUInt64": lambda text: UnifiedId.fnv1a(int(text)),
    "NewFromInt64": lambda text: UnifiedId(int(text)),
    "NewFromUInt64": lambda text: UnifiedId(int(text)),
    "Parse": UnifiedId.parse,
    "TryParse": UnifiedId.try_parse,
    "PartitionKey": lambda text, *size: UnifiedId(int(text)).partition_key(*size),
    "PartitionNumber": lambda text, *size: UnifiedId(int(text)).partition_number(*size),
    "PartitionNumberAsString": lambda text, *size: UnifiedId(int(text)).partition_label(*size),
}
REFUSED = "refused"


def outcome(case, size):
    try:
        result = OPERATIONS[case["op"]](case["input"], *size)
    except InvalidValueError:
        return REFUSED
    if isinstance(result, UnifiedId):
        return [result, str(result.uint64), str(result.int64)]
    return REFUSED if result is None else str(result)


def expected(case, size):
    """The original's answer, with the differences that the manual lists."""
    operation, text, answer = case["op"], case["input"], case["expect"]
    if operation.endswith("Parse") and text:
        if text.strip(" \n") == "DNFPVU1LD2DA4":
            return ["DNFPVU1LD2DA4", "15834445116674749764", "-2612298957034801852"]
        if text == "0" * 13:
            return [text, "0", "0"]
        if text.strip() and not (text.isascii() and text.isprintable()):
            return REFUSED
    if "error" in answer or answer.get("ok") is False:
        return REFUSED
    if operation == "FromString" and any("\ud800" <= letter <= "\udfff" for letter in text):
        return REFUSED
    if "text" in answer:
        return [answer["text"], answer["uint64"], answer["int64"]]
    result = str(answer["result"])
    if operation == "PartitionKey":
        return result[: (size or [3])[0]]
    [count] = size or [32_768 if operation == "PartitionNumber" else 9_999]
    return str(min(int(result), count - 1)).zfill(len(result) if "String" in operation else 0)


def test_every_recorded_vector_of_the_original():
    cases = recorded("unified")["cases"]
    assert len(cases) == 400
    for case in cases:
        size = [case[name] for name in ("length", "count") if case.get(name) is not None]
        assert outcome(case, size) == expected(case, size), case


def test_published_fnv1a_vectors():
    for case in published("fnv1a64")["cases"][1:]:  # The first is empty, which Unified refuses.
        assert UnifiedId.fnv1a(bytes.fromhex(case["input_hex"])).uint64 == int(case["uint64"])


def test_new_ids_fall_evenly_into_16384_partition_keys():
    rounds, counts = 100 if COMPILED else 5, numpy.zeros(16_384)
    for _ in range(rounds):
        numbers = [int(id.partition_key(), 32) for id in UnifiedId.many(100_000)]
        counts += numpy.bincount(numbers, minlength=16_384)
    chi_squared = ((counts - counts.mean()) ** 2 / counts.mean()).sum()
    assert abs(chi_squared - 16_383) < 6 * (2 * 16_383) ** 0.5


@given(st.integers(1, 65_535), st.data())
def test_partition_ranges_hold_exactly_the_partition(count, data):
    number = data.draw(st.sampled_from([0, count // 2, count - 1]) | st.integers(0, count - 1))
    ranges = UnifiedId.partition_ranges(number, count)
    for first, last in ranges:
        assert first <= last
        assert {UnifiedId(end).partition_number(count) for end in (first, last)} == {number}
    for outside in (UnifiedId(ranges[0][0]).uint64 - 1, UnifiedId(ranges[-1][1]).uint64 + 1):
        assert outside in (-1, 2**64) or UnifiedId(outside).partition_number(count) != number


def test_at_gives_dotnet_ticks_in_utc():
    assert UnifiedId.at(datetime(1, 1, 1, tzinfo=UTC)) == UnifiedId.EMPTY
    local = datetime(2000, 1, 1, 2, 0, 0, 1, timezone(timedelta(hours=2)))
    assert UnifiedId.at(local).uint64 == 630_822_816_000_000_010
    for bad in (datetime(2000, 1, 1), 1_700_000_000, local.replace(year=1, hour=0)):
        with pytest.raises(InvalidValueError):
            UnifiedId.at(bad)


def test_only_empty_is_false_and_int_is_signed():
    assert not UnifiedId.EMPTY
    assert UnifiedId(1)
    assert int(UnifiedId(2**64 - 1)) == int(UnifiedId(numpy.int64(-1))) == -1


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("", "expected 13 characters, found 0"),
        ("DNFPVW1LD2DA4", "expected 0-9 or A-V at position 6, found 'W'"),
        ("GNFPVU1LD2DA4", "overflows 64 bits: expected 0 to F at position 1"),
        (2**64, "must be from"),
        (-(2**63) - 1, "must be from"),
    ],
)
def test_errors_say_what_was_expected_and_where(value, cause):
    with pytest.raises(InvalidValueError, match=cause):
        UnifiedId(value)
