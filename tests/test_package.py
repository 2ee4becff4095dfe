import ast
import graphlib
import importlib
import os
import pickle
import re
import sys

import pytest

import rowkey
from tests.support.processes import ROOT, script

SOURCE = ROOT / "src/rowkey"


def test_the_build_is_whole_and_the_one_that_was_asked_for():
    asked = os.environ.get("ROWKEY_TEST_BUILD")
    assert asked in (None, "compiled" if rowkey.COMPILED else "plain")
    for types in SOURCE.rglob("*.pxd"):
        name = ".".join(types.relative_to(SOURCE.parent).with_suffix("").parts)
        assert importlib.import_module(name).__file__.endswith(".py") is not rowkey.COMPILED


def test_the_core_loads_no_third_party_module():
    code = """
        import sys
        before = set(sys.modules)
        from rowkey import *
        import rowkey.testing
        print(*{name.partition(".")[0] for name in set(sys.modules) - before})
    """
    loaded = set(script(code).split()) - sys.stdlib_module_names - {"_missing_stdlib_info"}
    # Each compiled module registers Cython's shared types under such a name.
    assert {name for name in loaded if "cython" not in name} == {"rowkey"}


def imports_of(path):
    """The modules of ours that a file names, for type checkers too."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                name = f"{getattr(node, 'module', '')}.{alias.name}".lstrip(".").split(".")
                if name[0] == "rowkey" and name[1:]:
                    yield name[1:]


def test_a_module_imports_only_from_the_layers_above():
    table = re.findall(
        r"^\| (`[a-z_].*?) \|", (ROOT / "docs/architecture.md").read_text("utf-8"), re.MULTILINE
    )
    layer = {name: depth for depth, row in enumerate(table) for name in re.findall(r"\w+", row)}
    for path in set(SOURCE.rglob("*.py")) - set(SOURCE.glob("__*.py")):
        own = path.relative_to(SOURCE).parts[0].removesuffix(".py")
        for top, *_ in imports_of(path):
            assert own in ("_cli", top) or layer[top] < layer[own], f"{path} imports {top}"


def test_the_allocators_modules_import_in_no_circle():
    graph = {
        path.stem: {name[1] for name in imports_of(path) if name[0] == "_allocation"}
        for path in (SOURCE / "_allocation").glob("*.py")
    }
    assert graph["allocator"] >= {"sequence"}
    graphlib.TopologicalSorter(graph).prepare()


def test_a_first_id_loads_few_of_our_modules():
    code = "import rowkey, sys; rowkey.uuid7(); print(*sys.modules)"
    assert 5 < sum(name.startswith("rowkey") for name in script(code).split()) < 20


def test_editors_see_the_names_that_are_loaded():
    tree = ast.parse((SOURCE / "__init__.py").read_text("utf-8"))
    [for_editors] = [node.body for node in tree.body if isinstance(node, ast.If)]
    seen = {node.names[0].asname: node.module for node in for_editors}
    assert sorted(seen) == rowkey.__all__
    for name, module in seen.items():
        assert getattr(importlib.import_module(module), name) is getattr(rowkey, name)


def test_what_the_first_release_pickled_or_wrote_in_migrations_still_loads():
    for text in ("01ARZ3NDEKTSV4RRFFQ69G5FAV", "user_01jgfjjz00e8t9v3m5qw2xk7rb", "DNFPVU1LD2DA4"):
        cls = {26: "Ulid", 31: "TypeId", 13: "UnifiedId"}[len(text)]
        pickled = f"crowkey\n{cls}\np0\n(V{text}\np1\ntp2\nRp3\n.".encode()
        assert pickle.dumps(pickle.loads(pickled), 0) == pickled
    code = """
        import rowkey.django
        from django.db.migrations.serializer import serializer_factory
        for default in (rowkey.uuid7, rowkey.comb, rowkey.sqlserver_comb, rowkey.Ulid.new):
            print(serializer_factory(default).serialize()[0])
    """
    assert script(code).split() == [
        f"rowkey.{name}" for name in ("uuid7", "comb", "sqlserver_comb", "Ulid.new")
    ]


def test_a_new_database_is_one_folder(tmp_path):
    (tmp_path / "firebird").mkdir()
    (tmp_path / "firebird/__init__.py").write_text(
        "from rowkey._databases.sqlite import SQLite\n"
        "DATABASE = type('Firebird', (SQLite,), {'names': ('firebird',), 'title': 'Firebird'})()"
    )
    code = """
        import sqlite3, rowkey._databases
        rowkey._databases.__path__.append(".")
        store = rowkey.SqlStore("firebird", lambda: sqlite3.connect("keys.db"))
        print(store.reserve("a", 5, 0), "Firebird" in repr(store))
    """
    assert script(code, cwd=tmp_path) == "5 True"


@pytest.mark.parametrize(
    ("extra", "missing"),
    [
        ("sqlalchemy", "sqlalchemy"),
        ("django", "django"),
        ("flask", "werkzeug"),
        ("pydantic", "pydantic"),
        ("columns", "pyarrow"),
        ("polars", "polars"),
        ("spark", "pyspark"),
        ("dbt", "dbt"),
    ],
)
def test_a_missing_extra_says_how_to_install_it(extra, missing):
    code = f"""
        import sys
        sys.modules["{missing}"] = None
        try: import rowkey.{extra}
        except ImportError as error: print(error)
    """
    assert f'pip install "rowkey[{extra}]"' in script(code)
