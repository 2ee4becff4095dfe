"""Public ids over an integer key, run by Django's own test runner."""

import pickle

from django.test import TestCase, override_settings
from django.urls import NoReverseMatch, reverse
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.generators import SchemaGenerator
from model_bakery import baker

from shop.models import Customer, Invoice, User, invoices


@override_settings(ROOT_URLCONF="shop.public_urls")
class Checks(TestCase):
    @classmethod
    def setUpTestData(cls):
        cls.customer = Customer.objects.create()
        cls.first = Invoice.objects.create(customer=cls.customer)
        cls.second = Invoice.objects.create(customer=cls.customer, corrects=cls.first)
        cls.second.related.add(cls.first)
        cls.no_row = [cls.first.pk, cls.first.public_id[:-1], invoices.encrypt(-(2**40))]

    def post(self, **data):
        data["customer"] = str(self.customer.pk)
        return self.client.post("/invoices/", data, content_type="application/json")

    def test_the_admin_lists_and_finds_it(self):
        self.client.force_login(User.objects.create_superuser("admin"))
        listed = self.client.get("/admin/shop/invoice/?o=1").text
        assert self.first.public_id in listed and self.second.public_id in listed
        for text, rows in {self.first.public_id: [self.first], self.first.pk: []}.items():
            found = self.client.get(f"/admin/shop/invoice/?q={text}").context["cl"].queryset
            assert list(found) == rows
        page = self.client.get(f"/admin/shop/invoice/{self.first.pk}/change/")
        assert self.first.public_id in page.text

    def test_the_converter_gives_the_key(self):
        url = reverse("show", args=[self.first.pk])
        assert (
            url == reverse("show", args=[self.first.public_id]) == f"/show/{self.first.public_id}"
        )
        assert self.client.get(url).text == str(self.first.pk)
        assert {self.client.get(f"/show/{bad}").status_code for bad in self.no_row} == {404}
        with self.assertRaises(NoReverseMatch):
            reverse("show", args=["junk"])

    def test_rest_framework_looks_it_up_and_relates_by_it(self):
        id, url = self.first.public_id, f"/invoices/{self.second.public_id}/"
        with self.assertNumQueries(3):  # The row, and its two relations to many.
            shown = self.client.get(url).json()
        assert shown.pop("url").endswith(url)
        assert str(shown.pop("customer")) == str(self.customer.pk)
        assert shown == {
            "public_id": self.second.public_id,
            "corrects": id,
            "original": id,
            "related": [id],
            "corrections": [],
        }
        made = self.post(corrects=id, related=[id], public_id="it is read only").json()
        assert Invoice.objects.get(public_id=made["public_id"]).related.get() == self.first
        for bad in self.no_row:
            assert self.client.get(f"/invoices/{bad}/").status_code == 404
            refusal = self.post(corrects=bad)
            assert refusal.status_code == 400 and str(2**40) not in refusal.text

    def test_the_schema_has_its_pattern(self):
        schema = SchemaGenerator().get_schema(public=True)
        fields = schema["components"]["schemas"]["Invoice"]["properties"]
        [path] = schema["paths"]["/invoices/{public_id}/"]["get"]["parameters"]
        ids = [path["schema"], *(fields[name] for name in ("public_id", "corrects", "original"))]
        ids += [fields[name]["items"] for name in ("related", "corrections")]
        expected = ("string", f"^{invoices.pattern}$")
        assert [(each["type"], each["pattern"]) for each in ids] == [expected] * 6
        assert not GENERATOR_STATS

    def test_a_query_across_a_relation_is_cached_without_the_secret(self):
        rows = Invoice.objects.filter(corrections__public_id__in=[self.second.public_id])
        cached = pickle.dumps([rows.values_list("public_id"), self.first])
        assert list(pickle.loads(cached)[0].all()) == [(self.first.public_id,)]
        assert b"secret" not in cached

    def test_history_and_bakery_take_the_field(self):
        made = baker.make(Invoice, corrects=None, _fill_optional=True)
        past = made.history.earliest()
        assert past.public_id == past.instance.public_id == made.public_id

    def test_a_number_that_may_be_rounded_is_refused(self):
        expected = 400 if self.customer.pk > 2**53 else 200
        for url, name in {"/rest/orders/": "customer", "/ninja/orders": "customer_id"}.items():
            data = {"note": "a", name: self.customer.pk}
            with override_settings(ROOT_URLCONF="shop.urls"):
                status = self.client.post(url, data, content_type="application/json").status_code
            assert status // 100 == expected // 100
