"""SQLAlchemy's `MappedAsDataclass`, with our keys among the calls that type checkers know."""

from typing import TYPE_CHECKING, dataclass_transform

from sqlalchemy import orm

from rowkey.sqlalchemy import _keys as keys

if TYPE_CHECKING:
    from sqlalchemy.orm.decl_api import DCTransformDeclarative

    @dataclass_transform(
        field_specifiers=(
            orm.MappedColumn,
            orm.RelationshipProperty,
            orm.Composite,
            orm.Synonym,
            orm.mapped_column,
            orm.relationship,
            orm.composite,
            orm.synonym,
            orm.deferred,
            keys.allocated_key,
            keys.comb_key,
            keys.snowflake_key,
            keys.sqlserver_comb_key,
            keys.typeid_key,
            keys.ulid_key,
            keys.unified_key,
            keys.uuid7_key,
        )
    )
    class _Transform(DCTransformDeclarative):
        """pyright looks at the metaclass alone."""

    class MappedAsDataclass(orm.MappedAsDataclass, metaclass=_Transform):
        """SQLAlchemy's own. Type checkers know that a key is left out of its `__init__`."""

else:
    MappedAsDataclass = orm.MappedAsDataclass
