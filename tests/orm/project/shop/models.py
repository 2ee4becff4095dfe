import os

from django.db import models

import rowkey
from rowkey.django import (
    AllocatedField,
    CombField,
    SnowflakeField,
    TypeIdField,
    UlidField,
    UnifiedIdField,
    UUID7Field,
)

shared_keys = rowkey.Allocator(os.path.abspath("shared-keys.db"))


class UserId(rowkey.TypeId, prefix="user"):
    pass


class Keyed(models.Model):
    id = AllocatedField(primary_key=True)

    class Meta:
        abstract = True


class Tag(models.Model):
    id = UnifiedIdField(primary_key=True)


class User(models.Model):
    id = TypeIdField(prefix=UserId, primary_key=True)
    public = UlidField(unique=True)
    comb = CombField(unique=True)
    seen = UUID7Field(null=True, blank=True)


class Order(Keyed):
    note = models.CharField(max_length=20, blank=True)
    code = models.IntegerField(null=True, blank=True, unique=True)
    user = models.ForeignKey(User, models.CASCADE, null=True, blank=True)
    tags = models.ManyToManyField(Tag, blank=True)
    watchers = models.ManyToManyField(User, blank=True, related_name="watched")


class Rush(Order):
    pass


class Event(models.Model):
    id = SnowflakeField(primary_key=True)
    cause = models.ForeignKey("self", models.CASCADE, null=True)


class Routed(Keyed):
    pass


class Ticket(models.Model):
    id = AllocatedField(primary_key=True, allocator=shared_keys, bits=32)


class Router:
    def db_for_write(self, model, **hints):
        return "other" if model.__name__ == "Routed" else None

    db_for_read = db_for_write
