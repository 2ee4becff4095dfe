from django.contrib import admin

from shop.models import Customer, Order


class Orders(admin.TabularInline):
    model = Order
    extra = 1


@admin.register(Customer)
class CustomerAdmin(admin.ModelAdmin):
    list_display = ("id", "name")
    search_fields = ("id", "name")
    inlines = (Orders,)


@admin.register(Order)
class OrderAdmin(admin.ModelAdmin):
    list_display = ("id", "public_id", "customer", "item")
    list_filter = ("customer",)
    search_fields = ("public_id", "item")
