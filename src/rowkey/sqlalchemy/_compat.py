"""Every private or version-dependent name of SQLAlchemy and Alembic that we touch.

A test checks each against the installed versions.
"""

from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from sqlalchemy import Table, util
from sqlalchemy.orm import MappedColumn

Result = TypeVar("Result")


def await_in_greenlet(awaitable: Awaitable[Result]) -> Result:
    """From the greenlet in which an async session runs its synchronous code."""
    wait: Callable[[Awaitable[Result]], Result] = getattr(util, "await_", None) or util.await_only
    return wait(awaitable)  # It was renamed in SQLAlchemy 2.1.


async def in_greenlet(job: Callable[[], Result]) -> Result:
    return await util.greenlet_spawn(job)


def leave_out_of_init(column: MappedColumn[Any]) -> None:
    """As `init=False`, which a dataclass needs but any other class refuses as an argument."""
    column._attribute_options = column._attribute_options._replace(dataclasses_init=False)


def written_table(compiled: Any) -> Table | None:
    """Of a compiled INSERT or UPDATE."""
    table: Table | None = compiled.dml_compile_state and compiled.dml_compile_state.dml_table
    return table


def hide_tables(autogenerate: Any, names: set[str]) -> None:
    """Keep Alembic's autogenerate from seeing these tables."""
    autogenerate._name_filters.append(lambda name, kind, _: not (kind == "table" and name in names))
