"""Every kind, through both ORMs, on three databases."""

import pytest

from rowkey import Allocator
from tests.support.processes import in_children, needs_fork
from tests.support.shops import KINDS, open_shop

pytestmark = [
    pytest.mark.parametrize("framework", ["sqlalchemy", "django"]),
    pytest.mark.parametrize("name", ["sqlite", "postgresql", "mariadb"]),
]


@pytest.mark.parametrize("kind", KINDS)
def test_insert_read_filter_order_page_join_and_roll_back(database, framework, name, kind):
    with open_shop(framework, kind, database(name)) as shop:
        lost = shop.insert([0, 0], commit=False)
        ids = shop.insert(range(10)) + shop.insert(range(10, 50), bulk=True)
        assert len({*ids, *lost}) == 52
        assert shop.numbers(ids[3], str(ids[20]).lower(), *lost) == [3, 20]
        paged = shop.page(size=7)
        while following := shop.page(str(paged[-1]), 7):
            paged += following
        if (kind, name) == ("sqlserver-comb", "mariadb"):  # Its UUID type has an order of its own.
            paged.sort()
        assert paged == sorted(ids, key=int if kind == "compact-unified" else None)
        assert shop.joined(30) == [ids[30]]
        assert {type(id) for id in ids + paged + shop.joined(30)} == {KINDS[kind][0]}
        with pytest.raises(Exception, match="junk") as refusal:
            shop.insert([0], id="junk")
        assert isinstance(getattr(refusal.value, "orig", refusal.value), ValueError)


@needs_fork
@pytest.mark.parametrize("kind", ["allocated", "snowflake", "unified", "comb", "typeid"])
def test_four_processes_insert_at_once(database, framework, name, kind):
    with open_shop(framework, kind, database(name)) as shop:
        ids = shop.insert([0])
        shop.close()
        for made in in_children(
            lambda: shop.insert(range(5)) + shop.insert(range(30), bulk=True), 4
        ):
            assert isinstance(made, list), made
            ids += made
        assert sorted(shop.page()) == sorted(ids)
        assert len(set(ids)) == 141


def test_the_first_block_is_above_the_rows_and_each_database_has_its_own(database, framework, name):
    db = database(name)
    with (
        open_shop(framework, "allocated", db) as shop,
        open_shop(framework, "allocated", database(name)) as other,
    ):
        db.sql("INSERT INTO allocated_parent (id, number) VALUES (500, 0)")
        assert shop.insert([1]) + other.insert([1]) + shop.insert([2], bulk=True) == [501, 1, 502]


def test_a_bulk_insert_reserves_what_it_needs_at_once(database, framework, name):
    db = database(name)
    with open_shop(framework, "allocated", db) as shop:
        assert shop.insert(range(500), bulk=True) == list(range(1, 501))
    if name == "postgresql":
        assert db.sql("SELECT last_value FROM allocated_parent_id_seq") == [(500,)]
    else:
        assert Allocator(db.counters_url).counters()["allocated_parent"] == 500


@pytest.mark.parametrize("bulk", [False, True])
def test_an_explicit_key_moves_the_counter_past_it(database, framework, name, bulk):
    with open_shop(framework, "allocated", database(name)) as shop:
        made = [shop.insert([0], bulk, id)[0] for id in (None, 5, None, 9000, None, 3, None)]
        assert made == [1, 5, 6, 9000, 9001, 3, 9002]
