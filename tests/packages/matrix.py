"""The table in docs/packages.md, which the tests hold to what happens."""

import re

from tests.support.processes import ROOT

CONTROLS = {
    "UUIDField": ["uuid7", "comb", "sqlserver-comb"],
    "CharField": ["unified", "ulid", "typeid"],
    "BigAutoField": ["allocated", "snowflake"],
}
KINDS = [kind for control, ours in CONTROLS.items() for kind in (control, *ours)]
DATABASES = {"postgresql": "P", "sqlite": "S"}


def table():
    """Each row's title, with the letters of the databases on which each kind fails it."""
    text = (ROOT / "docs/packages.md").read_text("utf-8")
    lines = re.search(r"(?ms)^\| What \|.*?(?=^$)", text)[0].splitlines()
    head, _, *rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in lines)
    kinds = [name.strip("`") for name in head[1:]]
    return {
        title: {kind: set(cell.strip("✓✗ ")) for kind, cell in zip(kinds, cells, strict=True)}
        for title, *cells in rows
    }


def assert_as_printed(kind, name, failures):
    """`failures` has each title that was run, with what went wrong or `None`."""
    printed = table()
    for title, failure in failures.items():
        assert bool(failure) == (DATABASES[name] in printed[title][kind]), f"{title}\n{failure}"
