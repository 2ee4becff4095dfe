import pytest
from hypothesis import given
from hypothesis import strategies as st

import rowkey
from rowkey import Snowflake, TypeId, Ulid
from rowkey.testing import frozen
from tests.support.vectors import at_ms, published


def kinds(text):
    return [reading.kind for reading in rowkey.inspect(text)]


def test_time_ordered_ids_are_read_first_as_what_they_are(keys):
    with frozen(seed=1) as clock:
        flake = Snowflake(keys).new()
        made = {"uuid7": rowkey.uuid7(), "ulid": Ulid.new(), "typeid": TypeId.new("user"),
                "sqlserver-comb": rowkey.sqlserver_comb(), "snowflake": flake,
                "tsid": Snowflake.to_tsid(flake)}  # fmt: skip
    for kind, id in made.items():
        first = rowkey.inspect(f" {id}\n")[0]
        assert (first.kind, first.time) == (kind, clock.now)


def test_ambiguous_text_lists_every_reading():
    assert kinds("DNFPVU1LD2DA4") == ["unified"]
    assert kinds("DNFPVT1KD2DA4") == ["unified", "tsid"]
    assert {"unified", "snowflake", "twitter", "discord", "sonyflake"} <= set(kinds(10**17))
    assert kinds(-5) == ["unified"]
    assert set(kinds(str(Ulid.new()).lower())) == {"ulid", "typeid"}
    assert set(kinds(rowkey.comb())) == {"uuid4", "comb", "sqlserver-comb"}


def test_a_reading_has_the_other_forms():
    id = Ulid.new()
    forms = rowkey.inspect(f"urn:uuid:{id.uuid}")[0].forms
    assert forms == {"uuid": str(id.uuid), "ulid": id, "typeid": id.lower()}


def test_times_of_the_published_uuids():
    for case in published("rfc9562")["cases"]:
        if case["version"] in (1, 6, 7):
            assert rowkey.inspect(case["uuid"])[0].time == at_ms(case["unix_ms"])


@given(
    st.text() | st.uuids().map(str) | st.integers().map(str) | st.from_regex("[0-7][0-9A-H]{25}")
)
def test_any_text_gives_a_list(text):
    assert all(reading.forms for reading in rowkey.inspect(text))


def test_junk_has_no_reading_and_other_types_are_refused():
    assert kinds("hello") == kinds("") == kinds("9" * 10**6) == []
    with pytest.raises(rowkey.WrongTypeError):
        rowkey.inspect(1.5)
