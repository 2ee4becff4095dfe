"""Move every model's sequence or counter past its table's rows, after an import."""

import os
import sys
from argparse import ArgumentParser, Namespace

from rowkey._runtime.extras import needs_extra
from rowkey.errors import StoreError


def add_arguments(parser: ArgumentParser) -> None:
    framework = parser.add_mutually_exclusive_group(required=True)
    framework.add_argument("--django", metavar="SETTINGS", help="the settings module")
    framework.add_argument(
        "--sqlalchemy",
        nargs=2,
        metavar=("BASE", "ENGINE"),
        help="where the declarative base and the engine are, as in shop.models:Base shop.db:engine",
    )
    parser.add_argument("--database", metavar="ALIAS", help="with --django: only this database")


def run(arguments: Namespace) -> None:
    sys.path.insert(0, os.getcwd())
    try:
        moved = _django(arguments) if arguments.django else _sqlalchemy(*arguments.sqlalchemy)
    except Exception as error:  # The application's own code runs here, and may raise anything.
        raise StoreError(f"cannot move the counters: {type(error).__name__}: {error}") from None
    for name, highest in moved.items():
        print(name, highest, sep="\t")


def _django(arguments: Namespace) -> dict[str, int]:
    os.environ["DJANGO_SETTINGS_MODULE"] = arguments.django
    with needs_extra("django"):
        import django
    django.setup()
    from rowkey.django import advance_counters

    return advance_counters(arguments.database)


def _sqlalchemy(base_name: str, engine_name: str) -> dict[str, int]:
    import asyncio
    from pkgutil import resolve_name

    from rowkey.sqlalchemy import advance_counters

    base, engine = resolve_name(base_name), resolve_name(engine_name)
    metadata = getattr(base, "metadata", base)
    if not engine.dialect.is_async:
        return advance_counters(engine, metadata)

    async def advance() -> dict[str, int]:
        try:
            async with engine.begin() as connection:
                return dict(await connection.run_sync(advance_counters, metadata))
        finally:
            await engine.dispose()

    return asyncio.run(advance())
