"""A unique id is added to a table that has rows, while another writer adds more."""

import contextlib
import sqlite3
import threading

import pytest
import sqlalchemy as sa
from django.db import migrations

import rowkey.django as fields
import rowkey.sqlalchemy as types
from rowkey._orm.filling import Filler
from tests.support.families import open_family

ROWS = 2500


@contextlib.contextmanager
def old_writer(db):
    """It knows nothing of the new column, so it fails once that is required."""
    stop, written = threading.Event(), []

    def write():
        while not stop.wait(0.003):
            with contextlib.suppress(Exception):
                db.sql(f"INSERT INTO parent (id) VALUES ({ROWS + len(written)})")
                written.append(1)

    (thread := threading.Thread(target=write)).start()
    try:
        yield written
    finally:
        stop.set()
        thread.join()


def add_with_django(family, nullable):
    step = migrations.AddField("parent", "public", fields.UlidField(unique=True, null=nullable))
    family.run(step, atomic=False)


def require_with_django(family):
    family.run(migrations.AlterField("parent", "public", fields.UlidField(unique=True)))


def add_with_alembic(family, nullable):
    with family.migration() as op, op.get_context().autocommit_block():
        op.add_column("parent", sa.Column("public", types.UlidType()))
        op.fill_ids("parent", "public", types.UlidType(), nullable=nullable)


def require_with_alembic(family):
    with family.migration() as op:
        op.fill_ids("parent", "public", types.UlidType(), nullable=False)


STEPS = {
    "django": (add_with_django, require_with_django),
    "sqlalchemy": (add_with_alembic, require_with_alembic),
}


@pytest.mark.parametrize("in_two_deploys", [False, True])
@pytest.mark.parametrize("name", ["sqlite", "postgresql", "mariadb", "mysql"])
def test_every_row_gets_an_id_of_its_own(database, framework, name, in_two_deploys):
    db, (add, require) = database(name), STEPS[framework]
    with open_family(framework, db, "stock integer") as family:
        db.sql("INSERT INTO parent (id) VALUES " + ",".join(f"({id})" for id in range(ROWS)))
        with old_writer(db) as written:
            add(family, nullable=in_two_deploys)
            if in_two_deploys:
                assert not db.sql(f"SELECT 1 FROM parent WHERE public IS NULL AND id < {ROWS}")
                db.sql("INSERT INTO parent (id) VALUES (-1), (-2)")
                require(family)
    count = ROWS + len(written) + 2 * in_two_deploys
    assert db.sql("SELECT count(*), count(DISTINCT public) FROM parent") == [(count, count)]
    with pytest.raises(Exception, match=r"(?i)null|default"):
        db.sql("INSERT INTO parent (id) VALUES (-3)")


@pytest.mark.parametrize("name", ["sqlite", "postgresql"])
def test_writers_are_held_off_from_the_last_pass_until_the_id_is_required(
    database, framework, name, monkeypatch
):
    db, fill, blocked = database(name), Filler.fill, []
    patience = "PRAGMA busy_timeout = 50" if name == "sqlite" else "SET lock_timeout = 50"

    def fill_and_write(self):
        fill(self)
        with sa.create_engine(db.sqlalchemy_url(), poolclass=sa.NullPool).connect() as other:
            other.exec_driver_sql(patience)
            try:
                other.exec_driver_sql(f"INSERT INTO parent (id) VALUES ({10 + len(blocked)})")
                other.commit()
                blocked.append(False)
            except sa.exc.OperationalError:
                blocked.append(True)

    monkeypatch.setattr(Filler, "fill", fill_and_write)
    with open_family(framework, db, "stock integer") as family:
        family.insert([1, 2])
        STEPS[framework][0](family, nullable=False)
    assert blocked == [False, True]
    assert db.sql("SELECT count(DISTINCT public) FROM parent") == [(3,)]


def test_on_sqlite_it_waits_for_a_writer_as_a_stock_migration_does(database, framework):
    db, (add, require) = database("sqlite"), STEPS[framework]
    with open_family(framework, db, "stock integer") as family:
        add(family, nullable=True)
        other = sqlite3.connect(db.name, check_same_thread=False)
        db.sql("INSERT INTO parent (id) VALUES (1)")
        other.execute("INSERT INTO parent (id) VALUES (2)")
        (later := threading.Timer(0.3, other.commit)).start()
        require(family)
        later.join()
        other.close()
    assert db.sql("SELECT count(DISTINCT public) FROM parent") == [(2,)]


def test_two_ids_in_one_migration_leave_no_pending_check(database):
    with open_family("django", database("postgresql"), "stock integer") as family:
        family.insert([1, 2, 3])
        family.run(
            *(migrations.AddField("parent", name, fields.UUID7Field(unique=True)) for name in "ab")
        )
        assert len({id for row in family.rows("parent").values_list("a", "b") for id in row}) == 6
