import contextlib
import os

import pytest
from hypothesis import settings

import rowkey
from tests.support import servers
from tests.support.databases import Database

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")

for variable in ("ROWKEY_URL", "ROWKEY_ALLOW_NON_DURABLE"):
    os.environ.pop(variable, None)

MAY_SKIP_IN_CI = ("SQL Server", "published vectors")


def pytest_report_header():
    return f"rowkey: {'compiled' if rowkey.COMPILED else 'pure Python'}, from {rowkey.__file__}"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    strict = report.skipped and os.environ.get("ROWKEY_TEST_NO_SKIPS")
    if strict and not any(reason in str(report.longrepr) for reason in MAY_SKIP_IN_CI):
        report.outcome, report.longrepr = "failed", f"may not skip here: {report.longrepr}"
    return report


# A whole module skips while it is collected.
pytest_make_collect_report = pytest_runtest_makereport


@pytest.fixture(scope="session")
def server():
    """`server(name)` starts that server at its first use."""
    started = {}
    with contextlib.ExitStack() as stack:

        def get(name):
            if name not in started:
                kind = servers.BY_NAME[name]
                made = kind(get("postgresql")) if name == "pgbouncer" else kind()
                try:
                    started[name] = stack.enter_context(made)
                except servers.NotInstalled as missing:
                    pytest.skip(str(missing))
            return started[name]

        yield get


@pytest.fixture
def database(server, tmp_path):
    """`database(name)` is a new, empty database on that server, or a SQLite file."""
    files = (tmp_path / f"test{number}.db" for number in range(100))
    return lambda name: Database(next(files)) if name == "sqlite" else Database(server(name))


@pytest.fixture
def keys(tmp_path):
    with rowkey.Allocator(tmp_path / "keys.db") as allocator:
        yield allocator
