import json
import re
from types import SimpleNamespace
from typing import Annotated

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient
from pydantic import BaseModel, TypeAdapter, ValidationError

from rowkey import KeyCipher, PublicIds, TypeId, Ulid, UnifiedId, uuid7
from rowkey.pydantic import Encrypted, FromRow, IntText, Trusted


class UserId(TypeId, prefix="user"):
    pass


cipher = KeyCipher("a secret that is long enough", "orders")
OrderId = Annotated[int, Encrypted(cipher)]
orders = PublicIds("a secret that is long enough", "order")
PublicId = Annotated[int, Encrypted(orders)]
JUNK = ["junk", "", 5, 1.5, True, None, [], {}, "é" * 13, "\x00" * 26, "9" * 5000]


def client_for(id_type):
    app = FastAPI()

    class Body(FromRow):
        id: id_type

    @app.post("/")
    def echo(body: Body) -> Body:
        return body

    @app.get("/{id}", response_model=Body)
    def show(id: id_type):
        return SimpleNamespace(id=id)

    return TestClient(app)


@pytest.mark.parametrize(
    "id_type", [UnifiedId, Ulid, TypeId, UserId, OrderId, PublicId, IntText], ids=range(7)
)
def test_fastapi_takes_and_gives_text_and_answers_junk_with_422(id_type):
    client = client_for(id_type)
    schema = client.get("/openapi.json").json()["paths"]["/{id}"]["get"]["parameters"][0]["schema"]
    [example] = schema["examples"]
    assert schema["type"] == "string"
    assert re.search(schema["pattern"], example)
    assert (
        client.get(f"/{example}").json()
        == client.post("/", json={"id": example}).json()
        == {"id": example}
    )
    assert client.get(f"/{example}{'9' * 5}").status_code == 422
    for junk in JUNK:
        if not (id_type is IntText and junk == 5):
            assert client.post("/", json={"id": junk}).status_code == 422, junk


@pytest.mark.parametrize("cls", [UnifiedId, Ulid, UserId])
def test_fields_hold_our_types_in_both_modes(cls):
    adapter, id = TypeAdapter(cls | None), cls.new()
    for value in (
        adapter.validate_python(str(id), strict=True),
        adapter.validate_json(json.dumps(id)),
    ):
        assert (type(value), type(adapter.dump_python(value)), value) == (cls, cls, id)
    assert (adapter.dump_json(id), adapter.dump_json(None)) == (json.dumps(id).encode(), b"null")
    assert TypeAdapter(cls | int).dump_json(5) == b"5"


def test_a_uuid_object_is_accepted_for_128_bits_only():
    value = uuid7()
    assert TypeAdapter(Ulid).validate_python(value).uuid == value
    assert TypeAdapter(UserId).validate_python(value) == UserId.from_uuid(value)
    with pytest.raises(ValidationError):
        TypeAdapter(UnifiedId).validate_python(value)


def test_int_text_is_an_integer_in_python_and_never_a_json_number():
    adapter = TypeAdapter(IntText)
    assert adapter.dump_json(adapter.validate_python(2**62)) == b'"4611686018427387904"'
    assert adapter.dump_python(adapter.validate_json('"-5"')) == -5
    with pytest.raises(ValidationError):
        adapter.validate_json("5")


def test_int_text_takes_no_number_from_a_client_that_may_have_been_rounded():
    client, key = client_for(IntText), 662025712435200001
    for number in (key, -key, 2**53, float(key)):
        assert client.post("/", json={"id": number}).status_code == 422
    assert client.post("/", json={"id": 2**53 - 1}).json() == {"id": str(2**53 - 1)}
    assert client.post("/", json={"id": str(key)}).json() == client.get(f"/{key}").json()


@pytest.mark.parametrize("id_type", [OrderId, PublicId], ids=range(2))
def test_a_client_cannot_get_past_the_cipher_with_the_plain_key(id_type):
    client = client_for(id_type)
    for plain in (41, "41", 41.0):
        assert client.post("/", json={"id": plain}).status_code == 422
    assert client.get("/41").status_code == 422


def test_server_code_shows_its_keys_through_the_cipher():
    class Order(BaseModel):
        id: OrderId

    class Row(FromRow):
        id: OrderId
        count: int
        parent: "Row | None" = None

    order = Order(id=Trusted(41))
    assert order.model_dump(mode="json") == {"id": cipher.encrypt(41)}
    assert Order(id=cipher.encrypt(41)) == Order(**order.model_dump()) == order
    with pytest.raises(ValidationError, match="Trusted"):
        Order(id=41)
    row = Row.model_validate(SimpleNamespace(id=41, count=2, parent=SimpleNamespace(id=1, count=3)))
    assert (type(row.id), type(row.count), row.parent.id) == (int, int, 1)


def test_a_row_is_trusted_however_deep_and_a_request_nowhere():
    class Line(BaseModel, from_attributes=True):
        order: PublicId

    class Basket(FromRow):
        ids: list[PublicId]
        by_name: dict[str, set[PublicId]]
        lines: list[Line]

    app = FastAPI()

    @app.post("/", response_model=list[Basket])
    def echo(basket: Basket):
        lines = (SimpleNamespace(order=line.order) for line in basket.lines)
        return [SimpleNamespace(ids=tuple(basket.ids), by_name=basket.by_name, lines=lines)]

    def sent(first, second, third):
        return {"ids": [first], "by_name": {"a": [second]}, "lines": [{"order": third}]}

    client, id = TestClient(app), orders.encrypt(41)
    assert client.post("/", json=sent(id, id, id)).json() == [sent(id, id, id)]
    for plain in (sent(41, id, id), sent(id, 41, id), sent(id, id, 41)):
        assert client.post("/", json=plain).status_code == 422
        with pytest.raises(ValidationError):
            Basket.model_validate(plain)
