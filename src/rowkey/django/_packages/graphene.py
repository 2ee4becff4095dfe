"""graphene-django: a Snowflake is an ID, which GraphQL writes as a string."""

from typing import Any

from rowkey.django._integers import SnowflakeField


def adapt(converter: Any) -> None:
    converter.convert_django_field.register(SnowflakeField, converter.convert_field_to_id)
