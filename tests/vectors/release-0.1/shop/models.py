from django.db import models

import rowkey.django


class User(models.Model):
    id = rowkey.django.TypeIdField(prefix="user", primary_key=True)
    shard = rowkey.django.UnifiedIdField(unique=True)
    file = rowkey.django.UlidField(unique=True)
    seen = rowkey.django.UUID7Field(unique=True)
    comb = rowkey.django.CombField(unique=True)
    guid = rowkey.django.SqlServerCombField(unique=True)


class Order(models.Model):
    id = rowkey.django.AllocatedField(primary_key=True)
    user = models.ForeignKey(User, models.CASCADE)
