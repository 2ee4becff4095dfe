import uuid
from datetime import UTC, datetime, timedelta

import pytest

from rowkey import InvalidValueError, TypeId, Ulid, uuid7, uuid7_at, uuid7_bounds, uuid7_time
from tests.support.vectors import at_ms, published

NOON = datetime(2024, 6, 1, 12, tzinfo=UTC)
MS = timedelta(milliseconds=1)


def test_published_vectors():
    for case in published("rfc9562")["cases"]:
        value = uuid.UUID(case["uuid"])
        if case["version"] == 7:
            assert uuid7_time(value) == at_ms(case["unix_ms"])
            assert uuid7_at(at_ms(case["unix_ms"])).hex[:13] == value.hex[:13]
        else:
            with pytest.raises(InvalidValueError, match="not a version 7"):
                uuid7_time(value)


def test_bounds_include_both_ends_and_no_more():
    lowest, highest = uuid7_bounds(NOON, NOON + MS)
    assert (lowest.hex[12:], highest.hex[12:]) == ("70008" + "0" * 15, "7fffb" + "f" * 15)
    inside = [lowest <= uuid7_at(NOON + n * MS) <= highest for n in range(-1, 3)]
    assert inside == [False, True, True, False]
    with pytest.raises(InvalidValueError, match="after the end"):
        uuid7_bounds(NOON + MS, NOON)


@pytest.mark.parametrize("at", [uuid7_at, Ulid.at, TypeId.at])
def test_at_is_random_and_leaves_the_live_generator_alone(at):
    future = NOON.replace(year=2200)
    assert at(future) != at(future)
    assert uuid7_time(uuid7()) <= datetime.now(UTC)
    for bad, cause in [(datetime(2024, 1, 1), "naive"), (1.7e9, "float"), (at_ms(-1), "1970")]:
        with pytest.raises(InvalidValueError, match=cause):
            at(bad)
