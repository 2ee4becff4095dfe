"""The signatures of compiled classes, for `help` and `inspect`. Cython leaves them out."""

import ast
import inspect
import sys
from pathlib import Path


def of_init(cls: type) -> inspect.Signature | None:
    """From the source beside the compiled module. `None` for a subclass's own `__init__`."""
    init = inspect.getattr_static(cls, "__init__")
    owner = getattr(init, "__objclass__", object)
    if not owner.__module__.startswith("rowkey."):
        return None
    module = sys.modules[owner.__module__]
    source = Path(module.__file__ or "").with_name(f"{module.__name__.rpartition('.')[2]}.py")
    [function] = [
        member
        for node in ast.parse(source.read_text("utf-8")).body
        if isinstance(node, ast.ClassDef) and node.name == owner.__name__
        for member in node.body
        if isinstance(member, ast.FunctionDef) and member.name == "__init__"
    ]
    del function.args.args[0]
    function.body = [ast.Pass()]
    names = vars(module).copy()
    exec(f"from __future__ import annotations\n{ast.unparse(function)}", names)
    return inspect.signature(names["__init__"])
