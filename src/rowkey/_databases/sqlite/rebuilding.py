"""SQLite changes a column only by making its table anew. These are the statements for that.

They start from the table's own definition, so that nothing else about it changes.
"""

import re
from collections.abc import Callable, Mapping

from rowkey._databases.catalog import Query
from rowkey._databases.sqlite import DATABASE

NAME = r"""(?:"(?:[^"]|"")*"|`[^`]*`|\[[^\]]*\]|'[^']*'|[^\s()]+)"""
_SCRATCH = '"rowkey_rebuilding"'
_quoted, _literal = DATABASE.dotted, DATABASE.text


def statements(
    query: Query,
    table: str,
    types: Mapping[str, str],
    edit: Callable[[str], str] = str,
    values: Mapping[str, str] = {},
) -> list[str] | None:
    """Run them with `foreign_keys` off and `legacy_alter_table` on. `None` if we cannot.

    `types` and `values` give some columns, by their names in lower case, a new type and an
    expression for a new value. `edit` changes the rest of the definition.
    """
    [(definition,), *dependents] = query(
        f"SELECT sql FROM sqlite_master WHERE tbl_name = {_literal(table)} COLLATE NOCASE "
        "AND sql IS NOT NULL ORDER BY type <> 'table'"
    )
    body = re.sub(rf"(?i)^CREATE\s+TABLE\s+{NAME}", "", definition)
    rows = query(f"SELECT name, type FROM pragma_table_info({_literal(table)})")
    columns, old_types = [name for name, _ in rows], {name.lower(): old for name, old in rows}
    for name, new_type in types.items():
        spellings = "|".join(map(re.escape, {name, name.replace('"', '""')}))
        declared = rf"\s+{re.escape(old_types[name])}" if old_types[name] else r"(?=[\s,)])"
        start = r"[(,](?:\s|--[^\n]*\n|/\*.*?\*/)*"
        pattern = rf"""(?is)({start}["`\[']?(?:{spellings})["`\]']?){declared}"""
        if not (found := re.search(pattern, body)):
            return None
        body = f"{body[: found.end(1)]} {new_type}{body[found.end() :]}"
    body = edit(body)
    selected = ", ".join(values.get(name.lower(), _quoted(name)) for name in columns)
    # The highest key that the table has given, which its rows may no longer show.
    memory = [
        f"DELETE FROM sqlite_sequence WHERE name = {_literal(_SCRATCH[1:-1])}",
        f"INSERT INTO sqlite_sequence SELECT {_literal(_SCRATCH[1:-1])}, seq "
        f"FROM sqlite_sequence WHERE name = {_literal(table)} COLLATE NOCASE",
    ]
    remembers = all(re.search(r"(?i)\bAUTOINCREMENT\b", each) for each in (definition, body))
    return [
        f"CREATE TABLE {_SCRATCH}{body}",
        f"INSERT INTO {_SCRATCH} ({', '.join(map(_quoted, columns))}) "
        f"SELECT {selected} FROM {_quoted(table)}",
        *(memory if remembers else []),
        f"DROP TABLE {_quoted(table)}",
        f"ALTER TABLE {_SCRATCH} RENAME TO {_quoted(table)}",
        *(statement for (statement,) in dependents),
    ]
