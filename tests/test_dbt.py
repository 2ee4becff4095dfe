import shutil
import sys

import pytest

from rowkey import InvalidValueError
from tests.support import warehouse
from tests.support.processes import run

pytest.importorskip("dbt.adapters.duckdb")

from rowkey.dbt import Plugin


def test_dbt_builds_the_warehouse_on_four_threads(tmp_path):
    shutil.copytree(warehouse.EXAMPLE / "dbt", tmp_path, dirs_exist_ok=True)
    for day in warehouse.DAYS:
        run(sys.executable, "-m", "dbt.cli.main", "build", "--vars", f"day: {day}", cwd=tmp_path)
    warehouse.check(tmp_path)


@pytest.mark.parametrize(
    "config", [{"sequences": {"a": "b"}}, {"sequence": {}}, {"url": "a", "sequences": ["a"]}]
)
def test_a_mistake_in_the_profile_is_named(config):
    with pytest.raises(InvalidValueError, match="sequences"):
        Plugin.create("rowkey.dbt", config=config)
