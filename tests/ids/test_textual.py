"""What UnifiedId, Ulid and TypeId have in common."""

import copy
import json
import pickle
import re
import sys
import uuid

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rowkey import InvalidValueError, Snowflake, TypeId, Ulid, UnifiedId
from tests.support.processes import run


class UserId(TypeId, prefix="user"):
    pass


each_class = pytest.mark.parametrize("cls", [UnifiedId, Ulid, TypeId, UserId])


def from_number(cls, number):
    return cls(number >> 64) if cls is UnifiedId else cls.from_uuid(uuid.UUID(int=number))


@each_class
@given(numbers=st.lists(st.integers(0, 2**64 - 1).map(lambda n: n * (2**64 + 1)), min_size=2))
def test_text_round_trips_and_sorts_as_the_unsigned_number(cls, numbers):
    ids = [from_number(cls, number) for number in sorted(numbers)]
    assert ids == sorted(ids) == [cls(str(id)) for id in ids]
    back = [id.uint64 * (2**64 + 1) if cls is UnifiedId else id.uuid.int for id in ids]
    assert back == sorted(numbers)


@each_class
@given(number=st.integers(0, 2**128 - 1), at=st.integers(0, 31), cut=st.integers(0, 2),
       insert=st.text(st.characters(), max_size=2), junk=st.text())  # fmt: skip
def test_any_text_parses_as_the_pattern_says_or_raises_our_error(
    cls, number, at, cut, insert, junk
):
    good = from_number(cls, number)
    for text in (good[:at] + insert + good[at + cut :], junk):
        trimmed = text if issubclass(cls, TypeId) else text.strip(" \t\n\v\f\r")
        if re.fullmatch(cls._pattern_and_example()[0], trimmed):
            assert cls(text).lower() == trimmed.lower()
        else:
            with pytest.raises(InvalidValueError, match="expected"):
                cls(text)
            assert cls.try_parse(text) is None


@given(st.integers(0, 2**64 - 1), st.text())
def test_tsid_text_round_trips_or_raises_our_error(number, junk):
    assert Snowflake.from_tsid(Snowflake.to_tsid(number).lower()) == number
    with pytest.raises(InvalidValueError):
        Snowflake.from_tsid(junk + "U")


@each_class
def test_ids_pickle_copy_and_serialize_as_text(cls):
    id = cls.new()
    twins = [pickle.loads(pickle.dumps(id, protocol)) for protocol in range(6)]
    for twin in [*twins, copy.copy(id), copy.deepcopy(id)]:
        assert (twin, type(twin), hash(twin)) == (id, cls, hash(str(id)))
    assert json.dumps({id: id}) == f'{{"{id}": "{id}"}}'
    assert repr(id) == f"{cls.__name__}('{id}')"
    assert b"rowkey.ids" not in pickle.dumps(id)
    with pytest.raises(AttributeError, match="immutable"):
        id.note = 1


@each_class
def test_orjson_writes_a_string(cls):
    id = cls.new()
    assert pytest.importorskip("orjson").dumps([id]) == f'["{id}"]'.encode()


@each_class
@pytest.mark.parametrize("value", [None, True, 1.0, b"0" * 13, uuid.uuid4()], ids=type)
def test_other_types_are_refused(cls, value):
    with pytest.raises(InvalidValueError, match=f"not {type(value).__name__}"):
        cls(value)


def test_mypy_tells_typed_ids_apart(tmp_path):
    (tmp_path / "use.py").write_text(
        "import rowkey\n"
        "class UserId(rowkey.TypeId, prefix='user'): ...\n"
        "class TeamId(rowkey.TypeId, prefix='team'): ...\n"
        "good: UserId = UserId.new()\n"
        "bad: UserId = TeamId.new()\n"
        "key: int = next(rowkey.Allocator('keys.db').sequence('orders'))\n"
    )
    done = run(sys.executable, "-m", "mypy", "--strict", "use.py", cwd=tmp_path, check=False)
    assert re.findall(r"^(\S+) error", done.stdout, re.MULTILINE) == ["use.py:5:"]
