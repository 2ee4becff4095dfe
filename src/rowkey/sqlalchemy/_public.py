"""An attribute with no column, that shows a model's integer key as a public id."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, overload

from sqlalchemy import (
    BigInteger,
    Cast,
    ColumnElement,
    Dialect,
    Engine,
    FunctionElement,
    Integer,
    TypeDecorator,
    bindparam,
    event,
    false,
    inspect,
    literal,
    true,
    type_coerce,
)
from sqlalchemy.ext.hybrid import Comparator, hybrid_property
from sqlalchemy.orm import InstrumentedAttribute, Mapper
from sqlalchemy.sql import operators, visitors
from sqlalchemy.sql.operators import OperatorType

from rowkey._keys.public import ONLY_WHOLE, PublicIds
from rowkey._keys.types import parse_integer
from rowkey._runtime import checks
from rowkey.errors import InvalidValueError, WrongTypeError

_COMPARISONS = {getattr(operators, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
_OF_THE_KEY = {
    getattr(operators, name)
    for name in ("is_", "is_not", "asc_op", "desc_op", "nulls_first_op", "nulls_last_op")
}
_CHECKED = "rowkey_functions_checked"


class PublicIdType(TypeDecorator[str]):
    impl = BigInteger  # So that a key too large for its column is no error.
    cache_ok = True

    def __init__(self, ids: PublicIds) -> None:
        super().__init__()
        self.ids = ids

    def process_bind_param(self, value: object, dialect: Dialect) -> int | None:
        return self.ids.try_decrypt(value)

    def process_result_value(self, value: int | None, dialect: Dialect) -> str | None:
        return None if value is None else self.ids.encrypt(value)


def _is_sql(value: object) -> bool:
    return value is None or hasattr(value, "__clause_element__") or hasattr(value, "compile")


class _ById(Comparator[str]):
    """It compares the key's own column, which a session can also evaluate in Python."""

    def __init__(self, key: Any, column_type: PublicIdType, name: str) -> None:
        self._shown: ColumnElement[str] = type_coerce(key, column_type).label(name)
        super().__init__(self._shown)
        self._key, self._ids = key, column_type.ids

    def operate(self, op: OperatorType, *others: Any, **options: Any) -> ColumnElement[Any]:
        is_list = op in (operators.in_op, operators.not_in_op)
        if op in _OF_THE_KEY:
            return self._key.operate(op, *others, **options)  # type: ignore[no-any-return]
        if op is operators.distinct_op:
            return self._shown.distinct()
        if not (is_list or op in _COMPARISONS):
            raise InvalidValueError(
                "a public id can only be compared whole: its text is not stored"
            )
        if _is_sql(others[0]):
            return self._shown.operate(op, *others, **options)
        if is_list:
            return op(self._key, self._keys_of(others[0]))  # type: ignore[no-any-return]
        if (key := self._ids.try_decrypt(others[0])) is None:
            return true() if op is operators.ne else false()
        return op(self._key, literal(key, BigInteger))  # type: ignore[no-any-return]

    def _keys_of(self, ids: Iterable[object]) -> Any:
        if isinstance(ids, str):
            raise checks.wrong_type("the argument of in_", "a list", ids)
        keys = [key for key in map(self._ids.try_decrypt, ids) if key is not None]
        return bindparam(None, keys, BigInteger, expanding=True)


@cache
def _watch_functions() -> None:
    event.listen(Engine, "before_cursor_execute", _refuse_functions)


def _refuse_functions(*arguments: Any) -> None:
    """A function may count public ids, or choose among them. Any other would show their keys."""
    compiled = getattr(arguments[4], "compiled", None)
    if compiled is None or _CHECKED in vars(compiled) or arguments[4].isddl:
        return
    for part in visitors.iterate(compiled.statement):
        if isinstance(part, Cast | FunctionElement):
            name = getattr(part, "name", "cast")
            given = [part.clause] if isinstance(part, Cast) else part.clauses
            if any(map(_is_public, given)) and not (_is_public(part) or name == "count"):
                raise InvalidValueError(ONLY_WHOLE.format(name))
    vars(compiled)[_CHECKED] = True


def _is_public(expression: ColumnElement[Any]) -> bool:
    return isinstance(getattr(expression.type, "item_type", expression.type), PublicIdType)


class PublicId(property):
    """A `property`, since Pydantic, and so SQLModel, takes any other attribute for a field."""

    def __init__(self, ids: PublicIds, attribute: str | None) -> None:
        super().__init__()
        self._type, self._attribute = PublicIdType(ids), attribute
        self._key_name: Callable[[Any], str] = cache(self._find_key)

    def __set_name__(self, owner: type, name: str) -> None:
        def shown(row: object) -> str | None:
            key = getattr(row, self._key_name(type(row)))
            return None if key is None else self._type.ids.encrypt(parse_integer(key))

        def in_sql(model: Any) -> _ById:
            return _ById(getattr(model, self._key_name(inspect(model).class_)), self._type, name)

        shown.__name__ = name
        self._hybrid = hybrid_property(shown, custom_comparator=in_sql)  # type: ignore[arg-type]

    def _find_key(self, model: type) -> str:
        mapper: Mapper[Any] = inspect(model)
        named = self._attribute
        columns = [mapper.columns[named]] if named else mapper.primary_key
        stock = getattr(columns[0].type, "impl_instance", columns[0].type)
        if len(columns) != 1 or not isinstance(stock, Integer):
            raise WrongTypeError(
                f"a public id shows one integer, which {model.__name__}'s key is not"
            )
        return named or mapper.get_property_by_column(columns[0]).key

    @overload  # type: ignore[override]
    def __get__(self, row: None, model: type) -> InstrumentedAttribute[str]: ...

    @overload
    def __get__(self, row: object, model: type) -> str | None: ...

    def __get__(self, row: object, model: Any = None) -> Any:
        if row is None and inspect(model, raiseerr=False) is None:  # A mixin, or not yet mapped.
            return self
        return self._hybrid.__get__(row, model)


def public_id(ids: PublicIds, attribute: str | None = None) -> PublicId:
    """The model's integer key as a public id. It adds no column.

    `attribute` names another integer column to show. Compare it, select it, or read it from an
    object, where it is `None` until there is a key. What is not one of `ids` matches no row.
    """
    if not isinstance(ids, PublicIds):
        raise checks.wrong_type("public_id's argument", "a PublicIds", ids)
    _watch_functions()
    return PublicId(ids, attribute)
