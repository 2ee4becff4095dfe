from django.contrib import admin
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path, register_converter
from rest_framework import routers, serializers, viewsets

from rowkey.django import public_id_converter
from rowkey.django.rest_framework import PublicIdRelatedField
from shop.models import Invoice, invoices


@admin.register(Invoice)
class InvoiceAdmin(admin.ModelAdmin):
    list_display = search_fields = readonly_fields = ("public_id",)


class InvoiceSerializer(serializers.ModelSerializer):
    serializer_related_field = PublicIdRelatedField
    original = PublicIdRelatedField(source="corrects", read_only=True)
    corrections = PublicIdRelatedField(many=True, read_only=True)
    url = serializers.HyperlinkedIdentityField("invoice-detail", lookup_field="public_id")

    class Meta:
        model = Invoice
        exclude = ("id",)


class Invoices(viewsets.ModelViewSet):
    queryset = Invoice.objects.all()
    serializer_class = InvoiceSerializer
    lookup_field = "public_id"


def show(request, pk):
    return HttpResponse(str(get_object_or_404(Invoice, pk=pk).pk))


register_converter(public_id_converter(invoices), "invoice")
(router := routers.SimpleRouter()).register("invoices", Invoices)
urlpatterns = [
    path("admin/", admin.site.urls),
    path("show/<invoice:pk>", show, name="show"),
    *router.urls,
]
