import uuid
from functools import partial

from auditlog.registry import auditlog
from django.conf import settings
from django.contrib.auth.models import AbstractUser
from django.contrib.contenttypes.fields import GenericForeignKey, GenericRelation
from django.contrib.contenttypes.models import ContentType
from django.db import models
from mptt.models import MPTTModel, TreeForeignKey
from simple_history.models import HistoricalRecords
from taggit.managers import TaggableManager
from taggit.models import CommonGenericTaggedItemBase, TaggedItemBase
from treebeard.mp_tree import MP_Node

from rowkey import PublicIds
from rowkey import django as ours


def random_text():
    return uuid.uuid4().hex[:20]


KEYS = {
    "UUIDField": partial(models.UUIDField, default=uuid.uuid4, editable=False),
    "uuid7": ours.UUID7Field,
    "comb": ours.CombField,
    "sqlserver-comb": ours.SqlServerCombField,
    "CharField": partial(models.CharField, max_length=40, default=random_text, editable=False),
    "unified": ours.UnifiedIdField,
    "ulid": ours.UlidField,
    "typeid": ours.TypeIdField,
    "BigAutoField": models.BigAutoField,
    "allocated": ours.AllocatedField,
    "snowflake": ours.SnowflakeField,
}


def key(prefix):
    options = {"prefix": prefix} if settings.KIND == "typeid" else {}
    return KEYS[settings.KIND](primary_key=True, **options)


def plain_column():
    """As each package's manual says to declare a reference to such a key."""
    if isinstance(key("a"), models.CharField):
        return models.CharField(max_length=40)
    return (
        models.UUIDField() if isinstance(key("a"), models.UUIDField) else models.BigIntegerField()
    )


class User(AbstractUser):
    id = key("user")


class Comment(models.Model):
    id = key("comment")
    content_type = models.ForeignKey(ContentType, models.CASCADE)
    object_id = plain_column()
    about = GenericForeignKey()


class Tagged(CommonGenericTaggedItemBase, TaggedItemBase):
    object_id = plain_column()


class Customer(models.Model):
    id = key("customer")
    name = models.CharField(max_length=20)
    comments = GenericRelation(Comment)
    tags = TaggableManager(through=Tagged, blank=True)

    class Meta:
        ordering = ("name",)


class Order(models.Model):
    id = key("order")
    note = models.CharField(max_length=20)
    customer = models.ForeignKey(Customer, models.CASCADE)
    watchers = models.ManyToManyField(User, blank=True)
    history = HistoricalRecords()


class Rush(Order):
    pass


class Category(MPTTModel):
    id = key("category")
    parent = TreeForeignKey("self", models.CASCADE, null=True, related_name="children")


class Page(MP_Node):
    id = key("page")


invoices = PublicIds("a secret that is long enough", "invoice")


class Invoice(models.Model):
    id = models.AutoField(primary_key=True)
    public_id = ours.PublicIdField(invoices)
    customer = models.ForeignKey(Customer, models.CASCADE)
    corrects = models.ForeignKey(
        "self", models.CASCADE, null=True, blank=True, related_name="corrections"
    )
    related = models.ManyToManyField("self", blank=True)
    history = HistoricalRecords()


auditlog.register(Order)
