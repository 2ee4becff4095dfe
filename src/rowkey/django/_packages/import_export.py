"""django-import-export: a Snowflake is text, since a spreadsheet keeps 15 digits of a number."""

from functools import wraps
from typing import Any

from import_export import widgets

from rowkey._keys.types import parse_integer
from rowkey.django._integers import SnowflakeField
from rowkey.django._packages._paths import field_at, is_snowflake


class SnowflakeWidget(widgets.Widget):  # type: ignore[misc]
    def clean(self, value: object, row: object = None, **options: object) -> int | None:
        """A float has been rounded, and is refused."""
        return None if value in (None, "") else parse_integer(value)


def _leads_to_snowflake(widget: Any) -> bool:
    return is_snowflake(field_at(widget.model, widget.field.split("__")))


def adapt(resources: Any) -> None:
    choose = resources.ModelResource.widget_from_django_field.__func__
    render, clean = widgets.ForeignKeyWidget.render, widgets.ForeignKeyWidget.clean

    @wraps(choose)
    def widget_from_django_field(cls: type, f: object, *arguments: Any, **options: Any) -> Any:
        is_ours = isinstance(f, SnowflakeField)
        return SnowflakeWidget if is_ours else choose(cls, f, *arguments, **options)

    @wraps(render)
    def render_as_text(self: Any, *arguments: Any, **options: Any) -> object:
        shown = render(self, *arguments, **options)
        return str(shown) if type(shown) is int and _leads_to_snowflake(self) else shown

    @wraps(clean)
    def clean_unrounded(self: Any, value: object, *arguments: Any, **options: Any) -> object:
        if isinstance(value, float) and _leads_to_snowflake(self):
            parse_integer(value)
        return clean(self, value, *arguments, **options)

    resources.ModelResource.widget_from_django_field = classmethod(widget_from_django_field)
    widgets.ForeignKeyWidget.render, widgets.ForeignKeyWidget.clean = (
        render_as_text,
        clean_unrounded,
    )
