"""What a piece of text could be, as an id."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from rowkey._codecs.text import WHITE_SPACE
from rowkey._codecs.uuids import parse_uuid
from rowkey._ids.snowflake.generator import Snowflake
from rowkey._ids.snowflake.layout import LAYOUTS
from rowkey._ids.typeid import TypeId
from rowkey._ids.ulid import Ulid
from rowkey._ids.unified import UnifiedId
from rowkey._runtime import checks, clock, times
from rowkey.errors import InvalidValueError

_LONGEST_TEXT = 1000
_DAY_MS = 86_400_000
_YEAR_2000_MS = 946_684_800_000
_GREGORIAN_TO_UNIX_MS = 12_219_292_800_000


class Reading(NamedTuple):
    """One way to read a text."""

    kind: str
    value: UUID | Ulid | TypeId | UnifiedId | int
    time: datetime | None
    parts: dict[str, int | str]
    forms: dict[str, str]
    """The same bits, written in other ways."""


def inspect(text: str | int | UUID) -> list[Reading]:
    """Every reading that the text allows, the most likely first. Empty if there is none.

    Examples:
        >>> [reading.kind for reading in inspect("DNFPVT1KD2DA4")]
        ['unified', 'tsid']
    """
    if isinstance(text, UUID):
        text = str(text)
    elif not isinstance(text, str):
        text = str(checks.integer("an id that is not text", text, -(2**63), 2**64 - 1))
    if len(text) > _LONGEST_TEXT:
        return []
    readings: list[Reading] = []
    for read in _READERS:
        with suppress(InvalidValueError):
            readings.extend(read(text.strip(WHITE_SPACE)))
    return sorted(readings, key=_implausibility)


def _implausibility(reading: Reading) -> int:
    """Chance rarely gives a time that has passed, and often gives one that is still to come."""
    if isinstance(reading.value, Ulid | TypeId) or reading.parts.get("version") == 7:
        return 0
    if reading.time is None:
        return 1
    ms = times.to_nanoseconds(reading.time) // 1_000_000
    layout = LAYOUTS.get(reading.kind)
    earliest = times.to_ms(layout.epoch) + _DAY_MS if layout else _YEAR_2000_MS
    return 0 if earliest <= ms <= clock.now_ms() + _DAY_MS else 2


def _time(ms: int) -> datetime | None:
    return times.from_ms(ms) if ms <= times.LAST_MS else None


def _forms_of_uuid(value: UUID) -> dict[str, str]:
    return {
        "uuid": str(value),
        "ulid": str(Ulid.from_uuid(value)),
        "typeid": str(TypeId.from_uuid(value)),
    }


def _forms_of_word(id: UnifiedId) -> dict[str, str]:
    return {
        "unified": str(id),
        "tsid": Snowflake.to_tsid(id.uint64),
        "int64": str(id.int64),
        "uint64": str(id.uint64),
    }


def _read_uuid(text: str) -> Iterator[Reading]:
    value = parse_uuid(text.lower().removeprefix("urn:uuid:").strip("{}"))
    number, version, forms = value.int, value.version, _forms_of_uuid(value)
    parts: dict[str, int | str] = {} if version is None else {"version": version}
    if version == 7:
        yield Reading("uuid7", value, _time(number >> 80), parts, forms)
        return
    time = None
    if version in (1, 6):
        ticks = number >> 80 << 12 | number >> 64 & 0xFFF if version == 6 else value.time
        time = _time(ticks // 10_000 - _GREGORIAN_TO_UNIX_MS)
    yield Reading(f"uuid{version or ''}", value, time, parts, forms)
    if version == 4:
        yield Reading("comb", value, None, parts | {"block": number >> 112}, forms)
        yield Reading("sqlserver-comb", value, _time(number & 2**48 - 1), parts, forms)


def _read_ulid(text: str) -> Iterator[Reading]:
    id = Ulid(text)
    yield Reading("ulid", id, _time(id.uuid.int >> 80), {}, _forms_of_uuid(id.uuid))


def _read_typeid(text: str) -> Iterator[Reading]:
    id = TypeId(text)
    time = _time(id.uuid.int >> 80) if id.uuid.version == 7 else None
    forms = _forms_of_uuid(id.uuid) | {"typeid": text}
    yield Reading("typeid", id, time, {"prefix": id.prefix}, forms)


def _unified_reading(id: UnifiedId) -> Reading:
    parts: dict[str, int | str] = {
        "partition_key": id.partition_key(),
        "partition_number": id.partition_number(),
    }
    return Reading("unified", id, None, parts, _forms_of_word(id))


def _snowflake_readings(number: int, *names: str) -> Iterator[Reading]:
    for name in names:
        with suppress(InvalidValueError):
            time, worker, sequence = LAYOUTS[name].decode(number)
            parts: dict[str, int | str] = {"worker": worker, "sequence": sequence}
            yield Reading(name, number, time, parts, _forms_of_word(UnifiedId(number)))


def _read_unified(text: str) -> Iterator[Reading]:
    yield _unified_reading(UnifiedId(text))


def _read_tsid(text: str) -> Iterator[Reading]:
    return _snowflake_readings(Snowflake.from_tsid(text), "tsid")


def _read_integer(text: str) -> Iterator[Reading]:
    if re.fullmatch(r"-?[0-9]+", text):
        yield _unified_reading(UnifiedId(int(text)))
        yield from _snowflake_readings(int(text), *(name for name in LAYOUTS if name != "tsid"))


_READERS: tuple[Callable[[str], Iterator[Reading]], ...] = (
    _read_uuid,
    _read_ulid,
    _read_typeid,
    _read_unified,
    _read_tsid,
    _read_integer,
)
