from django.contrib import admin
from django.http import JsonResponse
from django.shortcuts import get_object_or_404
from django.urls import path, register_converter

from rowkey.django import public_id_converter
from shop.models import Order, order_ids

register_converter(public_id_converter(order_ids), "order")


def show_order(request, pk):
    order = get_object_or_404(Order, pk=pk)
    return JsonResponse({"customer": order.customer_id, "item": order.item})


urlpatterns = [path("orders/<order:pk>", show_order), path("", admin.site.urls)]
