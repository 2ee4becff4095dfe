"""One project with the usual packages, under each kind of key and under the stock keys."""

import json
import re

import pytest

from tests.packages.matrix import CONTROLS, DATABASES, KINDS, assert_as_printed, table


@pytest.mark.parametrize("name", DATABASES)
@pytest.mark.parametrize("kind", KINDS)
def test_the_manuals_table_is_what_happens(project, database, kind, name):
    failures = json.loads(project(database(name), kind, "run_checks.py").stdout)
    assert len(failures) > 25
    assert_as_printed(kind, name, failures)


def test_no_kind_fails_what_its_stock_key_passes():
    for title, failures in table().items():
        assert list(failures) == KINDS
        for control, ours in CONTROLS.items():
            assert all(failures[kind] <= failures[control] for kind in ours), title


def test_a_typeid_user_is_told_what_allauth_needs(project, database):
    said = project(database("sqlite"), "typeid", "-m", "django", "check").stderr
    assert "rowkey.W004" in said and "^accounts/password/reset/key/" in said


@pytest.mark.parametrize("kind", ["BigAutoField", "snowflake"])
def test_public_ids_in_the_admin_urls_and_rest_framework(project, database, kind):
    db = database("sqlite")
    project(db, kind, "-m", "django", "makemigrations", "shop")
    assert "public" not in (project.folder / "shop/migrations/0001_initial.py").read_text()
    assert "Ran 7 tests" in project(db, kind, "-m", "django", "test", "shop.public_checks").stderr


BEFORE = """
import json
from django.contrib.admin.models import LogEntry
from django.test import Client
from guardian.shortcuts import assign_perm
from rest_framework_simplejwt.tokens import AccessToken
from shop.models import *

user = User.objects.create_superuser("admin")
order = Rush.objects.create(customer=Customer.objects.create())
order.watchers.add(user)
assign_perm("view_rush", user, order)
LogEntry.objects.log_actions(user.pk, [order.customer], 1)
(client := Client()).force_login(user)
print(json.dumps([client.session.session_key, str(AccessToken.for_user(user)), str(order.pk)]))
"""
AFTER = """
import json, os
from auditlog.models import LogEntry as Audit
from django.contrib.admin.models import LogEntry
from django.test import Client
from guardian.shortcuts import get_objects_for_user
from shop.models import *

session, token, id = json.load(open("before.json"))
user, order = User.objects.get(username="admin"), Rush.objects.get()
assert str(user.pk).startswith("user_") == (os.environ["KIND"] == "typeid")
assert user.order_set.get().pk == order.pk
assert get_objects_for_user(user, "shop.view_rush", with_superuser=False).get() == order
assert LogEntry.objects.get().object_id == str(order.customer.pk)
(client := Client()).cookies["sessionid"] = session
assert client.get(f"/admin/shop/order/{id}/change/").status_code == 200
assert client.get("/rest/me/", headers={"Authorization": f"Bearer {token}"}).status_code == 200
assert client.get(f"/rest/orders/{id}/").json()["id"] == str(order.pk)
"""


@pytest.mark.parametrize("name", [*DATABASES, "mariadb"])
def test_a_live_project_goes_from_uuids_to_typeids_and_back(project, database, name):
    db, migrations = database(name), project.folder / "shop/migrations"

    def manage(kind, *arguments, **options):
        return project(db, kind, "-m", "django", *arguments, **options)

    manage("UUIDField", "makemigrations", "shop")
    manage("UUIDField", "migrate")
    before = manage("UUIDField", "shell", "-v0", "-c", BEFORE).stdout
    (project.folder / "before.json").write_text(before)
    manage("typeid", "makemigrations", "shop", "--name", "typeids")
    assert "use rowkey.django.ConvertKey" in manage("typeid", "migrate", check=False).stderr
    text = (file := migrations / "0002_typeids.py").read_text()
    about_keys = r"migrations\.AlterField(?=\([^)]*rowkey)"
    file.write_text(re.sub(about_keys, "rowkey.django.ConvertKey", text))
    manage("typeid", "migrate")
    manage("typeid", "shell", "-c", AFTER)
    manage("UUIDField", "migrate", "shop", "0001")
    manage("UUIDField", "shell", "-c", AFTER)
