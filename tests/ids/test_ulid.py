from datetime import UTC, datetime, timedelta

import pytest
from ulid import ULID

from rowkey import InvalidValueError, TypeId, Ulid
from tests.support.vectors import at_ms, published


def test_published_vectors():
    vectors = published("ulid")
    for case in vectors["cases"] + vectors["own_inputs"]:
        if "error" in case:
            assert Ulid.try_parse(case["text"]) is None
            continue
        id = Ulid(case["text"])
        assert (id, id.uuid.hex) == (case["text"].upper(), case["hex"])
        if int(case["unix_ms"]) < 253_402_300_800_000:
            assert id.time == at_ms(case["unix_ms"])


def test_python_ulid_reads_ours_and_we_read_its():
    for ours, theirs in zip(Ulid.many(200), (ULID() for _ in range(200)), strict=True):
        assert ULID.from_str(ours).to_uuid() == ours.uuid
        assert Ulid(str(theirs)).uuid == theirs.to_uuid()
        assert Ulid(str(theirs)).time == at_ms(theirs.milliseconds)


def test_a_time_that_datetime_cannot_hold_is_our_error():
    with pytest.raises(InvalidValueError, match="9999"):
        _ = Ulid("7" + "Z" * 25).time


def test_bounds_hold_every_ulid_of_their_milliseconds_and_no_other():
    start = datetime(2025, 1, 1, tzinfo=UTC)
    end, ms = start + timedelta(hours=1), timedelta(milliseconds=1)

    def theirs(when, filler):
        return str(ULID(ULID.from_datetime(when).bytes[:6] + filler * 10))

    lowest, highest = Ulid.bounds(start, end)
    assert (lowest, highest) == (theirs(start, b"\0"), theirs(end, b"\xff"))
    assert theirs(start - ms, b"\xff") < lowest < Ulid.at(end) < highest < theirs(end + ms, b"\0")
    assert TypeId.bounds(start, end, "a") == (f"a_{lowest.lower()}", f"a_{highest.lower()}")
    with pytest.raises(InvalidValueError, match="after the end"):
        Ulid.bounds(end, start)
