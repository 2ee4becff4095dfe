import os
import secrets

from django.db import models

from rowkey import PublicIds
from rowkey.django import AllocatedField, PublicIdField, TypeIdField

# A real shop keeps its secret, since the public ids change with it.
order_ids = PublicIds(os.environ.get("SHOP_SECRET") or secrets.token_urlsafe(32), "order")


class Customer(models.Model):
    id = TypeIdField(prefix="customer", primary_key=True)
    name = models.CharField(max_length=100)

    def __str__(self):
        return self.name


class Order(models.Model):
    id = AllocatedField(primary_key=True)
    public_id = PublicIdField(order_ids)
    customer = models.ForeignKey(Customer, models.CASCADE)
    item = models.CharField(max_length=100)

    def __str__(self):
        return f"Order {self.id}"
