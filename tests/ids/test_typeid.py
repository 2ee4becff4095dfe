import uuid

import pytest
from typeid import TypeID

from rowkey import InvalidValueError, TypeId
from tests.support.vectors import published


class UserId(TypeId, prefix="user"):
    pass


def test_published_vectors():
    vectors = published("typeid")
    for case in vectors["valid"]:
        id = TypeId(case["typeid"])
        assert (id.prefix, str(id.uuid)) == (case["prefix"], case["uuid"])
        assert TypeId.from_uuid(uuid.UUID(case["uuid"]), case["prefix"]) == case["typeid"]
    for case in vectors["invalid"]:
        assert TypeId.try_parse(case["typeid"]) is None, case


def test_typeid_python_reads_ours_and_we_read_its():
    for ours in TypeId.many(200, "api_key"):
        assert str(TypeID.from_string(str(ours)).uuid) == str(ours.uuid)
        theirs = TypeID("api_key")
        assert (TypeId(str(theirs)).prefix, str(TypeId(str(theirs)).uuid)) == (
            "api_key",
            str(theirs.uuid),
        )


def test_a_subclass_takes_no_other_prefix():
    assert UserId.new().prefix == UserId.new("user").prefix == "user"
    for other in ("team", "users", "use", ""):
        with pytest.raises(InvalidValueError, match=f"expected the prefix 'user', found '{other}'"):
            UserId(TypeId.new(other))
        with pytest.raises(InvalidValueError, match="has the prefix 'user'"):
            UserId.new(other)


@pytest.mark.parametrize("prefix", ["User", "_a", "a_", "a1", "é", "a" * 64, 5])
def test_bad_prefixes_are_refused(prefix):
    with pytest.raises(InvalidValueError, match="prefix"):
        TypeId.new(prefix)
    with pytest.raises(InvalidValueError, match="prefix"):
        type("Bad", (TypeId,), {}, prefix=prefix)
