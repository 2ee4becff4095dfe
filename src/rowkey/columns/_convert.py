"""Columns of ids in other forms. Each function takes stored ids or their text; nulls stay null."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Any
from uuid import UUID

import pyarrow as pa
import pyarrow.compute as pc

from rowkey._codecs import text as formats
from rowkey._codecs import uuids
from rowkey._ids import unified
from rowkey._ids.dated import uuid7_time
from rowkey._ids.snowflake.generator import Snowflake
from rowkey._ids.snowflake.layout import LAYOUTS, SnowflakeLayout
from rowkey._keys.cipher import KeyCipher
from rowkey._keys.kinds import KindLike, kind_of
from rowkey._keys.public import PublicIds
from rowkey._keys.types import INTEGER, UNIFIED, KeyType
from rowkey._runtime import checks, times
from rowkey._runtime.batches import Batch
from rowkey.columns import _arrays as arrays
from rowkey.columns import _kernels as kernels
from rowkey.columns import _layouts as layouts
from rowkey.columns import _output as output
from rowkey.columns._arrays import Column
from rowkey.errors import InvalidValueError, WrongTypeError

if TYPE_CHECKING:
    from typing_extensions import Buffer

_TIME = pa.timestamp("ms", "UTC")
_TEXT, _BYTES, _INT32 = pa.large_string(), pa.large_binary(), pa.int32()


def to_text(column: Column, kind: KindLike, *, prefix: str | None = None) -> pa.Array:
    """The ids as text, in a `large_string` array.

    Examples:
        >>> columns.to_text([41], "unified").to_pylist()
        ['0000000000019']
    """
    return _to_text(column, kind_of(kind, prefix).type)


def _to_text(column: Column, key_type: KeyType[Any]) -> pa.Array:
    ids = _stored(column, key_type)
    return output.keys(len(ids), key_type, _each_batch(ids, _copy), True, ids)


def from_text(column: Column, kind: KindLike, *, prefix: str | None = None) -> pa.Array:
    """The ids in their stored form: signed int64, or 16 bytes."""
    return _whole(_stored(column, kind_of(kind, prefix).type))


def _whole(ids: pa.ChunkedArray) -> pa.Array:
    return ids.chunk(0) if ids.num_chunks == 1 else ids.combine_chunks()


def partition_key(column: Column, length: int = 3) -> pa.Array:
    """Each `UnifiedId.partition_key`, of ids that are stored or text."""
    length = unified.partition_key_length(length)
    ids = _stored(column, UNIFIED)
    return output.keys(len(ids), UNIFIED, _each_batch(ids, _copy), True, ids, length)


def partition_number(column: Column, count: int = 32_768) -> pa.Array:
    """Each `UnifiedId.partition_number`, of ids that are stored or text."""
    count, ids = unified.partition_count(count), _stored(column, UNIFIED)
    work = _each_batch(ids, kernels.partition_rows, count)
    return output.fixed(len(ids), _INT32, work, ids)


def encrypt(column: Column, cipher: KeyCipher | PublicIds, *, text: bool = False) -> pa.Array:
    """Integer keys as public ids, which are always text, or as a `KeyCipher`'s UnifiedIds."""
    keys = _stored(column, INTEGER)
    if not isinstance(cipher, PublicIds):
        return _through(cipher, keys, True, text)
    return output.keys(
        len(keys), _type_of(cipher), _each_batch(keys, cipher._seal_rows), True, keys
    )


def decrypt(column: Column, cipher: KeyCipher | PublicIds) -> pa.Array:
    """Ids back to the integer keys that `cipher` made them from."""
    if not isinstance(cipher, PublicIds):
        return _through(cipher, _stored(column, UNIFIED), False, False)
    if arrays.python_values(column) is None:
        column = arrays.as_ids(column, label := arrays.label_of(column))
        if column.type not in (*arrays.TEXT_TYPES, pa.null()):
            raise WrongTypeError(f"{label} is {column.type}, but public ids are text")
    sealed = _stored(column, key_type := _type_of(cipher))

    def open_rows(first_row: int, slices: list[pa.Array], out: Buffer) -> None:
        [rows] = slices
        if rows.null_count:  # Any good id will do for those.
            rows = rows.fill_null(key_type.parse(cipher.encrypt(0)).bytes)
        if (bad := cipher._open_rows(arrays.packed(rows), len(rows), out)) < len(rows):
            [text] = _to_text(rows.slice(bad, 1), key_type).to_pylist()
            arrays.each_cell([text], first_row + bad, cipher.decrypt)

    return output.fixed(len(sealed), pa.int64(), output.batches_over([sealed], open_rows), sealed)


def _type_of(ids: PublicIds) -> KeyType[UUID]:
    """Its ciphertext and its check are carried as the two halves of 128 bits."""
    return KeyType("public", UUID, 16, ids._words, formats.PUBLIC, head=f"{ids.prefix}_".encode())


def _through(cipher: KeyCipher, ids: pa.ChunkedArray, forward: bool, text: bool) -> pa.Array:
    if not isinstance(cipher, KeyCipher):
        raise checks.wrong_type("the cipher", "a KeyCipher or PublicIds", cipher)
    work = _each_batch(ids, cipher._speck.apply_rows, forward)
    return output.keys(len(ids), UNIFIED, work, text, ids)


def time(
    column: Column, kind: KindLike | SnowflakeLayout, *, prefix: str | None = None
) -> pa.Array:
    """When each id was made, in UTC. `kind` may also be a Snowflake layout or its name."""
    layout = kind.layout if isinstance(kind, Snowflake) else kind
    layout = LAYOUTS.get(layout, layout) if isinstance(layout, str) else layout
    if isinstance(layout, SnowflakeLayout):
        return _snowflake_times(_whole(_stored(column, INTEGER)), layout)
    chosen = kind_of(layout, prefix)
    if (stamp := chosen.stamp) is None:
        raise InvalidValueError(f"ids of the kind {chosen.name} hold no time")
    ids = _stored(column, chosen.type)

    def read_times(first_row: int, slices: list[pa.Array], out: Buffer) -> None:
        [rows] = slices
        are_version_7 = kernels.time_rows(arrays.packed(rows), len(rows), out, stamp.shift)
        if stamp.only_in_version_7 and not are_version_7:  # It may be only a null's bytes.
            versions = pc.binary_slice(rows.cast(_BYTES), 6, 7)
            bad = pc.or_(pc.less(versions, b"\x70"), pc.greater(versions, b"\x7f"))
            _refuse_first(rows, bad, lambda raw: uuid7_time(uuids.from_bytes(raw)), first_row)

    return output.fixed(len(ids), _TIME, output.batches_over([ids], read_times), ids)


def _snowflake_times(ids: pa.Array, layout: SnowflakeLayout) -> pa.Array:
    units = pc.shift_right(ids, layout.worker_bits + layout.sequence_bits)
    bad = pc.or_(pc.less(units, 0), pc.greater(units, (1 << layout.time_bits) - 1))
    _refuse_first(ids, bad, layout.decode)
    return pc.add(pc.multiply(units, layout.unit_ms), times.to_ms(layout.epoch)).view(_TIME)


def _refuse_first(
    column: pa.ChunkedArray,
    bad: pa.ChunkedArray,
    scalar_call: Callable[[Any], Any],
    first_row: int = 0,
) -> None:
    if pc.any(bad).as_py():
        row = pc.index(bad, True).as_py()
        arrays.each_cell([column[row].as_py()], first_row + row, scalar_call)


def _each_batch(
    ids: pa.ChunkedArray, apply: Callable[..., None], *options: object
) -> Iterable[Batch]:
    """`apply` takes packed ids, their number, the buffer to fill and the options."""
    return output.batches_over(
        [ids], lambda _, slices, out: apply(arrays.packed(slices[0]), len(slices[0]), out, *options)
    )


def _copy(rows: pa.Buffer, count: int, out: Buffer) -> None:
    memoryview(out).cast("B")[:] = memoryview(rows).cast("B")


def _stored(column: Column, key_type: KeyType[Any]) -> pa.ChunkedArray:
    """A chunked array of the stored form, from any form of the ids."""
    label, wanted = arrays.label_of(column), output.stored_type(key_type)
    if (values := arrays.python_values(column)) is not None:
        return pa.chunked_array([_parsed_one_by_one(values, 0, key_type)])
    array = arrays.as_ids(column, label)
    found = array.type
    if found == wanted:
        return array
    if layouts.family_of(found) == "text":
        work = output.batches_over(
            [array], lambda row, slices, out: _read(slices[0], row, key_type, out)
        )
        return pa.chunked_array([output.fixed(len(array), wanted, work, array)])
    if found == pa.null():
        return array.cast(wanted)
    if key_type.width == 8 and pa.types.is_integer(found):
        if (
            found == pa.uint64() and key_type.format is None
        ):  # Only a UnifiedId has an unsigned form.
            _refuse_first(
                array, pc.greater(array, pa.scalar(checks.INT64_MAX, found)), key_type.parse
            )
        return array.cast(wanted, safe=False)
    if key_type.width == 16 and found == pa.uuid():
        return pa.chunked_array([chunk.storage for chunk in array.chunks], wanted)
    if key_type.width == 16 and found in arrays.BYTES_TYPES:
        array = array.cast(_BYTES)
        _refuse_first(array, pc.not_equal(pc.binary_length(array), 16), uuids.from_bytes)
        return array.cast(wanted)
    raise WrongTypeError(f"{label} is {found}, but {key_type.label} ids are text or {wanted}")


def _parsed_one_by_one(values: list[Any], first_row: int, key_type: KeyType[Any]) -> pa.Array:
    def parse(value: object) -> object:
        if key_type.width == 8:
            return key_type.to_stored(key_type.parse(value))
        if isinstance(value, bytes) and key_type.format is not formats.PUBLIC:
            return uuids.from_bytes(value).bytes
        return key_type.to_stored(key_type.parse(value)).bytes

    return pa.array(arrays.each_cell(values, first_row, parse), output.stored_type(key_type))


def _read(texts: pa.Array, first_row: int, key_type: KeyType[Any], out: Buffer) -> None:
    """Text in the usual shape is read in one pass. The scalar parser takes or refuses the rest."""
    texts, count = texts if texts.type == _TEXT else texts.cast(_TEXT), len(texts)
    if key_type.format is None:
        usual = (
            pc.all(pc.ascii_is_decimal(texts)).as_py()
            and pc.max(pc.binary_length(texts)).as_py() <= 19
        )
        with suppress(pa.ArrowInvalid):
            if usual:
                return _copy(arrays.packed(texts.cast(pa.int64())), count, out)
    else:
        zero = key_type.head.decode() + key_type.format.format(str, 0, 0)
        filled = texts.fill_null(zero) if texts.null_count else texts
        if layouts.field_of(filled).has_only_size(len(zero)):
            _, offsets, letters = filled.buffers()
            letters = letters.slice(memoryview(offsets).cast("q")[filled.offset])
            if key_type.format.read_rows(letters, count, out, key_type.head) == count:
                return None
    parsed = _parsed_one_by_one(texts.to_pylist(), first_row, key_type)
    return _copy(arrays.packed(parsed), count, out)
