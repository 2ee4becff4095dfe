"""Each test's docstring is its row in the manual's table."""

import io
import json
import pickle
import re
import tempfile
from pathlib import Path

import factory
import reversion
import tablib
from auditlog.models import LogEntry
from django.conf import settings
from django.contrib.postgres.aggregates import ArrayAgg
from django.core import mail
from django.core.management import call_command
from django.db import connection
from django.db.models import Exists, F, OuterRef, Subquery, Value
from django.test import TestCase
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.generators import SchemaGenerator
from guardian.shortcuts import assign_perm, get_objects_for_user, get_users_with_perms
from import_export.resources import modelresource_factory
from model_bakery import baker
from rest_framework_simplejwt.tokens import AccessToken
from reversion.models import Version

from shop import api
from shop.models import Category, Comment, Customer, Order, Page, Rush, User

IS_NUMBER = settings.KIND in ("BigAutoField", "allocated")
JSON_TYPE = "integer" if IS_NUMBER else "string"


def shown(key):
    """In JSON. A Snowflake is a string, since JavaScript would round it."""
    return key if IS_NUMBER else str(key)


class Checks(TestCase):
    @classmethod
    def setUpTestData(cls):
        cls.admin = User.objects.create_superuser("admin", "admin@example.com", "old")
        cls.user = User.objects.create_user("user")
        cls.customer, cls.other = (Customer.objects.create(name=name) for name in "ab")
        cls.orders = [Order.objects.create(note=note, customer=cls.customer) for note in "abc"]
        cls.order = cls.orders[0]
        cls.order.watchers.add(cls.user)

    def get(self, url, status=200, **options):
        response = self.client.get(url, **options)
        assert response.status_code == status, response
        return response

    def post(self, url, data):
        return self.client.post(url, data, content_type="application/json")

    def test_admin(self):
        """Admin: lists, search, filters, editing, autocomplete, history"""
        self.client.force_login(self.admin)
        orders, customers = "/admin/shop/order/", "/admin/shop/customer/"
        found = self.get(f"{orders}?customer__id__exact={self.customer.pk}").context["cl"]
        assert set(found.queryset) == set(self.orders)
        assert self.other in self.get(f"{customers}?q={self.other.pk}").context["cl"].queryset
        link = re.search(rf'href="({orders}[^"/]+/change/)', self.get(orders).text)[1]
        assert self.client.post(link, {"note": "new", "customer": self.other.pk}).status_code == 302
        assert self.other.order_set.get().note == "new"
        assert len(self.get(link.replace("change", "history")).context["action_list"]) == 1
        query = "app_label=shop&model_name=order&field_name=customer&term=b"
        results = self.get(f"/admin/autocomplete/?{query}").json()["results"]
        assert str(self.other.pk) in [each["id"] for each in results]
        self.get(f"{orders}junk/change/", 302)

    def reset_password(self, url, *fields):
        self.client.post(url, {"email": "admin@example.com"})
        form = self.get(re.search(r"http://\S+", mail.outbox[0].body)[0], follow=True)
        self.client.post(form.redirect_chain[-1][0], dict.fromkeys(fields, "a new one"))
        assert self.client.login(username="admin", password="a new one")

    def test_auth(self):
        """Sessions and password reset"""
        self.reset_password("/auth/password_reset/", "new_password1", "new_password2")
        assert self.get("/admin/").context["user"] == self.admin

    def test_generic_foreign_key(self):
        """`GenericForeignKey`, with prefetching"""
        comment = Comment.objects.create(about=self.customer)
        assert Comment.objects.prefetch_related("about").get().about == self.customer
        customer = Customer.objects.prefetch_related("comments").get(name="a")
        assert list(customer.comments.all()) == [comment]

    def test_generic_relation(self):
        """A filter across a `GenericRelation`"""
        comment = Comment.objects.create(about=self.customer)
        assert Customer.objects.get(comments__id=comment.id) == self.customer

    def test_expressions(self):
        """Subqueries, `Value`, unions, bulk writes, inheritance, pickling"""
        own = Order.objects.filter(customer=OuterRef("pk"))
        first = Subquery(own.order_by("note").values("id")[:1])
        found = Customer.objects.filter(Exists(own)).annotate(first=first)
        assert pickle.loads(pickle.dumps(found)).get().first == self.order.pk
        assert Order.objects.alias(it=F("id")).get(it=Value(self.order.pk)) == self.order
        ids = Order.objects.values_list("id", flat=True)
        assert set(ids.union(ids)) == set(Order.objects.in_bulk(list(ids)))
        self.order.customer = self.other
        Order.objects.bulk_update([self.order], ["customer"])
        [made] = Order.objects.bulk_create([Order(customer=self.other)])
        rush = Rush.objects.create(customer=self.other)
        assert {each.pk for each in self.other.order_set.all()} == {self.order.pk, made.pk, rush.pk}

    def test_array_agg(self):
        """`ArrayAgg`, on PostgreSQL"""
        if connection.vendor == "postgresql":
            ids = Customer.objects.annotate(ids=ArrayAgg("order__id")).get(name="a").ids
            assert set(ids) == {each.pk for each in self.orders}

    def test_raw_sql(self):
        """A key as a parameter of raw SQL"""
        [found] = Order.objects.raw("SELECT * FROM shop_order WHERE id = %s", [self.order.pk])
        assert found == self.order

    def test_fixtures(self):
        """`dumpdata` and `loaddata`, in JSON and XML"""
        for format in ("json", "xml"):
            out = io.StringIO()
            call_command("dumpdata", "shop.Customer", "shop.Order", format=format, stdout=out)
            Customer.objects.all().delete()
            with tempfile.TemporaryDirectory() as folder:
                (fixture := Path(folder, f"all.{format}")).write_text(out.getvalue())
                call_command("loaddata", fixture, verbosity=0)
            assert self.user.order_set.get().customer == self.customer

    def test_yaml_fixtures(self):
        """`dumpdata` in YAML"""
        call_command("dumpdata", "shop.Order", format="yaml", stdout=(out := io.StringIO()))
        assert str(self.customer.pk) in out.getvalue()

    def test_rest_framework(self):
        """REST framework: reading, writing, paging, 404s"""
        order, customer = shown(self.order.pk), shown(self.customer.pk)
        assert self.get(f"/rest/orders/{order}/").json() == {
            **dict.fromkeys(["id", "pk"], order),
            **dict.fromkeys(["customer", "customer_id", "payer"], customer),
            "note": "a",
            "watchers": [shown(self.user.pk)],
        }
        self.get("/rest/orders/junk/", 404)
        assert self.post("/rest/orders/", {"note": "d", "customer": "junk"}).status_code == 400
        assert self.post("/rest/orders/", {"note": "d", "customer": customer}).status_code == 201
        first = self.get("/rest/orders/").json()
        rows = first["results"] + self.get(first["next"]).json()["results"]
        assert sorted(row["note"] for row in rows) == list("abcd")

    def test_spectacular(self):
        """drf-spectacular"""
        schema = SchemaGenerator().get_schema(public=True)
        fields = schema["components"]["schemas"]["Order"]["properties"]
        keys = [fields[name] for name in ("id", "pk", "customer", "customer_id", "payer")]
        path = schema["paths"]["/rest/orders/{id}/"]["get"]["parameters"][0]["schema"]
        assert {each["type"] for each in [*keys, fields["watchers"]["items"], path]} == {JSON_TYPE}
        query = schema["paths"]["/rest/orders/"]["get"]["parameters"]
        filters = [each["schema"] for each in query if each["name"] in ("id", "customer")]
        assert [each["type"] for each in filters] == [JSON_TYPE] * 2
        assert not GENERATOR_STATS

    def test_filter(self):
        """django-filter"""
        first, second, _ = (each.pk for each in self.orders)
        queries = {f"id={first}": 1, f"id__in={first},{second}": 2, f"customer={self.other.pk}": 0}
        for query, count in queries.items():
            assert len(self.get(f"/rest/orders/?{query}").json()["results"]) == count
        junk = self.client.get("/rest/orders/?id=junk")
        assert junk.status_code == 400 or junk.json()["results"] == []

    def test_jwt(self):
        """Simple JWT"""
        bearer = {"Authorization": f"Bearer {AccessToken.for_user(self.user)}"}
        assert self.get("/rest/me/", headers=bearer).json() == [{"username": "user"}]

    def test_ninja(self):
        """Django Ninja, with its schema"""
        [order] = [each for each in self.get("/ninja/orders").json() if each["note"] == "a"]
        keys = [self.order.pk, self.customer.pk, self.user.pk]
        assert [order["id"], order["customer"], *order["watchers"]] == list(map(shown, keys))
        made = self.post("/ninja/orders", {"note": "d", "customer_id": shown(self.other.pk)})
        assert made.json()["id"] == shown(self.other.order_set.get().pk)
        fields = api.ninja.get_openapi_schema()["components"]["schemas"]["OrderSchema"][
            "properties"
        ]
        id = fields["id"].get("anyOf", [fields["id"]])[0]
        types = {each["type"] for each in (id, fields["customer"], fields["watchers"]["items"])}
        assert types == {JSON_TYPE}

    def test_strawberry(self):
        """strawberry-django's `auto`"""
        query = '{ orders(filters: {id: "%s"}) { id customer { pk } } }' % self.order.pk  # noqa: UP031
        result = api.strawberry_schema().execute_sync(query)
        order = {"id": str(self.order.pk), "customer": {"pk": str(self.customer.pk)}}
        assert result.data == {"orders": [order]}, result.errors

    def test_graphene(self):
        """graphene-django"""
        query = '{ order(id: "%s") { id customer { id } } }' % self.order.pk  # noqa: UP031
        result = api.graphene_schema().execute(query)
        order = {"id": str(self.order.pk), "customer": {"id": str(self.customer.pk)}}
        assert result.data == {"order": order}, result.errors

    def test_import_export(self):
        """django-import-export, through CSV and a spreadsheet"""
        resource = modelresource_factory(Order)()
        before = set(Order.objects.values_list("id", "note", "customer"))
        for format in ("csv", "xlsx"):
            file = resource.export(force_native_type=format == "xlsx").export(format)
            Order.objects.update(note="", customer=self.other)
            resource.import_data(tablib.Dataset().load(file, format), raise_errors=True)
            assert set(Order.objects.values_list("id", "note", "customer")) == before

    def test_bakery(self):
        """model-bakery"""
        made = baker.make(Order, _quantity=2, make_m2m=True, _fill_optional=True)
        made += baker.make(Order, customer=self.other, _quantity=2, _bulk_create=True)
        assert Order.objects.filter(pk__in=[each.pk for each in made]).count() == 4

    def test_factory_boy(self):
        """factory_boy"""
        options = {"FACTORY_CLASS": factory.django.DjangoModelFactory}
        customer = factory.SubFactory(factory.make_factory(Customer, **options))
        made = factory.make_factory(Order, customer=customer, **options).create_batch(2)
        assert [Order.objects.get(customer=each.customer) for each in made] == made

    def test_allauth(self):
        """django-allauth: signing up and password reset"""
        self.reset_password("/accounts/password/reset/", "password1", "password2")
        self.client.logout()
        passwords = dict.fromkeys(["password1", "password2"], "a new one")
        self.client.post("/accounts/signup/", {"username": "new", **passwords})
        assert self.get("/accounts/email/").context["user"].username == "new"

    def test_guardian(self):
        """django-guardian"""
        assign_perm("view_order", self.user, self.order)
        assert [self.user.has_perm("view_order", each) for each in self.orders[:2]] == [True, False]
        assert list(get_objects_for_user(self.user, "shop.view_order")) == [self.order]
        assert list(get_users_with_perms(self.order)) == [self.user]

    def test_taggit(self):
        """django-taggit"""
        self.customer.tags.add("new")
        found = Customer.objects.prefetch_related("tags").get(tags__name="new")
        assert (found, [tag.name for tag in found.tags.all()]) == (self.customer, ["new"])

    def test_simple_history(self):
        """django-simple-history"""
        self.order.customer = self.other
        self.order.save()
        first = self.order.history.earliest().instance
        assert (first, first.customer) == (self.order, self.customer)
        assert Order.history.latest_of_each().count() == 3

    def test_auditlog(self):
        """django-auditlog"""
        self.order.customer = self.other
        self.order.save()
        changes = LogEntry.objects.get_for_object(self.order).latest().changes_dict
        assert changes == {"customer": [str(self.customer.pk), str(self.other.pk)]}
        assert LogEntry.objects.get_for_objects(Order.objects.filter(note="a")).count() == 2

    def test_reversion(self):
        """django-reversion"""
        with reversion.create_revision():
            self.other.save()
        id = self.other.pk
        self.other.delete()
        Version.objects.get_deleted(Customer).get().revert()
        assert Customer.objects.get(name="b").pk == id

    def test_mptt(self):
        """django-mptt"""
        root, other = Category.objects.create(), Category.objects.create()
        leaf = Category.objects.create(parent=root)
        leaf.move_to(other)
        Category.objects.rebuild()
        assert list(Category.objects.get(pk=other.pk).get_descendants()) == [leaf]

    def test_treebeard(self):
        """django-treebeard"""
        root = Page.objects.add_root(create_kwargs={})
        leaf = Page.objects.add_child(root, create_kwargs={})
        dump = Page.objects.dump_bulk()
        Page.objects.all().delete()
        Page.objects.load_bulk(json.loads(json.dumps(dump, default=str)), keep_ids=True)
        assert Page.objects.get_parent(Page.objects.get(pk=leaf.pk)) == root
