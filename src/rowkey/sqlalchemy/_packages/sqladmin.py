"""sqladmin: a Snowflake is a string in its exports."""

from functools import wraps
from typing import Any

from rowkey.sqlalchemy._types import SnowflakeType


def adapt(models: Any) -> None:
    get_value = models.ModelView.get_prop_value

    @wraps(get_value)
    async def get_prop_value(self: Any, obj: object, prop: str, *arguments: Any) -> object:
        value = await get_value(self, obj, prop, *arguments)
        if type(value) is not int:
            return value
        *relations, name = prop.split(".")
        model = type(obj)
        for relation in relations:
            model = getattr(
                getattr(getattr(model, relation, None), "mapper", None), "class_", model
            )
        is_ours = isinstance(getattr(getattr(model, name, None), "type", None), SnowflakeType)
        return str(value) if is_ours else value

    models.ModelView.get_prop_value = get_prop_value
