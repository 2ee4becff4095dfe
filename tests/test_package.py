import ast
import importlib
import os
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
    loaded = set(script(code).split()) - sys.stdlib_module_names
    # Each compiled module registers Cython's shared types under such a name.
    assert {name for name in loaded if "cython" not in name} == {"rowkey"}


def test_a_module_imports_only_from_the_layers_above():
    table = re.findall(
        r"^\| (`[a-z].*?) \|", (ROOT / "docs/architecture.md").read_text("utf-8"), re.MULTILINE
    )
    layer = {name: depth for depth, row in enumerate(table) for name in re.findall(r"\w+", row)}
    for path in set(SOURCE.rglob("*.py")) - set(SOURCE.glob("_*.py")):
        own = path.relative_to(SOURCE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom) and own != "cli":
                for alias in node.names:
                    name = f"{getattr(node, 'module', '')}.{alias.name}".lstrip(".").split(".")
                    if name[0] == "rowkey" and name[1] != own:
                        assert layer[name[1]] < layer[own], f"{path} imports {name[1]}"


@pytest.mark.parametrize(
    ("extra", "missing"),
    [
        ("sqlalchemy", "sqlalchemy"),
        ("django", "django"),
        ("pydantic", "pydantic"),
        ("columns", "pyarrow"),
        ("spark", "pyspark"),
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
