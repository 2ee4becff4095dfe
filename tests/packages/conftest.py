import json
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.support.processes import run


def pytest_runtest_setup():
    if not find_spec("sqladmin"):
        pytest.skip('the third-party packages are not installed: pip install ".[test-packages]"')


@pytest.fixture
def project(tmp_path):
    """`project(db, kind, *arguments)` runs Python in a copy of the Django project."""
    folder = shutil.copytree(Path(__file__).with_name("project"), tmp_path / "project")

    def python(db, kind, *arguments, **options):
        settings = {"KIND": kind, "DATABASE": json.dumps(db.django_settings())}
        settings["DJANGO_SETTINGS_MODULE"] = "settings"
        return run(sys.executable, *arguments, cwd=folder, env=settings, **options)

    python.folder = folder
    return python
