"""Every public name explains itself, in `help()` and in the manual."""

import doctest
import importlib
import inspect
import re

import pytest

from tests.support.processes import ROOT

MODULES = [
    "",
    ".columns",
    ".django",
    ".django.rest_framework",
    ".flask",
    ".hooks",
    ".polars",
    ".pydantic",
    ".spark",
    ".sqlalchemy",
    ".testing",
]
SET_UP = """
import asyncio, polars, pyarrow, rowkey.polars
from datetime import UTC, datetime, timedelta
from typing import Annotated
from pydantic import TypeAdapter
from rowkey import *
from rowkey import columns
from rowkey.pydantic import *
from rowkey.testing import frozen
"""


def public(module):
    """Each name, and each member that a class of ours defines."""
    if module == ".spark":
        pytest.importorskip("pyspark")
    found = importlib.import_module(f"rowkey{module}")
    for name in found.__all__:
        value = getattr(found, name)
        if getattr(value, "__module__", "").startswith("rowkey"):
            yield name, value
        if inspect.isclass(value):
            ours = [base for base in value.__mro__ if base.__module__.startswith("rowkey")]
            for member in {each for base in ours for each in vars(base)}:
                part = getattr(value, member)
                if member[0] != "_" and (inspect.isroutine(part) or isinstance(part, property)):
                    yield f"{name}.{member}", part


each_module = pytest.mark.parametrize("module", MODULES)


@each_module
def test_each_has_a_docstring_and_a_signature(module):
    for name, value in public(module):
        assert value.__doc__ and "\n--\n" not in value.__doc__, name
        if callable(value) and not name.endswith(("Error", "Trusted")):
            inspect.signature(value)  # It raises where there is none.


def test_a_compiled_class_has_its_real_signature():
    from rowkey import Allocator, Comb, Snowflake

    class Own(Comb):
        def __init__(self, own):
            pass

    assert list(inspect.signature(Allocator).parameters) == ["location", "options"]
    assert inspect.signature(Snowflake).parameters["worker_bits"].default == 10
    assert str(inspect.signature(Own)) == "(own)"


def test_the_examples_in_docstrings_run():
    runner = doctest.DocTestRunner()
    for module in ("", ".columns", ".polars", ".pydantic", ".testing"):
        for name, value in public(module):
            exec(SET_UP, names := {})
            runner.run(doctest.DocTestParser().get_doctest(value.__doc__, names, name, None, 0))
    assert runner.failures == 0
    assert runner.tries > 25


@each_module
def test_the_reference_has_every_public_name(module):
    listed = re.findall(r"^::: (.*)", (ROOT / "docs/api.md").read_text("utf-8"), re.MULTILINE)
    for name, value in public(module):
        top = name.partition(".")[0]
        home = value.__module__ if top.endswith("Error") else f"rowkey{module}"
        assert home in listed or f"{home}.{top}" in listed, name
