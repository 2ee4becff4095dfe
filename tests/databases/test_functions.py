"""What `rowkey sql` prints, on a server, against the Python functions."""

import random
import uuid
from datetime import UTC, datetime, timedelta

import psycopg
import pytest
import sqlalchemy as sa
from alembic.migration import MigrationContext
from alembic.operations import Operations
from django.db import migrations, models
from sqlalchemy import orm

import rowkey
from rowkey import InvalidValueError, TypeId, Ulid, UnifiedId
from rowkey.django import TypeIdField
from rowkey.sqlalchemy import typeid_key
from tests.support import processes
from tests.support.databases import Database
from tests.support.families import open_family
from tests.support.vectors import published


@pytest.fixture(scope="module")
def call(server):
    """Installed twice by a plain user, and called where others shadow the built-in functions."""
    db = Database(server("postgresql"))
    db.sql(f"CREATE USER {db.name}; CREATE SCHEMA ids AUTHORIZATION {db.name}; CREATE SCHEMA traps")
    db.sql("GRANT USAGE ON SCHEMA traps TO PUBLIC")
    db.sql("CREATE FUNCTION traps.gen_random_uuid() RETURNS uuid LANGUAGE sql RETURN NULL::uuid")
    db.sql("CREATE FUNCTION traps.get_byte(bytea, int) RETURNS int LANGUAGE sql RETURN 0")
    script = processes.rowkey("sql").stdout
    with psycopg.connect(db.server.url(db.name, user=db.name), autocommit=True) as connection:
        connection.execute(f"SET search_path = ids; {script}; {script}")
        connection.execute("SET search_path = traps, pg_catalog")

        def call(name, *arguments, times=1):
            marks = ", ".join(["%s"] * len(arguments))
            query = f"SELECT ids.rowkey_{name}({marks}) FROM generate_series(1, {times})"
            values = [value for (value,) in connection.execute(query, arguments)]
            return values if times > 1 else values[0]

        yield call


def test_new_ids_are_of_their_kinds_and_differ(call):
    start = datetime.now(UTC) - timedelta(milliseconds=2)
    uuids = call("uuid7", times=500)
    uuids += [Ulid(id).uuid for id in call("ulid", times=500) if id == id.upper()]
    uuids += [TypeId(id).uuid for id in call("typeid", "a_b", times=500) if id.startswith("a_b_")]
    assert len(set(uuids)) == 1500
    assert all(start <= rowkey.uuid7_time(each) <= datetime.now(UTC) for each in uuids)
    assert TypeId(call("typeid", "")).prefix == ""
    before, combs, after = rowkey.comb(), call("comb", times=500), rowkey.comb()
    assert {(each.version, each.hex[:4] in (before.hex[:4], after.hex[:4])) for each in combs} == {
        (4, True)
    }
    words = [UnifiedId(id).uint64 for id in call("unified", times=500)]
    assert all(150 < sum(word >> bit & 1 for word in words) < 350 for bit in range(64))


def test_conversions_agree_with_python(call):
    chance = random.Random(1)
    for number in [0, 2**128 - 1, *(1 << bit for bit in range(128)), chance.getrandbits(128)]:
        value, id = uuid.UUID(int=number), UnifiedId(number % 2**64)
        ulid, typeid = Ulid.from_uuid(value), TypeId.from_uuid(value, "x" * 63)
        assert (call("ulid_text", value), call("typeid_text", "x" * 63, value)) == (ulid, typeid)
        assert call("ulid_uuid", f" {ulid.lower()}\n") == call("typeid_uuid", typeid) == value
        assert (call("to_text", int(id)), call("from_text", id.lower())) == (id, int(id))
    assert call("typeid_text", "a", None) is call("from_text", None) is None


def outcome(parse, text):
    try:
        return parse(text)
    except (InvalidValueError, psycopg.errors.InvalidTextRepresentation):
        return "refused"


def test_they_refuse_what_python_refuses(call):
    parsers = {
        "ulid_uuid": (Ulid.new(), lambda text: Ulid(text).uuid),
        "typeid_uuid": (TypeId.new("a_b"), lambda text: TypeId(text).uuid),
        "from_text": (UnifiedId.new(), lambda text: int(UnifiedId(text))),
    }
    for name, (id, parse) in parsers.items():
        texts = ["", id[-26:], id[-27:], "x" * 61 + id, "x" * 60 + id, "9" * 10**5, f"{id}\n"]
        for at in (0, 1, 2, 3, 4, len(id) - 1):
            texts += [id[:at] + new + id[at + 1 :] for new in [*"078FGILOUWZuz_ é\x7f", "", "00"]]
        for text in texts:
            assert outcome(lambda text: call(name, text), text) == outcome(parse, text), text  # noqa: B023
    for prefix in ["A", "_a", "a_", "a1", "é", "a\n", "x" * 64, None]:
        assert outcome(lambda prefix: call("typeid", prefix), prefix) == "refused"


def test_published_vectors(call):
    vectors = published("typeid")
    for case in vectors["valid"]:
        value = uuid.UUID(case["uuid"])
        assert call("typeid_text", case["prefix"], value) == case["typeid"]
        assert call("typeid_uuid", case["typeid"]) == value
    for case in vectors["invalid"]:
        assert outcome(lambda text: call("typeid_uuid", text), case["typeid"]) == "refused"
    for case in published("ulid")["cases"]:
        expected = "refused" if "error" in case else Ulid(case["text"]).uuid
        assert outcome(lambda text: call("ulid_uuid", text), case["text"]) == expected


def test_as_a_default_they_serve_other_writers_beside_both_orms(database):
    db, script = database("postgresql"), processes.rowkey("sql").stdout
    default = models.Func(models.Value("a"), function="rowkey_typeid")
    key = TypeIdField(prefix="a", primary_key=True, db_default=default)
    with open_family("django", db, "stock integer") as family:
        columns = [("id", key), ("n", models.IntegerField())]
        family.run(migrations.RunSQL([script]), migrations.CreateModel("a", columns))
        db.sql("INSERT INTO f_a (n) SELECT generate_series(1, 3)")
        made = family.rows("a").create(n=4)
        assert len(set(family.rows("a").values_list("id"))) == 4 and made.id.prefix == "a"

    class Base(orm.DeclarativeBase):
        pass

    class B(Base):
        __tablename__ = "b"
        id = typeid_key("b", server_default=sa.func.rowkey_typeid("b"))
        n = orm.mapped_column(sa.Integer)

    with (engine := sa.create_engine(db.sqlalchemy_url())).begin() as connection:
        Operations(MigrationContext.configure(connection)).execute(script)
        Base.metadata.create_all(connection)
        connection.execute(
            sa.insert(B).from_select(["n"], sa.select(sa.func.generate_series(1, 3)))
        )
        assert len(set(connection.scalars(sa.select(B.id)))) == 3
    engine.dispose()
