from django.contrib import admin
from import_export.admin import ImportExportModelAdmin
from reversion.admin import VersionAdmin

from shop.models import Customer, Order


@admin.register(Customer)
class CustomerAdmin(VersionAdmin):
    search_fields = ("id", "name")


@admin.register(Order)
class OrderAdmin(ImportExportModelAdmin):
    list_display = ("id", "note", "customer")
    list_filter = ("customer",)
    autocomplete_fields = ("customer",)
