"""A key in the path of a URL, for any framework's converters."""

from collections.abc import Callable
from typing import Any, NamedTuple

from rowkey._ids.typeid import TypeId
from rowkey._keys import spellings
from rowkey._keys.kinds import Kind
from rowkey._keys.public import PublicIds
from rowkey._keys.types import typeid_type
from rowkey._runtime import checks

PATTERN = "[0-9A-Za-z_-]{1,90}"
"""Wider than any key's text: parsing decides."""


class Segment(NamedTuple):
    """Both raise `InvalidValueError` for what is no such key."""

    read: Callable[[str], object]
    write: Callable[[Any], str]


def _parsed_by(parse: Callable[[Any], object]) -> Segment:
    return Segment(parse, lambda value: str(parse(value)))


def of_kind(kind: Kind) -> Segment:
    """For TypeIDs it takes any prefix. With none to give it, an earlier spelling is a UUID."""
    if kind.type.cls is not TypeId:
        return _parsed_by(spellings.parser(kind.type))
    return _parsed_by(
        lambda value: TypeId.try_parse(value) or spellings.earlier_spelling(value) or TypeId(value)
    )


def of_prefix(of: type[TypeId] | str) -> Segment:
    return _parsed_by(spellings.parser(typeid_type(of)))


def of_public_ids(ids: PublicIds) -> Segment:
    if not isinstance(ids, PublicIds):
        raise checks.wrong_type("the converter's argument", "a PublicIds", ids)
    return Segment(
        ids.decrypt, lambda key: ids.encrypt(ids.decrypt(key) if isinstance(key, str) else key)
    )
