"""An allocated key against the stock key, in both ORMs and on every database.

A test that takes `key` runs twice, with the stock key as its control.
"""

import contextlib

import pytest

import rowkey

pytestmark = pytest.mark.parametrize("name", ["sqlite", "postgresql", "mariadb", "mysql"])
with_control = pytest.mark.parametrize("key", ["stock", "ours"])
either_width = pytest.mark.parametrize("bits", ["", "32"])


@pytest.fixture
def db(database, name):
    return database(name)


def fill_and_delete_the_last(orders, db, table="orders"):
    """Returns the highest key that the table has held."""
    orders.bulk(range(100))
    [(highest,)] = db.sql(f"SELECT max(id) FROM {table}")
    db.sql(f"DELETE FROM {table} WHERE id > {highest - 5}")
    db.sql("INSERT INTO order_lines VALUES (3)")
    return highest


def has_generator(db):
    try:
        db.sql("INSERT INTO orders (code) VALUES (-1)")
    except Exception as error:
        assert "id" in str(error)
        return False
    db.sql("DELETE FROM orders WHERE code = -1")
    return True


@either_width
def test_a_new_column_has_a_generator_or_a_counter_and_never_both(open_orders, db, name, bits):
    orders = open_orders(db, f"ours{bits}", create=True)
    assert orders.save() == 1
    assert has_generator(db) is (name == "postgresql")
    assert bool(rowkey.Allocator(db.counters_url).counters()) is (name != "postgresql")


@either_width
def test_adopting_and_going_back_reissue_no_deleted_key(open_orders, db, name, bits):
    orders = open_orders(db, f"stock{bits}", create=True)
    assert fill_and_delete_the_last(orders, db) == 100
    orders.migrate(f"ours{bits}")
    assert open_orders(db, f"ours{bits}").save() == 101
    assert has_generator(db) is (name == "postgresql")
    db.sql("DELETE FROM orders WHERE id = 101")
    orders.roll_back_to(f"stock{bits}")
    assert 101 < orders.save() < 125
    assert db.sql("SELECT count(*) FROM orders JOIN order_lines ON id = order_id") == [(1,)]


def test_a_table_that_was_always_ours_can_become_stock(open_orders, db):
    orders = open_orders(db, "ours", create=True)
    highest = fill_and_delete_the_last(orders, db)
    if db.server and db.server.scheme == "postgresql":
        db.sql("ALTER TABLE orders ALTER id DROP IDENTITY")  # As rowkey 0.1 made it.
        rowkey.Allocator(db.url).advance("orders", highest)
    orders.migrate("stock")
    assert orders.save() == highest + 1
    assert has_generator(db)


def test_deploying_before_the_migration_reissues_no_deleted_key(open_orders, db):
    fill_and_delete_the_last(open_orders(db, "stock", create=True), db)
    assert open_orders(db, "ours").save() == 101


@with_control
def test_a_renamed_table_reissues_no_deleted_key(open_orders, db, key):
    orders = open_orders(db, key, create=True)
    fill_and_delete_the_last(orders, db)
    orders.rename("purchases")
    assert open_orders(db, key, table="purchases").save() == 101


@pytest.mark.parametrize("table", ["Order's 100% ü", "select"])
def test_an_odd_table_name_stays_a_name(open_orders, db, name, table, framework):
    if framework == "django":  # It takes a percent sign for a parameter.
        table = table.replace("%", "")
    # Alembic cannot read a serial column whose sequence has an apostrophe in its name.
    is_readable = (framework, name) != ("sqlalchemy", "postgresql") or "'" not in table
    orders = open_orders(db, "stock" if is_readable else "ours32", create=True, table=table)
    orders.save(id=50)
    orders.migrate("ours")
    orders.bulk([1], "ignore")
    assert [orders.save(id=2**63 - 1), orders.save() > 51] == [2**63 - 1, True]


@with_control
def test_a_table_has_one_source_with_and_without_its_schema(open_orders, db, name, key, framework):
    if (key, name, framework) == ("stock", "sqlite", "django"):
        key = "ours32"  # There, the stock key cannot be inserted under a schema's name.
    schema = {"sqlite": "main", "postgresql": "public"}.get(name, db.name)
    bare = open_orders(db, key, create=True)
    fill_and_delete_the_last(bare, db)
    qualified = open_orders(db, key, schema=schema)
    made = [each.save() for each in (qualified, bare) * 25]
    assert made[0] == min(made) == 101
    assert len(set(made)) == 50


@with_control
@pytest.mark.parametrize(("bits", "stray"), [("", 2**63 - 1), ("32", 2**31 - 1), ("32", 2**40)])
def test_an_explicit_key_that_is_rejected_or_rolled_back_stops_nothing(
    open_orders, db, name, key, bits, stray
):
    orders = open_orders(db, key + bits, create=True)
    orders.save(code=1)
    with pytest.raises(Exception, match=r"(?i)unique|duplicate|range"):
        orders.save(id=stray, code=1)
    assert orders.save() < 10
    if key == "ours" or name in ("sqlite", "postgresql"):  # InnoDB follows such a key for good.
        with contextlib.suppress(Exception):
            orders.save(id=stray, commit=False)
        assert orders.save() < 10


@pytest.mark.parametrize(("bits", "top"), [("", 2**63 - 1), ("32", 2**31 - 1)])
def test_stray_keys_move_nothing_and_a_series_in_the_top_half_does(open_orders, db, bits, top):
    orders = open_orders(db, f"ours{bits}", create=True)
    made = [orders.save(id=id) for id in (top, None, top - 1, top // 2 + 5, 700, None)]
    assert (made[1], made[-1]) == (1, 701)
    assert 701 < open_orders(db, f"ours{bits}").save() < 750
    db.sql("DELETE FROM orders")
    db.sql(f"INSERT INTO orders (id) VALUES ({top // 4 * 3}), ({top // 4 * 3 + 1}), ({top})")
    assert open_orders(db, f"ours{bits}").save() == top // 4 * 3 + 2


def another_writer_adds_rows(db, name, key, count=30):
    """With keys of its own where it must, or the stock key would be put to the test as well."""
    [(highest,)] = db.sql("SELECT max(id) FROM orders")
    for number in range(1, count + 1):
        id = "DEFAULT" if (name, key) == ("postgresql", "stock") else highest + number
        db.sql(f"INSERT INTO orders VALUES ({id}, {-highest - number})")


@with_control
@pytest.mark.parametrize("conflicts", ["ignore", "update"])
def test_another_writers_rows_are_not_taken_for_conflicts(open_orders, db, name, key, conflicts):
    orders = open_orders(db, key, create=True)
    orders.save(code=0)
    another_writer_adds_rows(db, name, key)
    orders.bulk(range(1, 6), conflicts)
    assert db.sql("SELECT count(*), sum(code) FROM orders") == [(36, 15 - sum(range(2, 32)))]


@with_control
def test_beside_another_writers_rows_one_insert_fails_at_most(open_orders, db, name, key):
    orders, failures = open_orders(db, key, create=True), 0
    orders.save()
    for _ in range(2):
        another_writer_adds_rows(db, name, key)
        order = orders.Order()
        try:
            orders.save(order)
        except orders.Conflict:
            failures += 1
            orders.save(order)  # The same object.
        orders.save()
    assert failures <= 2 * (key == "ours")
    assert db.sql("SELECT count(*) FROM orders") == [(65,)]


def test_a_rollback_reissues_no_key(open_orders, db):
    orders = open_orders(db, "ours", create=True)
    assert [orders.save(commit=False), orders.save()] == [1, 2]


@with_control
def test_a_fixture_can_drop_and_make_the_schema_for_each_test(open_orders, db, key):
    orders = open_orders(db, key)
    for _ in range(9):
        orders.create()
        assert len({orders.save() for _ in range(5)}) == 5
        for table in ("order_lines", "orders", "rowkey_counters"):
            db.sql(f"DROP TABLE IF EXISTS {table}")
        if not db.server:
            db.counters_url.unlink(missing_ok=True)


def test_objects_get_their_keys_ahead_and_keep_them(open_orders, db):
    orders = open_orders(db, "ours", create=True)
    objects = [orders.Order(), orders.Order(id=7), orders.Order()]
    orders.assign_keys(iter(objects))
    assert [each.id for each in objects] == [8, 7, 9]
    assert orders.save() == 10
    orders.save(*objects)
    assert sorted(db.sql("SELECT id FROM orders")) == [(7,), (8,), (9,), (10,)]
    with pytest.raises(rowkey.WrongTypeError):
        orders.assign_keys(["no model"])


@with_control
def test_an_object_with_a_key_ahead_is_never_saved_over_a_row(open_orders, db, name, key):
    orders = open_orders(db, key, create=True)
    order = orders.Order(code=1)
    if key == "stock" and name != "postgresql":
        with pytest.raises(rowkey.InvalidValueError, match="no sequence"):
            orders.assign_keys([order])
        return
    orders.assign_keys([order])
    db.sql(f"INSERT INTO orders VALUES ({order.id}, 2)")
    with pytest.raises(orders.Conflict):
        orders.save(order)
    assert db.sql("SELECT code FROM orders") == [(2,)]
    assert order.id == 1
