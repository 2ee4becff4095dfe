"""Run by Django's own test runner, from test_django.py."""

import io
import json
import tempfile
from pathlib import Path

from django import forms
from django.core.management import call_command
from django.db import IntegrityError, connection, transaction
from django.test import TestCase, TransactionTestCase
from django.urls import reverse
from rest_framework import serializers
from rest_framework.renderers import JSONRenderer

import rowkey
from rowkey.django import advance_counters
from shop.models import Event, Order, Routed, Rush, Tag, User, UserId


def import_row(key):
    with connection.cursor() as cursor:
        cursor.execute("INSERT INTO shop_order (id, note) VALUES (%s, 'imported')", [key])


class Saving:
    databases = "__all__"

    def test_a_key_that_we_made_never_overwrites_an_imported_row(self):
        import_row(taken := Order.objects.create().id + 1)
        order = Order(note="new")
        with self.assertRaises(IntegrityError), transaction.atomic():
            order.save()
        order.save()
        assert Order.objects.get(id=taken).note == "imported"
        assert order.id > taken

    def test_a_save_is_one_query(self):
        for model in (Order, Event, User):
            row = model()
            for _ in ("new", "copied"):
                with self.assertNumQueries(1):
                    row.save()
                row.pk = None
                if model is User:
                    row.public, row.comb = rowkey.Ulid.new(), rowkey.comb()

    def test_an_explicit_key_still_updates(self):
        key = Order.objects.create().id
        Order(id=key, note="changed").save()
        assert Order.objects.get(id=key).note == "changed"

    def test_relations_and_inheritance(self):
        user, tags = User.objects.create(), Tag.objects.bulk_create([Tag(), Tag()])
        order = Rush.objects.create(user=user)
        order.tags.add(tags[0], str(tags[1].id))
        order.tags.add(tags[0])
        order.watchers.set([user.id])
        found = (
            Order.objects.select_related("user")
            .prefetch_related("tags", "watchers")
            .get(id=order.id)
        )
        assert (found.user, set(found.tags.all()), list(found.watchers.all())) == (
            user,
            set(tags),
            [user],
        )
        assert type(found.user_id) is UserId
        user.seen = rowkey.uuid7()
        User.objects.bulk_update([user], ["seen"])
        assert User.objects.in_bulk([user.id])[user.id].seen == user.seen
        user.delete()
        assert not Rush.objects.exists()

    def test_bulk_create_with_explicit_keys_and_conflicts(self):
        last = Order.objects.create(code=1).id
        made = Order.objects.bulk_create([Order(), Order(id=last + 1)])
        assert [order.id for order in made] == [last + 2, last + 1]
        [ignored] = Order.objects.bulk_create([Order(code=1)], ignore_conflicts=True)
        assert ignored.id is None

    def test_keys_come_from_the_database_that_is_written_to(self):
        far = Order.objects.using("other").create(id=Order.objects.create().id + 10**6).id
        (there := Order()).save(using="other")
        assert [there.id, Order.objects.using("other").bulk_create([Order()])[0].id] == [
            far + 1,
            far + 2,
        ]
        assert Order.objects.create().id < far
        routed = Routed.objects.create(id=far).id
        assert Routed.objects.bulk_create([Routed()])[0].id == routed + 1

    async def test_async_methods(self):
        first = await Order.objects.acreate()
        await (second := Order()).asave()
        [third] = await Order.objects.abulk_create([Order()])
        assert first.id < second.id < third.id

    def test_dumpdata_and_loaddata(self):
        order = Order.objects.create(user=User.objects.create(seen=rowkey.uuid7()))
        order.tags.add(Tag.objects.create())
        order.watchers.add(order.user)
        Event.objects.create(cause=Event.objects.create())

        def dump(format):
            call_command(
                "dumpdata",
                "shop",
                "-e",
                "shop.Routed",
                format=format,
                stdout=(out := io.StringIO()),
            )
            return out.getvalue()

        with tempfile.TemporaryDirectory() as folder:
            for format in ("json", "xml"):
                (fixture := Path(folder, f"all.{format}")).write_text(before := dump(format))
                for model in (User, Tag, Event):
                    model.objects.all().delete()
                call_command("loaddata", fixture, verbosity=0)
                assert dump(format) == before
            rows = [
                {"model": "shop.order", "pk": key, "fields": {}} for key in (order.id + 3, None)
            ]
            (fixture := Path(folder, "more.json")).write_text(json.dumps(rows))
            call_command("loaddata", fixture, verbosity=0)
        assert Order.objects.create().id == order.id + 5

    def test_counters_move_past_rows_imported_elsewhere(self):
        import_row(taken := Order.objects.create().id + 1)
        assert advance_counters()["shop_order"] == taken
        assert Order.objects.create().id > taken


class SavingInATransaction(Saving, TestCase):
    pass


class SavingWithCommits(Saving, TransactionTestCase):
    pass


class Interfaces(TestCase):
    def test_forms(self):
        user_form = forms.modelform_factory(User, fields="__all__")
        assert list(user_form().fields) == ["seen"]
        assert "valid UUID" in user_form({"seen": "junk"}).errors["seen"][0]
        assert user_form({"seen": ""}).save().seen is None
        user = user_form({"seen": str(seen := rowkey.uuid7()).upper()}).save()
        assert user.seen == seen
        order_form = forms.modelform_factory(Order, fields="__all__")
        assert order_form({"user": user.id, "watchers": [user.id]}).save().user == user
        assert set(order_form({"user": "junk", "tags": ["junk"]}).errors) == {"user", "tags"}

    def test_a_malformed_id_in_a_url_is_a_404(self):
        ids = {
            "unified": rowkey.UnifiedId.new(),
            "ulid": rowkey.Ulid.new(),
            "uuid7": rowkey.uuid7(),
            "typeid": rowkey.TypeId.new("a"),
            "snowflake": 5,
            "user_id": UserId.new(),
        }
        for name, id in ids.items():
            assert self.client.get(reverse(name, args=[id])).text == type(id).__name__
            for junk in (f"{id}{'9' * 19}", "junk"):
                assert self.client.get(f"/{name}/{junk}").status_code == 404
        assert self.client.get(f"/user_id/{ids['typeid']}").status_code == 404

    def test_rest_framework_writes_strings_and_refuses_junk(self):
        def serializer(of):
            meta = type("Meta", (), {"model": of, "fields": "__all__"})
            return type("Serializer", (serializers.ModelSerializer,), {"Meta": meta})

        def shown(row):
            return json.loads(JSONRenderer().render(serializer(type(row))(row).data))

        user, event = User.objects.create(), Event.objects.create(cause=Event.objects.create())
        assert shown(user) == {
            "id": user.id,
            "public": user.public,
            "comb": str(user.comb),
            "seen": None,
        }
        assert shown(event) == {"id": str(event.id), "cause": str(event.cause_id)}
        for model, field, good in [
            (Event, "cause", event.id),
            (Order, "user", user.id),
            (User, "seen", user.comb),
        ]:
            assert serializer(model)(data={field: str(good)}).is_valid()
            assert not serializer(model)(data={field: "junk"}).is_valid()
