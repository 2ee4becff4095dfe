"""The columns that hold a key's values: by a foreign key, or by their name and their values."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from rowkey._audit.findings import Inspection
from rowkey._audit.keys import Key
from rowkey._databases.schema import Column
from rowkey._runtime.checks import INT64_MAX

_MOST_GUESSES = 3
_LEAST_SHARE_FOUND = 0.5


def words_of(name: str) -> tuple[str, ...]:
    """In the singular and in lower case, from snake case or camel case."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower())
    return tuple(map(_singular, words))


def _singular(word: str) -> str:
    """It need only give one stem for both forms."""
    return re.sub(r"(?<=..)(ies|y|s?e?s?|ie)$", "", word, count=1)


def _endings(words: tuple[str, ...]) -> Iterator[str]:
    """The longest first. Django joins the words of a model's name with nothing between them."""
    return ("".join(words[start:]) for start in range(len(words)))


class _Names:
    """Keys, by what a column that refers to one would be called."""

    def __init__(self, keys: list[Key]) -> None:
        self._own = {key.column.table: key for key in keys if key.column.is_indexed}
        self._keys: dict[tuple[str | None, ...], list[Key]] = defaultdict(list)
        for table, key in self._own.items():
            words = words_of(table.name)
            for start, ending in enumerate(_endings(words)):
                app = "".join(words[:start])
                for place in [(table.schema, app), (table.schema, None), (None, None)]:
                    self._keys[*place, ending].append(key)

    def guesses(self, column: Column) -> Iterator[Key]:
        """The likeliest first: of the same application, the same schema, and then any."""
        table, name = column.table, re.sub(r"(?i)_?(id|fk|key|pk)$", "", column.name)
        if name == column.name or not (words := words_of(name)):
            return
        if words == ("parent",) and table in self._own:
            yield self._own[table]
        apps = ["".join(words_of(table.name)[:1]), "", None]
        for ending in _endings(words):
            for place in [*((table.schema, app) for app in apps), (None, None)]:
                yield from islice(self._keys.get((*place, ending), ()), _MOST_GUESSES)


def add_references(inspection: Inspection, keys: list[Key]) -> None:
    names, counted = _Names(keys), {key.column for key in keys if key.column.generator}
    guessed = [
        (column, key)
        for column in inspection.columns
        if column.limits and column.limits[-1] < INT64_MAX  # A wider one is never the narrowest.
        if column not in inspection.parents and column not in counted
        for key in list(dict.fromkeys(names.guesses(column)))[:_MOST_GUESSES]
        if key.column is not column
    ]
    shares = inspection.ask(
        guessed,
        lambda pair: inspection.surveyor.share_found(pair[0], pair[1].column),
        lambda pair: pair[0],
    )
    chosen: dict[Column, Key] = {}
    for (column, key), share in shares.items():
        # With no values yet, only a name that is just the table's will do.
        is_named = words_of(key.column.table.name)[-1:] == words_of(column.name)[:-1]
        if is_named if share is None else share >= _LEAST_SHARE_FOUND:
            chosen.setdefault(column, key)
    loose = defaultdict(list)
    for column, key in chosen.items():
        loose[key].append(column)
    for key in keys:
        family = inspection.with_referrers([key.column, *loose[key]])
        key.references = [column for column in family[1:] if column.limits]
