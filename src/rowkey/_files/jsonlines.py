"""Stamp JSON Lines: each object gets the key as its first member, and is otherwise untouched."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from operator import attrgetter
from types import NoneType
from typing import Any

import msgspec
import pyarrow as pa

from rowkey._files import streams, written
from rowkey._files.job import Job, position
from rowkey._runtime import checks
from rowkey.columns._arrays import BadCellError, Column
from rowkey.columns._parts import Part
from rowkey.errors import InvalidValueError

_BYTES = pa.large_binary()
_MEMBERS = msgspec.json.Decoder(dict[str, msgspec.Raw])
_UNREADABLE = (msgspec.MsgspecError, UnicodeError, RecursionError)


def stamped(chunks: Iterator[bytes], job: Job) -> streams.Pieces:
    data, objects = next(chunks), _Objects(job)
    if data.startswith(codecs.BOM_UTF8):
        yield codecs.BOM_UTF8
        data = data.removeprefix(codecs.BOM_UTF8)
    for chunk in chunks:
        *lines, rest = data.splitlines(keepends=True) or [b""]
        yield objects.stamp(lines)
        if len(rest) > streams.LONGEST_RECORD:
            raise objects.refusal(0, "it is longer than 32 MB")
        data = rest + chunk
    yield objects.stamp(data.splitlines(keepends=True))
    objects.check_fields()


class _Objects:
    def __init__(self, job: Job) -> None:
        self._job, self._lines_before, self._replaces = job, 0, False
        self._names: list[str] = []
        self._unseen: set[str] = set()
        # JavaScript would round a Snowflake, and a counter's keys stay small.
        is_counted = job.kind is not None and job.kind.is_counted
        quote = '"' if (not is_counted if job.text is None else job.text) else ""
        self._opening = f'{{"{job.name}":{quote}'.encode()
        self._closing = quote.encode()

    def stamp(self, lines: list[bytes]) -> bytes:
        has_blanks = any(map(bytes.isspace, lines))
        rows: Sequence[int] = range(len(lines))
        rows = [row for row in rows if not lines[row].isspace()] if has_blanks else rows
        try:
            keys = self._keys([lines[row] for row in rows] if has_blanks else lines) if rows else []
        except BadCellError as error:
            raise self.refusal(rows[error.row], error.cause) from None
        self._lines_before += len(lines)
        if self._replaces:
            lines = [line if line.isspace() else _without(self._names[0], line) for line in lines]
        # As a rule each object starts its line, and then all take their keys in one step.
        text = b"".join([b"\n", *lines])
        if text.count(b'\n{"') == len(rows):
            member = b"\n" + self._opening.replace(b"%", b"%%") + b"%b" + self._closing + b',"'
            return text.replace(b"%", b"%%").replace(b'\n{"', member)[1:] % tuple(keys)
        for row, key in zip(rows, keys, strict=True):
            lines[row] = _inserted(self._opening + key + self._closing, lines[row])
        return b"".join(lines)

    def _keys(self, lines: list[bytes]) -> list[bytes]:
        if not self._names:
            self._choose_names(list(_decoded(_MEMBERS, lines[:1])[0]))
        records = _decoded(self._decoder, lines)
        old, *columns = (self._column(records, name) for name in self._names)
        if old.count(msgspec.UNSET) < len(old):
            self._replaces = self._job.replaced_position(self._names[:1]) >= 0
        cells = list(map(_cells, columns, self._job.parts))
        keys: list[bytes] = self._job.written_keys(len(lines), cells).view(_BYTES).to_pylist()
        return keys

    def _choose_names(self, first: list[str]) -> None:
        """The first object shows how they are spelled. A later one may be the first to have one."""
        for name in [self._job.name, *self._job.fields]:
            self._names.append(first[found] if (found := position(name, first)) >= 0 else name)
        if odd := [name for name in self._names if re.search(r'["\\\0-\x1f]', name)]:
            raise InvalidValueError(f"in JSON Lines, stamp cannot use a name such as {odd[0]!r}")
        self._unseen, self._first = set(self._names[1:]), first
        self._attributes = {name: f"member{n}" for n, name in enumerate(set(self._names))}
        record = msgspec.defstruct(
            "Record",
            [(attribute, Any, msgspec.UNSET) for attribute in self._attributes.values()],
            rename={attribute: name for name, attribute in self._attributes.items()},
            gc=False,
        )
        self._decoder = msgspec.json.Decoder(record, float_hook=Decimal)

    def _column(self, records: list[Any], name: str) -> list[Any]:
        values = list(map(attrgetter(self._attributes[name]), records))
        if name in self._unseen and values.count(msgspec.UNSET) < len(values):
            self._unseen.remove(name)
        return values

    def check_fields(self) -> None:
        if self._unseen:
            raise InvalidValueError(
                f"no line has the field {min(self._unseen)!r}: the first has "
                + checks.quote(self._first)
            )

    def refusal(self, row: int, fault: str) -> InvalidValueError:
        return InvalidValueError(f"line {self._lines_before + row + 1}: {fault}")


def _decoded(decoder: msgspec.json.Decoder[Any], lines: list[bytes]) -> list[Any]:
    records: list[Any] = []
    try:
        records.extend(map(decoder.decode, lines))
    except _UNREADABLE as error:
        cause = f"JSON Lines has one whole object on each line, and this is none ({error})"
        raise BadCellError(len(records), cause) from None
    return records


def _cells(values: list[Any], part: Part) -> Column:
    """A missing member is a null. A fraction keeps its digits, for a declared type to read."""
    classes = set(map(type, values))
    if part.type is None and Decimal in classes:
        values = [float(value) if type(value) is Decimal else value for value in values]
    if msgspec.UnsetType in classes:
        values = [None if value is msgspec.UNSET else value for value in values]
    if part.type is None and str in classes:
        is_text = classes <= {str, NoneType, msgspec.UnsetType}
        only_texts = values if is_text else [each if type(each) is str else None for each in values]
        written.require_tidy(texts := pa.array(only_texts, pa.string()), part)
        return texts if is_text else values
    return values


def _inserted(opening: bytes, line: bytes) -> bytes:
    indent, _, rest = line.partition(b"{")
    return indent + opening + (b"" if rest.lstrip().startswith(b"}") else b",") + rest


def _without(name: str, line: bytes) -> bytes:
    """The other values keep their bytes."""
    members = _MEMBERS.decode(line)
    if members.pop(name, None) is None:
        return line
    return msgspec.json.encode(members) + line[len(line.rstrip()) :]
