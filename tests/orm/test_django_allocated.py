"""`AllocatedField` as Django's own auto field, in its migrations and its checks."""

import json
import sys
from decimal import Decimal
from importlib.util import find_spec
from pathlib import Path

import numpy
import pytest
from django.db import migrations, models

import rowkey
from rowkey.django import AllocatedField
from tests.support import servers
from tests.support.databases import Database
from tests.support.orders import opener
from tests.support.processes import run, script

each_database = pytest.mark.parametrize("name", ["sqlite", "postgresql", "mariadb", "mysql"])
with_control = pytest.mark.parametrize("key", ["stock", "ours"])


@pytest.fixture
def open_orders():
    with opener("django") as open_orders:
        yield open_orders


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Writes a project with one app, and returns a function that runs a command in it."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "settings")
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    (tmp_path / "shop/migrations").mkdir(parents=True)
    (tmp_path / "shop/migrations/__init__.py").touch()

    def write(database, body="pass", default="rowkey.django.AllocatedField"):
        Path("settings.py").write_text(
            f"DATABASES = {json.dumps({'default': database})}\n"
            f"INSTALLED_APPS = ['shop']\nDEFAULT_AUTO_FIELD = {default!r}\n"
        )
        Path("shop/models.py").write_text(
            "import rowkey.django\nfrom django.db import models\n"
            f"class Order(models.Model):\n    {body}\n"
            "    related = models.ManyToManyField('self')\n"
        )
        return lambda *command: run(sys.executable, "-m", "django", *command, check=False)

    return write


def test_it_is_an_auto_field_to_other_packages():
    wide, narrow = AllocatedField(primary_key=True), AllocatedField(primary_key=True, bits=32)
    assert isinstance(wide, models.BigAutoField)
    assert isinstance(narrow, models.AutoField)
    assert [each.get_internal_type() for each in (wide, narrow)] == ["BigAutoField", "AutoField"]
    second = AllocatedField(unique=True).clone()
    assert not isinstance(second, models.AutoField)
    assert second.deconstruct()[1:] == ("rowkey.django.AllocatedField", [], {"unique": True})


@pytest.mark.parametrize("name", ["sqlite", "postgresql", "mariadb"])
def test_default_auto_field_and_an_allocator_there_and_back(project, database, name):
    db = database(name)
    create = "o = Order.objects.create(); o.related.add(o); print(o.id); o.delete()"
    given = (
        "id = rowkey.django.AllocatedField(primary_key=True, allocator=rowkey.Allocator('k.db'))"
    )
    made = []
    for options in [{}, {"default": "django.db.models.BigAutoField"}, {}, {"body": given}]:
        manage = project(db.django_settings(), **options)
        for command in ("makemigrations", "migrate"):
            assert (done := manage(command)).returncode == 0, done.stderr
        made.append(manage("shell", "-v0", "-c", create).stdout)
    assert made == ["1\n", "2\n", "3\n", "4\n"]
    assert "No changes" in manage("makemigrations").stdout
    with pytest.raises(Exception, match="id"):
        db.sql("INSERT INTO shop_order " + ("VALUES ()" if name == "mariadb" else "DEFAULT VALUES"))
    assert manage("migrate", "shop", "0002").returncode == 0
    manage = project(db.django_settings(), default="django.db.models.BigAutoField")
    assert manage("shell", "-v0", "-c", create).stdout == "5\n"


@each_database
@with_control
def test_update_conflicts_gives_the_rows_keys_where_django_does(open_orders, database, name, key):
    orders = open_orders(db := database(name), key, create=True)
    orders.save(code=1)
    ids = [order.id for order in orders.bulk([2, 1], "update")]
    stored = [id for (id,) in db.sql("SELECT id FROM orders ORDER BY code DESC")]
    assert ids == ([None, None] if name == "mysql" else stored)


@each_database
@with_control
def test_an_explicit_key_of_another_type_stays_on_its_object(open_orders, database, name, key):
    orders = open_orders(database(name), key, create=True)
    assert [orders.save(id=id) for id in ("5", numpy.int64(7), Decimal(9))] == [5, 7, 9]


@each_database
def test_later_migrations_give_a_counted_column_no_generator(open_orders, database, name):
    orders = open_orders(db := database(name), "ours32", create=True)
    if name == "postgresql":
        db.sql("ALTER TABLE orders ALTER id DROP IDENTITY")  # As rowkey 0.1 made it.
    for change in (
        migrations.AddField("Order", "note", models.IntegerField(null=True, unique=True)),
        migrations.AlterField("Order", "id", orders.field("ours")),
        migrations.RenameField("Order", "note", "remark"),
    ):
        orders.apply(change)
        assert orders.save() < 50
        with pytest.raises(Exception, match="id"):
            db.sql("INSERT INTO orders (code) VALUES (1)")


@each_database
@with_control
def test_adding_the_key_numbers_the_rows_that_are_there(open_orders, database, name, key):
    orders = open_orders(db := database(name), key)
    orders.state.remove_model(orders.label, "line")
    orders.state.remove_model(orders.label, "order")
    fields = [("code", models.IntegerField(primary_key=True))]
    orders.apply(migrations.CreateModel("Order", fields, {"db_table": "orders"}))
    db.sql("INSERT INTO orders VALUES (50), (60)")
    orders.apply(
        migrations.AlterField("Order", "code", models.IntegerField()),
        migrations.AddField("Order", "id", orders.field(key)),
    )
    assert orders.save(code=1) == 3


def test_a_second_allocated_column_keeps_its_counter_through_a_renaming(open_orders, database):
    orders = open_orders(db := database("sqlite"), "ours", create=True)
    orders.apply(migrations.AddField("Order", "number", AllocatedField(null=True)))
    orders.bulk(range(30))
    db.sql("DELETE FROM orders")
    orders.apply(migrations.RenameField("Order", "number", "serial"))
    orders.save()
    assert db.sql("SELECT id, serial FROM orders") == [(31, 31)]


@with_control
def test_children_and_their_parents_get_keys_ahead(open_orders, database, key):
    orders = open_orders(database("postgresql"), key, create=True)
    link = models.OneToOneField(
        f"{orders.label}.Order", models.CASCADE, parent_link=True, primary_key=True
    )
    orders.apply(
        migrations.CreateModel("Rush", [("order_ptr", link)], bases=[f"{orders.label}.Order"])
    )
    objects = [orders.state.apps.get_model(orders.label, "Rush")(), orders.Order()]
    orders.assign_keys(objects)
    assert [each.pk for each in objects] == [1, 2]
    assert orders.save(*objects) == 2


@pytest.mark.parametrize(
    "default", ["django.db.models.BigAutoField", "rowkey.django.AllocatedField"]
)
def test_each_of_django_tenants_schemas_goes_on_from_its_own_keys(project, database, default):
    settings = database("postgresql").django_settings()
    manage = project(settings | {"ENGINE": "django_tenants.postgresql_backend"}, default=default)
    Path("clients").mkdir()
    Path("clients/models.py").write_text(
        "from django_tenants import models\n"
        "class Client(models.TenantMixin): pass\nclass Domain(models.DomainMixin): pass"
    )
    with open("settings.py", "a") as file:
        file.write(
            "SHARED_APPS, TENANT_APPS = ['django_tenants', 'clients'], ['shop']\n"
            "INSTALLED_APPS = [*SHARED_APPS, *TENANT_APPS, 'django.contrib.contenttypes']\n"
            "TENANT_MODEL, TENANT_DOMAIN_MODEL = 'clients.Client', 'clients.Domain'\n"
            "DATABASE_ROUTERS = ['django_tenants.routers.TenantSyncRouter']"
        )
    code = """
from django_tenants.utils import schema_context
for name in "ab": Client(schema_name=name).save(verbosity=0)
for name, count in [("a", 5), ("b", 1), ("a", 1), ("b", 1)]:
    with schema_context(name): print([Order.objects.create() for _ in range(count)][-1].id)
"""
    for command in [
        ("makemigrations", "clients", "shop"),
        ("migrate",),
        ("shell", "-v0", "-c", code),
    ]:
        assert (done := manage(*command)).returncode == 0, done.stderr
    assert done.stdout.split() == ["5", "1", "6", "2"]


def checked(manage):
    done = manage("check", "--database", "default")
    return done.stdout + done.stderr


@pytest.mark.parametrize("name", ["postgresql", "mariadb"])
def test_checks_report_a_table_that_cannot_be_made_and_a_missing_grant(project, database, name):
    db = database(name)
    user = f"checked_{db.name}"
    account = user if name == "postgresql" else f"{user}@'127.0.0.1'"
    db.sql(f"CREATE USER {account}")
    if name == "mariadb":
        db.sql(f"GRANT SELECT ON {db.name}.* TO {account}")
    body = "id = rowkey.django.SnowflakeField(primary_key=True)"
    assert "no issues" in checked(project(db.django_settings(), body))
    manage = project(db.django_settings(user), body)
    assert "rowkey.W001" in (report := checked(manage))
    assert "rowkey init --sql" in report
    rowkey.Allocator(db.url).initialize()
    assert "GRANT SELECT, INSERT, UPDATE" in checked(manage)
    db.sql(f"GRANT SELECT, INSERT, UPDATE ON rowkey_counters TO {account}")
    assert "no issues" in checked(manage)


def test_checks_refuse_an_unsafe_store_only_if_it_would_be_used(project, server):
    server("postgresql")
    with servers.PostgreSQL("fsync=off") as unsafe:
        db = Database(unsafe)
        assert "no issues" in checked(project(db.django_settings()))
        body = "id = rowkey.django.AllocatedField(primary_key=True, identity=False)"
        assert "rowkey.E001" in checked(project(db.django_settings(), body))
        db.sql("CREATE TABLE shop_order (id bigserial); CREATE USER bare")
        assert "rowkey.W002" in checked(project(db.django_settings("bare")))


def test_checks_report_a_generator_beside_the_counter_and_make_no_file(project, database):
    db = database("sqlite")
    db.sql("CREATE TABLE shop_order (id INTEGER PRIMARY KEY)")
    assert "rowkey.W003" in checked(project(db.django_settings()))
    assert not db.counters_url.exists()


def test_mssql_django_sets_no_identity_insert_for_our_key():
    """It needs no server to write the statement."""
    if not find_spec("mssql"):
        pytest.skip("mssql-django, the backend for SQL Server, is not installed")
    code = """
        import django, django.conf, types
        django.conf.settings.configure(DATABASES={"default": {"ENGINE": "mssql", "NAME": "db"}})
        from django.db import connection, models
        from mssql.compiler import SQLInsertCompiler
        from rowkey.django import AllocatedField, _counters
        _counters.bindings_of(connection)
        for key in (models.BigAutoField(primary_key=True), AllocatedField(primary_key=True)):
            key.set_attributes_from_name("id")
            options = types.SimpleNamespace(auto_field=key, db_table="t")
            [(sql, _)] = SQLInsertCompiler.fix_auto(None, [("INSERT", ())], options, [key], str)
            print("IDENTITY_INSERT" in sql, bool(key.db_type_suffix(connection)))
    """
    assert script(code).splitlines() == ["True True", "False False"]
