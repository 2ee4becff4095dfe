"""The same ids, made in PostgreSQL 13 and later with no extension.

No function calls another, and the built-in ones are named with their schema, so the `search_path`
does not matter. What they share is written once here, and repeated in what is printed. Text is put
together in integers, eight symbols at a time, which costs half as much as joining strings.
"""

import re
from textwrap import indent

from rowkey._codecs import text as formats
from rowkey._codecs.text import TextFormat

_BUILT_IN = (
    "btrim clock_timestamp convert_to date_part decode encode floor gen_random_uuid get_byte "
    "int8send left octet_length right set_bit substr uuid_send"
)
_NOW = "date_part('epoch', clock_timestamp())"
_RANDOM = "uuid_send(gen_random_uuid())"
# Setting two bits turns version 4 into version 7.
_UUID7 = (
    f"substr(int8send(floor({_NOW} * 1000)::bigint), 3)\n"
    f"    || substr(set_bit(set_bit({_RANDOM}, 52, 1), 53, 1), 7)"
)
_COMB = f"substr(int8send(floor({_NOW} / 60)::bigint), 7)\n    || substr({_RANDOM}, 3)"
_TRIMMED = "btrim(id, E'" + "".join(f"\\x{ord(each):02x}" for each in formats.WHITE_SPACE) + "')"
_PREFIX = "[a-z]([a-z_]*[a-z])?"


def _symbols(text_format: TextFormat) -> str:
    return "".join(text_format.format(str, 0, value)[-1] for value in range(32))


def _word(parts: list[str], bits: int) -> str:
    """Eight bytes, of which each part fills that many bits, the last one the lowest."""
    shifts = range(bits * (len(parts) - 1), -1, -bits)
    shifted = (f"({part}::bigint << {shift})" for part, shift in zip(parts, shifts, strict=True))
    return "\n    | ".join(shifted)


def _five_bits(end: int) -> str:
    """Of `bytes`, up to the bit `end`, counted from the first."""
    first, last = max(end - 5, 0) // 8, (end - 1) // 8
    both = f"(get_byte(bytes, {first}) << 8) | " * (first < last) + f"get_byte(bytes, {last})"
    return f"(({both}) >> {8 * (last + 1) - end}) & 31"


def _text(text_format: TextFormat, head: str = "") -> str:
    bits, symbols = 8 * text_format.width, _symbols(text_format)
    letters = [f"get_byte('{symbols}', {_five_bits(end)})" for end in range(bits % 5, bits + 1, 5)]
    groups = [
        letters[max(end - 8, 0) : end] for end in range(len(letters) % 8, len(letters) + 1, 8)
    ]
    words = " || ".join(f"int8send(\n    {_word(group, 8)})" for group in groups)
    return f"RETURN {head}encode(substr({words}, {9 - len(groups[0])}), 'escape');"


def _refuse_unless(condition: str, value: str, what: str) -> str:
    return (
        f"IF ({condition}) IS NOT TRUE THEN\n"
        f"    RAISE invalid_text_representation USING MESSAGE =\n"
        f"        '\"' || left({value}, 100) || '\" is not {what}';\nEND IF;\n"
    )


def _parser(name: str, text_format: TextFormat, source: str, also: str = "") -> str:
    """`source` gives the symbols, and `also` is more of the condition for being such an id."""
    symbols = _symbols(text_format)
    known = {symbol: value for value, symbol in enumerate(symbols)}
    if text_format is not formats.TYPEID:
        known |= {symbol.lower(): value for symbol, value in known.items()}
    table = bytes(known.get(chr(code), 0) for code in range(128)).hex()
    rows = "\n    ".join(f"'{table[at : at + 64]}'" for at in range(0, len(table), 64))
    is_id = (
        f"octet_length(bytes) = {text_format.length}{also}\n"
        f"    AND btrim(bytes, '{''.join(known)}'::bytea) = ''\n"
        f"    AND {_value(0)} < {1 << 8 * text_format.width % 5}"
    )
    declared = (
        f"bytes bytea := convert_to({source}, 'UTF8');\n"
        f"value_of bytea := decode(\n    {rows}, 'hex');"
    )
    check, about = (
        _refuse_unless(is_id, "id", f"a {text_format.name}"),
        f"The bits of a {text_format.name}.",
    )
    if text_format.width == 8:
        return _define(
            f"{name}(id text) RETURNS bigint", about, f"{check}RETURN {_number(0, 13)};", declared
        )
    return _define(f"{name}(id text) RETURNS uuid", about, check + _uuid_of_symbols(), declared)


def _value(at: int) -> str:
    return f"get_byte(value_of, get_byte(bytes, {at}))"


def _number(first: int, count: int) -> str:
    """The bits of those symbols. Any past the 64th fall off the top."""
    return _word([_value(at) for at in range(first, first + count)], 5)


def _uuid_of_symbols() -> str:
    high = f"(({_number(0, 13)}) << 1) | ({_value(13)} >> 4)"
    return f"RETURN encode(int8send({high}) || int8send({_number(13, 13)}), 'hex')::uuid;"


def _define(signature: str, about: str, body: str, declared: str = "", is_new: bool = False) -> str:
    """With nothing declared, `body` is an expression, which the planner can inline."""
    options = f"{'VOLATILE' if is_new else 'IMMUTABLE STRICT'} PARALLEL SAFE"
    language, code = "sql", indent(f"SELECT {body}", "    ")
    if declared:
        language = "plpgsql"
        code = f"DECLARE\n{indent(declared, '    ')}\nBEGIN\n{indent(body, '    ')}\nEND"
    code = re.sub(rf"\b({'|'.join(_BUILT_IN.split())})\(", r"pg_catalog.\1(", code)
    return (
        f"-- {about}\nCREATE OR REPLACE FUNCTION rowkey_{signature}\n"
        f"LANGUAGE {language} {options} AS $$\n{code}\n$$;"
    )


def _new_uuid(name: str, about: str, source: str) -> str:
    return _define(f"{name}() RETURNS uuid", about, f"encode({source}, 'hex')::uuid", is_new=True)


def _of_bytes(signature: str, about: str, body: str, source: str, is_new: bool = False) -> str:
    return _define(f"{signature} RETURNS text", about, body, f"bytes bytea := {source};", is_new)


def uuid7_function() -> str:
    return _new_uuid("uuid7", "A new UUID of version 7.", _UUID7)


def _writers() -> list[str]:
    is_prefix = f"prefix ~ '^({_PREFIX})?$' AND octet_length(prefix) <= 63"
    typeid = _refuse_unless(is_prefix, "coalesce(prefix, 'NULL')", "the prefix of a TypeID")
    typeid += _text(formats.TYPEID, "CASE WHEN prefix = '' THEN '' ELSE prefix || '_' END\n    || ")
    ulid, unified = _text(formats.ULID), _text(formats.UNIFIED)
    new_unified = (
        f"WHILE bytes = int8send(0) LOOP\n    bytes := {_RANDOM};\n"
        f"    bytes := substr(bytes, 1, 6) || substr(bytes, 15);\nEND LOOP;\n{unified}"
    )
    return [
        uuid7_function(),
        _new_uuid("comb", "A new UUID of version 4 whose first 16 bits are the minute.", _COMB),
        _of_bytes("ulid()", "A new ULID.", ulid, _UUID7, is_new=True),
        _of_bytes("typeid(prefix text)", "A new TypeID.", typeid, _UUID7, is_new=True),
        _of_bytes("unified()", "A new UnifiedId.", new_unified, "int8send(0)", is_new=True),
        _of_bytes("ulid_text(id uuid)", "The same bits as a ULID.", ulid, "uuid_send(id)"),
        _of_bytes("typeid_text(prefix text, id uuid)", "As a TypeID.", typeid, "uuid_send(id)"),
        _of_bytes("to_text(id bigint)", "The same bits as a UnifiedId.", unified, "int8send(id)"),
    ]


def _parsers() -> list[str]:
    has_prefix = f" AND octet_length(id) <= 90\n    AND left(id, -26) ~ '^({_PREFIX}_)?$'"
    return [
        _parser("ulid_uuid", formats.ULID, _TRIMMED),
        _parser("typeid_uuid", formats.TYPEID, "right(id, 26)", has_prefix),
        _parser("from_text", formats.UNIFIED, _TRIMMED),
    ]


def script() -> str:
    """It can be run again."""
    return "\n\n".join([*_writers(), *_parsers()])
