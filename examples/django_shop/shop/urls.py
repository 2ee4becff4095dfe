from django.contrib import admin
from django.http import JsonResponse
from django.shortcuts import get_object_or_404
from django.urls import path

from shop.models import Order


def show_order(request, reference):
    order = get_object_or_404(Order, reference=reference)
    return JsonResponse({"customer": order.customer_id, "item": order.item})


urlpatterns = [path("orders/<unified:reference>", show_order), path("", admin.site.urls)]
