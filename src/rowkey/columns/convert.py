"""Columns of ids in other forms. Each function takes stored ids or their text; nulls stay null."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from rowkey.columns import arrays, kernels, output
from rowkey.errors import InvalidValueError, WrongTypeError
from rowkey.ids import unified, uuids
from rowkey.ids.batches import Batch
from rowkey.ids.cipher import KeyCipher
from rowkey.ids.kinds import KINDS, Kind, KindLike, kind_of
from rowkey.ids.layout import LAYOUTS, SnowflakeLayout
from rowkey.ids.snowflake import Snowflake
from rowkey.ids.version7 import uuid7_time
from rowkey.runtime import checks, times

_UNIFIED, _INTEGER = KINDS["unified"], KINDS["snowflake"]
_TIME = pa.timestamp("ms", "UTC")
_48_BITS = 2**48 - 1


def to_text(column: Any, kind: KindLike, *, prefix: str | None = None) -> Any:
    chosen = kind_of(kind, prefix)
    ids = _stored(column, chosen)
    return output.keys(len(ids), chosen, _each_batch(ids, _copy), True, ids)


def from_text(column: Any, kind: KindLike, *, prefix: str | None = None) -> Any:
    """The stored form: signed int64, or 16 bytes."""
    ids = _stored(column, kind_of(kind, prefix))
    return ids.chunk(0) if ids.num_chunks == 1 else ids.combine_chunks()


def partition_key(column: Any, length: int = 3) -> Any:
    length = unified.partition_key_length(length)
    letters = to_text(column, _UNIFIED).view(pa.large_binary())
    return pc.binary_slice(letters, 0, length).view(pa.large_string())


def partition_number(column: Any, count: int = 32_768) -> Any:
    count, ids = unified.partition_count(count), _stored(column, _UNIFIED)
    work = _each_batch(ids, kernels.partition_rows, count)
    return output.fixed(len(ids), pa.int32(), work, ids)


def encrypt(column: Any, cipher: KeyCipher, *, text: bool = False) -> Any:
    """Integer keys as UnifiedIds."""
    return _through(cipher, _stored(column, _INTEGER), True, text)


def decrypt(column: Any, cipher: KeyCipher) -> Any:
    return _through(cipher, _stored(column, _UNIFIED), False, False)


def _through(cipher: KeyCipher, ids: Any, forward: bool, text: bool) -> Any:
    if not isinstance(cipher, KeyCipher):
        raise checks.wrong_type("the cipher", "a KeyCipher", cipher)
    work = _each_batch(ids, cipher.speck.apply_rows, forward)
    return output.keys(len(ids), _UNIFIED, work, text, ids)


def time(column: Any, kind: KindLike | SnowflakeLayout, *, prefix: str | None = None) -> Any:
    """When each id was made, in UTC. `kind` may also be a Snowflake layout or its name."""
    layout = kind.layout if isinstance(kind, Snowflake) else kind
    layout = LAYOUTS.get(layout, layout) if isinstance(layout, str) else layout
    if isinstance(layout, SnowflakeLayout):
        return _snowflake_times(from_text(column, _INTEGER), layout)
    chosen = kind_of(layout, prefix)
    if chosen.name not in ("uuid7", "ulid", "typeid", "sqlserver-comb"):
        raise InvalidValueError(f"ids of the kind {chosen.name} hold no time")
    ids = _stored(column, chosen)

    def bits(shift: int, mask: int, arrow_type: Any) -> Any:
        work = _each_batch(ids, kernels.bit_rows, shift, mask)
        return output.fixed(len(ids), arrow_type, work, ids)

    if chosen.name in ("uuid7", "typeid"):
        bad = pc.not_equal(bits(76, 15, pa.int64()), 7)
        _refuse_first(ids, bad, lambda raw: uuid7_time(uuids.from_bytes(raw)))
    return bits(0 if chosen.name == "sqlserver-comb" else 80, _48_BITS, _TIME)


def _snowflake_times(ids: Any, layout: SnowflakeLayout) -> Any:
    units = pc.shift_right(ids, layout.worker_bits + layout.sequence_bits)
    bad = pc.or_(pc.less(units, 0), pc.greater(units, (1 << layout.time_bits) - 1))
    _refuse_first(ids, bad, layout.decode)
    return pc.add(pc.multiply(units, layout.unit_ms), times.to_ms(layout.epoch)).view(_TIME)


def _refuse_first(column: Any, bad: Any, scalar_call: Callable[[Any], Any]) -> None:
    if pc.any(bad).as_py():
        row = pc.index(bad, True).as_py()
        arrays.each_cell([column[row].as_py()], row, scalar_call)


def _each_batch(ids: Any, apply: Callable[..., None], *options: object) -> Iterator[Batch]:
    """`apply` takes packed ids, their number, the buffer to fill and the options."""
    return output.batches_over(
        [ids], lambda _, slices, out: apply(arrays.packed(slices[0]), len(slices[0]), out, *options)
    )


def _copy(rows: Any, count: int, out: Any) -> None:
    memoryview(out).cast("B")[:] = memoryview(rows).cast("B")


def _stored(column: Any, kind: Kind) -> Any:
    """A chunked array of the stored form, from any form of the ids."""
    label, wanted = arrays.label_of(column), output.stored_type(kind)
    if (values := arrays.python_values(column)) is not None:
        return pa.chunked_array([_parsed_one_by_one(values, 0, kind)])
    array = arrays.as_arrow(column, label)
    found = array.type
    if found in arrays.TEXT_TYPES:
        work = output.batches_over(
            [array], lambda row, slices, out: _read(slices[0], row, kind, out)
        )
        return pa.chunked_array([output.fixed(len(array), wanted, work, array)])
    if found == pa.null() or found == wanted:
        return array.cast(wanted)
    if kind.width == 8 and pa.types.is_integer(found):
        if found == pa.uint64() and kind.format is None:  # Only a UnifiedId has an unsigned form.
            _refuse_first(array, pc.greater(array, pa.scalar(checks.INT64_MAX, found)), kind.parse)
        return array.cast(wanted, safe=False)
    if kind.width == 16 and found == pa.uuid():
        return pa.chunked_array([chunk.storage for chunk in array.chunks], wanted)
    if kind.width == 16 and found in arrays.BYTES_TYPES:
        array = array.cast(pa.large_binary())
        _refuse_first(array, pc.not_equal(pc.binary_length(array), 16), uuids.from_bytes)
        return array.cast(wanted)
    raise WrongTypeError(f"{label} is {found}, but {kind.name} ids are text or {wanted}")


def _parsed_one_by_one(values: list[Any], first_row: int, kind: Kind) -> Any:
    def parse(value: Any) -> Any:
        if kind.width == 8:
            return kind.to_stored(kind.parse(value))
        is_stored = isinstance(value, bytes)
        return (uuids.from_bytes(value) if is_stored else kind.to_stored(kind.parse(value))).bytes

    return pa.array(arrays.each_cell(values, first_row, parse), output.stored_type(kind))


def _read(texts: Any, first_row: int, kind: Kind, out: Any) -> None:
    """Text in the usual shape is read in one pass. The scalar parser takes or refuses the rest."""
    texts, count = texts.cast(pa.large_string()), len(texts)
    if kind.format is None:
        usual = pc.all(pc.ascii_is_decimal(texts)).as_py() and _lengths(texts)[1] <= 19
        with suppress(pa.ArrowInvalid):
            if usual:
                return _copy(arrays.packed(texts.cast(pa.int64())), count, out)
    else:
        zero = kind.head.decode() + kind.format.format(str, 0, 0)
        filled = texts.fill_null(zero) if texts.null_count else texts
        if _lengths(filled) == (len(zero), len(zero)):
            _, offsets, letters = filled.buffers()
            letters = letters.slice(memoryview(offsets).cast("q")[filled.offset])
            if kind.format.read_rows(letters, count, out, kind.head) == count:
                return None
    parsed = _parsed_one_by_one(texts.to_pylist(), first_row, kind)
    return _copy(arrays.packed(parsed), count, out)


def _lengths(texts: Any) -> tuple[int, int]:
    shortest, longest = pc.min_max(pc.binary_length(texts)).as_py().values()
    return shortest, longest
