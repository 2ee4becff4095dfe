"""Faults that a few of a key's values show: UUIDs kept as text, and keys that are random."""

import math
import re
from itertools import pairwise
from statistics import median

from rowkey._audit.findings import Inspection, Severity
from rowkey._audit.keys import Key
from rowkey._databases.counters import as_text
from rowkey._databases.schema import Column
from rowkey._databases.types import Form
from rowkey._ids.unified import UnifiedId

# Without hyphens, only its version and variant tell it from another hash.
_UUID = re.compile(
    r"(?i)[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|[\da-f]{12}[1-8][\da-f]{3}[89ab][\da-f]{15}"
)
_ORDERED_DEFAULT = re.compile(r"(?i)uuid_?(generate_)?v?7|comb|ulid")
_SMALLEST_LARGE_INDEX, _LARGEST_SMALL_INDEX = 32 * 2**20, 2**30
_LEAST_CHANCE = 1e-4
# As docs/measurements.md has it, for UUIDv4 and a random BIGINT.
_COST = "on PostgreSQL, `rowkey compare` measures 11 to 17 times the log and a fifth of the rate"


def _values(answer: str | bytes | None) -> list[str]:
    return [] if answer is None else as_text(answer).split(",")


def _place(column: Column, value: str) -> float | None:
    """Where it stands in its range, from 0 to 1. `None` if it is not a kind of id that we know."""
    if column.limits:
        return int(value) % 2**64 / 2**64 if re.fullmatch(r"-?\d+", value) else None
    if re.fullmatch(r"(?i)[\da-f]{32}", digits := value.replace("-", "")):
        return int(digits, 16) / 2**128
    id = UnifiedId.try_parse(value)
    return None if id is None else id.uint64 / 2**64


def _places(column: Column, values: list[str]) -> list[float]:
    places = [_place(column, value) for value in values]
    return [] if None in places else [each for each in places if each is not None]


def _ends(inspection: Inspection, columns: list[Column]) -> dict[Column, list[str]]:
    """Each one's lowest and highest value."""
    surveyor = inspection.surveyor
    found = inspection.ask(
        [(column, highest) for column in columns for highest in (False, True)],
        lambda end: surveyor.listed(end[0], surveyor.ends(*end)),
        lambda end: end[0],
    )
    return {
        column: [value for end in (False, True) for value in _values(found.get((column, end)))]
        for column in columns
    }


def check_uuid_text(inspection: Inspection) -> None:
    surveyor = inspection.surveyor
    if not surveyor.has_uuid_type:
        return
    columns = [each for each in inspection.columns if _may_hold_uuids(inspection, each)]
    answers = inspection.ask(columns, lambda each: surveyor.listed(each, surveyor.sample(each)))
    samples = {column: _values(answer) for column, answer in answers.items() if answer}
    found = [column for column, values in samples.items() if all(map(_UUID.fullmatch, values))]
    ends = _ends(inspection, found if surveyor.database.scatters_uuids(4) else [])
    for column in found:
        if column in ends and _are_combs(column, samples[column], ends[column]):
            continue  # They are text on purpose.
        message = (
            f"{column.label} is {column.type.name} but a sample of it holds only UUIDs, which the "
            "uuid type keeps in half the space and in one spelling."
        )
        fix = inspection.mender.retype(inspection.with_referrers([column]), "uuid")
        inspection.report("uuid-as-text", "notice", column, message, fix)


def _may_hold_uuids(inspection: Inspection, column: Column) -> bool:
    """A generic reference is text, since it may name any kind of key."""
    if not (column.is_text and column.type.has_room_for(32)) or column in inspection.parents:
        return False
    stem = re.sub(r"(?i)_?(id|pk)$", "", column.name)
    if stem == "object" or f"{stem}_type" in column.table.columns:
        return False
    is_named = re.search(r"(?i:^id|_id|uuid|guid)$|[a-z]Id$", column.name)
    return bool(is_named or column in column.table.primary_key or column.is_unique)


def _are_combs(column: Column, sample: list[str], ends: list[str]) -> bool:
    """Random UUIDs would not lie so close together."""
    places = _places(column, sample + ends)
    is_version_4 = all(value.replace("-", "")[12] == "4" for value in sample)
    widest = 0.5 if len(sample) >= 8 else 0.01
    return is_version_4 and len(sample) > 1 and bool(places) and max(places) - min(places) < widest


def check_random(inspection: Inspection, keys: list[Key]) -> None:
    scattered = [key.column for key in keys if key.is_scattered]
    surveyor, is_scattered = inspection.surveyor, set(scattered).__contains__
    indexes = {
        column: index
        for table in inspection.tables
        for index in reversed(table.indexes)
        if index.is_unique and index.is_ordered and (column := index.columns[0])
        if is_scattered(column) or column.is_text or column.type.form in (Form.UUID, Form.BYTES)
        if column not in inspection.parents
    }
    sizes = inspection.ask([*indexes], lambda each: surveyor.index_bytes(each.table, indexes[each]))
    large = min(max(surveyor.cache_bytes() // 4, _SMALLEST_LARGE_INDEX), _LARGEST_SMALL_INDEX)
    candidates = [column for column, size in sizes.items() if (size or 0) >= large]
    random = _random_among(inspection, candidates)
    for column in random:
        if not _ORDERED_DEFAULT.search(column.default):
            _report_index(inspection, column, int(sizes[column]))
    texts = [column for column, values in random.items() if len(values[0]) == 13 and column.is_text]
    _check_collisions(inspection, scattered + texts)


def _random_among(inspection: Inspection, columns: list[Column]) -> dict[Column, list[str]]:
    """Rows that came one after another lie far apart. Where their order is lost, the ends do."""
    surveyor = inspection.surveyor
    newest = inspection.ask(
        [column for column in columns if not column.table.is_clustered],
        lambda column: surveyor.listed(column, surveyor.newest(column)),
    )
    found = {}
    for column, answer in newest.items():
        places = _places(column, _values(answer))
        if len(places) > 5 and median(abs(a - b) for a, b in pairwise(places)) > 0.02:
            found[column] = _values(answer)
    for column, ends in _ends(inspection, [c for c in columns if c.table.is_clustered]).items():
        places = _places(column, ends)
        if places and (column.limits or max(places) - min(places) > 0.99):
            found[column] = ends
    return found


def _report_index(inspection: Inspection, column: Column, size: int) -> None:
    message = (
        f"The index on {column.label}, of about {size / 1e6:,.0f} MB, has keys that a sample shows "
        f"to be random, so each insert lands on another page: {_COST}."
    )
    remedy = "Make new keys in order, as rowkey.uuid7 or an allocator does."
    fix = inspection.mender.order_keys(column)
    inspection.report("random-index", "notice", column, message, fix, remedy)


def _check_collisions(inspection: Inspection, columns: list[Column]) -> None:
    counts = inspection.ask(columns, lambda each: inspection.surveyor.estimated_rows(each.table))
    for column, rows in counts.items():
        if (chance := -math.expm1(-((rows or 0) ** 2) / 2**65)) >= _LEAST_CHANCE:
            message = (
                f"{column.label} looks like 64 random bits, and in an estimated {rows:,} rows two "
                f"such keys are equal with a chance of {chance:.2%}."
            )
            remedy = "Move to 128 bits or to allocated keys, or retry an insert that conflicts."
            severity: Severity = "warning" if chance >= 0.01 else "notice"
            inspection.report("random-collision", severity, column, message, None, remedy)
