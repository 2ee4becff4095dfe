"""A real project, driven through its management commands."""

import json
import re
import shutil
import sys
from pathlib import Path

import pytest

from rowkey import Allocator
from tests.support.processes import rowkey, run

DATA_MIGRATION = """
from django.db import migrations

def insert(apps, editor):
    for name in ("Order", "Event", "User", "Ticket"):
        model = apps.get_model("shop", name)
        model.objects.using(editor.connection.alias).bulk_create([model()])
        model().save(using=editor.connection.alias)

class Migration(migrations.Migration):
    dependencies = [("shop", "0001_initial")]
    operations = [migrations.RunPython(insert)]
"""


@pytest.fixture(params=["sqlite", "postgresql", "mariadb"])
def db(request, database, tmp_path, monkeypatch):
    db = database(request.param)
    databases = {"default": db.django_settings(), "other": database("sqlite").django_settings()}
    shutil.copytree(Path(__file__).with_name("project"), tmp_path / "project")
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.setenv("DATABASES", json.dumps(databases))
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "settings")
    return db


def manage(*arguments):
    done = run(sys.executable, "-m", "django", *arguments)
    return done.stdout + done.stderr


def test_migrations_settle_use_no_key_and_can_insert_rows(db):
    manage("makemigrations", "shop")
    assert "No changes" in manage("makemigrations", "--check")
    migrations = Path("shop/migrations")
    paths = re.findall(r"rowkey[.\w]*", (migrations / "0001_initial.py").read_text())
    assert all(re.fullmatch(r"rowkey\.django(\.\w+Field)?", path) for path in paths)
    (migrations / "0002_rows.py").write_text(DATA_MIGRATION)
    manage("migrate")
    assert sorted(db.sql("SELECT id FROM shop_order")) == [(1,), (2,)]
    assert Allocator("shared-keys.db").counters() == {"shop_ticket": 2}

    db.sql("INSERT INTO shop_order (id, note) VALUES (900, '')")
    assert (
        "shop_order\t900\n"
        in rowkey("sync", "--django", "settings", "--database", "default").stdout
    )
    if "postgresql" in db.url:
        assert db.sql("SELECT last_value FROM shop_order_id_seq") == [(900,)]
    else:
        assert Allocator(db.counters_url).counters()["shop_order"] >= 900


def test_the_projects_own_tests_pass_in_parallel(db):
    manage("makemigrations", "shop")
    report = manage("test", "shop.checks", "--parallel", "2", "--noinput")
    assert "Ran 21 tests" in report


def test_an_identity_column_is_replaced_in_place(db):
    models = Path("shop/models.py")
    ours = models.read_text()
    models.write_text(
        ours.replace("AllocatedField(primary_key=True)", "models.BigAutoField(primary_key=True)")
    )
    create = [
        "shell",
        "-v0",
        "-c",
        "from shop.models import Order; print(Order.objects.create().id)",
    ]
    for source, expected in [(models.read_text(), "1\n"), (ours, "2\n")]:
        models.write_text(source)
        manage("makemigrations", "shop")
        manage("migrate")
        assert manage(*create) == expected
