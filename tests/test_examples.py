import contextlib
import re
import shutil
import subprocess
import sys

import httpx
import pytest

from rowkey import PublicIds
from tests.support import warehouse
from tests.support.processes import ROOT, run
from tests.support.servers import free_port, wait_until


@contextlib.contextmanager
def serving(folder, example, *command):
    shutil.copytree(
        ROOT / "examples" / example,
        folder,
        dirs_exist_ok=True,
        ignore=shutil.ignore_patterns("*.db*"),
    )
    port = free_port()
    client = httpx.Client(
        base_url=f"http://127.0.0.1:{port}", follow_redirects=True, trust_env=False
    )
    with client, subprocess.Popen([sys.executable, *command, str(port)], cwd=folder) as process:
        try:
            wait_until(lambda: client.get("/"))
            yield client
        finally:
            process.terminate()


def test_the_fastapi_shop(tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_SECRET", "a secret for this test")
    with serving(tmp_path, "fastapi_shop", "app.py") as client:
        customer = client.post("/customers", params={"name": "Acme"}).json()
        order = client.post("/orders", json={"customer_id": customer, "item": "anvil"}).json()
        assert client.get(f"/orders/{order['id']}").json() == order
        assert client.get(f"/customers/{customer}/orders").json() == [order["id"]]
        unknown = PublicIds("a secret for this test", "order").encrypt(2)
        ids = 1, order["id"][:-1], unknown
        assert [client.get(f"/orders/{id}").status_code for id in ids] == [422, 422, 404]
    run(sys.executable, "-m", "alembic", "check", cwd=tmp_path)


def test_the_django_shop_and_its_admin(tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_PASSWORD", "for this test")
    with serving(tmp_path, "django_shop", "manage.py", "start") as client:

        def post(path, **form):
            return client.post(
                path, data=form | {"csrfmiddlewaretoken": client.cookies["csrftoken"]}
            ).text

        post("/login/?next=/", username="admin", password="for this test")
        inline = {
            "order_set-TOTAL_FORMS": 1,
            "order_set-INITIAL_FORMS": 0,
            "order_set-0-item": "anvil",
        }
        listed = post("/shop/customer/add/", name="Acme", **inline)
        customer = re.search(r">(customer_\w{26})<", listed)[1]
        assert "anvil" in client.get(f"/shop/customer/{customer}/change/").text
        orders = client.get("/shop/order/", params={"customer__id__exact": customer}).text
        reference = re.search(r'field-public_id">(order_\w{20})<', orders)[1]
        assert client.get(f"/orders/{reference}").json() == {"customer": customer, "item": "anvil"}
        for model, id in [("order", reference), ("customer", customer)]:
            assert f"1 {model}\n" in client.get(f"/shop/{model}/", params={"q": id}).text
            assert f"0 {model}s" in client.get(f"/shop/{model}/", params={"q": "junk"}).text
        assert "exist" in client.get("/shop/customer/junk/change/").text
        assert client.get("/orders/junk").status_code == 404
    run(sys.executable, "manage.py", "makemigrations", "--check", cwd=tmp_path)


@pytest.mark.parametrize("engine", ["polars", "pandas", "duckdb"])
def test_the_warehouse_takes_a_second_day_and_the_first_again(engine, tmp_path):
    days = [*warehouse.DAYS, warehouse.DAYS[0]]
    run(sys.executable, warehouse.EXAMPLE / f"load_{engine}.py", tmp_path, *days)
    warehouse.check(tmp_path)
