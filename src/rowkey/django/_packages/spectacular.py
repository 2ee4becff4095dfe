"""drf-spectacular, which gives no pattern to a path parameter or a related object's id."""

from typing import Any


def adapt(extensions: Any) -> None:
    class KeyTextSchema(extensions.OpenApiSerializerFieldExtension):  # type: ignore[misc]
        target_class = "rowkey.django._packages.rest_framework.KeyText"
        match_subclasses = True

        def map_serializer_field(self, auto_schema: object, direction: object) -> dict[str, str]:
            return {"type": "string", "pattern": self.target.pattern}
