from django.http import HttpResponse
from django.urls import path, register_converter

from rowkey.django import typeid_converter
from shop.models import UserId

register_converter(typeid_converter(UserId), "user_id")


def show(request, id):
    return HttpResponse(type(id).__name__)


urlpatterns = [
    path(f"{name}/<{name}:id>", show, name=name)
    for name in ("unified", "ulid", "typeid", "uuid7", "snowflake", "user_id")
]
