from django.db import models

from rowkey.django import AllocatedField, TypeIdField, UnifiedIdField


class Customer(models.Model):
    id = TypeIdField(prefix="customer", primary_key=True)
    name = models.CharField(max_length=100)

    def __str__(self):
        return self.name


class Order(models.Model):
    id = AllocatedField(primary_key=True)
    reference = UnifiedIdField(unique=True)
    customer = models.ForeignKey(Customer, models.CASCADE)
    item = models.CharField(max_length=100)

    def __str__(self):
        return f"Order {self.id}"
