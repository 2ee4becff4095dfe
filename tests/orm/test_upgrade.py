"""The changelog's step, on tables that rowkey 0.1.0 wrote and the migrations that made them."""

import json
import re
import shutil
import sys

import pytest

from tests.support.processes import ROOT, run

RELEASED = ROOT / "tests/vectors/release-0.1"
WRITTEN = json.loads((RELEASED / "written.json").read_text())

SET_UP = """
import json, sys
import django, sqlalchemy as sa, rowkey, tables
from alembic import command, config
from django.core.management import call_command

database, url, users = json.loads(sys.argv[1])
django.conf.settings.configure(INSTALLED_APPS=["shop"], DATABASES={"default": database})
django.setup()
from shop.models import Order, User
session = sa.orm.Session(sa.create_engine(url))

def with_django(user):
    found = Order.objects.select_related("user").get(**{f"user__{k}": v for k, v in user.items()})
    return {name: str(getattr(found.user, name)) for name in user}

def with_sqlalchemy(user):
    query = sa.select(tables.User).join(tables.Order).where(tables.Order.user_id == user["id"])
    matches = [getattr(tables.User, name) == value for name, value in user.items()]
    found = session.scalars(query.where(*matches)).one()
    return {name: str(getattr(found, name)) for name in user}
"""
WITHOUT_THE_STEP = """
for find in (with_django, with_sqlalchemy):
    try:
        find(users[0])
    except rowkey.ColumnTypeError as error:
        print(error)
"""
WITH_THE_STEP = """
call_command("makemigrations", check=True, dry_run=True)
call_command("migrate")
with session.bind.begin() as connection:
    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", ".")
    command.upgrade(settings, "head")
    command.check(settings)
for user in users:
    assert with_django(user) == with_sqlalchemy(user) == user
assert Order.objects.create(user=User.objects.create()).id > 2
session.add(tables.Order(user_id=users[0]["id"]))
session.commit()
"""


def add_compact(folder):
    kinds = "TypeId|typeid|UnifiedId|unified|Ulid|ulid|UUID7|uuid7|Uuid|(?:SqlServer)?Comb|\\w*comb"
    call = re.compile(rf"(rowkey\.\w+\.(?:{kinds})(?:Field|Type|_key)\()([^)]*)\)")
    for file in folder.rglob("*.py"):
        with_it = lambda found: f"{found[1]}{found[2] and found[2] + ', '}compact=True)"  # noqa: E731
        file.write_text(call.sub(with_it, file.read_text()))


@pytest.mark.parametrize("name", ["sqlite", "postgresql", "mariadb", "mysql"])
def test_its_tables_raise_until_compact_is_added_and_then_open_whole(database, name, tmp_path):
    db, folder = database(name), shutil.copytree(RELEASED, tmp_path / "project")
    for statement in WRITTEN[name]:
        db.sql(statement)
    given = json.dumps([db.django_settings(), db.sqlalchemy_url(), WRITTEN["users"]])

    def python(code):
        return run(sys.executable, "-c", SET_UP + code, given, cwd=folder).stdout

    assert python(WITHOUT_THE_STEP).count("add compact=True") == 2
    add_compact(folder)
    python(WITH_THE_STEP)
