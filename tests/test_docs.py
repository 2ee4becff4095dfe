"""The manual's examples run."""

import os
import re
import subprocess
import sys
import sysconfig

import pytest

from tests.support.processes import ROOT, needs_fork, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PAGES.remove(ROOT / "docs/packages.md")  # It runs with the packages that it needs.

# What a page leaves to the reader's project: the code before its examples, and after them.
AROUND = {
    "django.md": (
        """
import django, django.conf, pathlib
pathlib.Path("shop").mkdir()
database = {"ENGINE": "django.db.backends.sqlite3", "NAME": "shop.db"}
django.conf.settings.configure(INSTALLED_APPS=["shop"], DATABASES={"default": database})
django.setup()
__name__ = "shop.models"
""",
        """
from django.db import connection, migrations
from django.db.migrations.state import ProjectState
migration = migrations.Migration("convert", "shop")
migration.operations = operations
with connection.schema_editor() as editor:
    editor.create_model(Customer), editor.create_model(Order)
import_orders(Customer.objects.create(), 3)
with connection.schema_editor() as editor:
    migration.apply(ProjectState.from_apps(django.apps.apps), editor)
query = "SELECT count(*) FROM shop_order WHERE public LIKE 'order%'"
assert connection.cursor().execute(query).fetchone() == (3,)
""",
    ),
    "sqlalchemy.md": (
        "",
        """
from alembic.migration import MigrationContext
from alembic.operations import Operations
with Session(engine) as session, session.begin():
    session.add(Order(user=User()))
with engine.begin() as connection, Operations.context(MigrationContext.configure(connection)):
    upgrade()
    assert len(connection.exec_driver_sql("SELECT user_id FROM orders").scalar()) == 26
    downgrade()
    assert connection.scalar(select(Order.user_id)).startswith("user_")
""",
    ),
}


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


def pages_with(language):
    found = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", found, ids=[page.name for page in found])


@pages_with("python")
def test_python_examples_run(page, tmp_path):
    before, after = AROUND.get(page.name, ("", ""))
    (tmp_path / "page.py").write_text("\n".join([before, *blocks(page, "python"), after]), "utf-8")
    run(sys.executable, "page.py", cwd=tmp_path)


@needs_fork
@pages_with("console")
def test_commands_print_what_is_shown(page, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    for step in re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.MULTILINE)[1:]:
        command, _, shown = step.partition("\n")
        assert subprocess.check_output(command, shell=True, cwd=tmp_path, text=True) == shown
