"""Each documented line makes its library take our ids, and still refuse what is none."""

import sys
import uuid
from dataclasses import dataclass

import pytest
from pydantic import BaseModel

from rowkey import PublicIds, TypeId, Ulid, UnifiedId, hooks, uuid7
from rowkey.pydantic import IntText
from tests import test_docs
from tests.support.processes import ROOT, run
from tests.support.shops import UserId


@dataclass
class Row:
    user: UserId
    file: Ulid
    shard: UnifiedId


ROW = Row(UserId.new(), Ulid.new(), UnifiedId.new())
OTHER = TypeId.new("order")


def test_the_page_runs(tmp_path):
    code = "\n".join(test_docs.blocks(ROOT / "docs/packages.md", "python"))
    (tmp_path / "page.py").write_text(code, "utf-8")
    run(sys.executable, "page.py", cwd=tmp_path)


def test_flask():
    from flask import Flask, url_for

    from rowkey.flask import CONVERTERS, public_id_converter, typeid_converter

    app = Flask(__name__)
    app.url_map.converters.update(CONVERTERS, user=typeid_converter(UserId))
    app.url_map.converters["order"] = public_id_converter(PublicIds("s" * 16, "order"))
    ids = {"user": ROW.user, "ulid": ROW.file, "unified": ROW.shard, "typeid": OTHER}
    ids |= {"order": 41, "snowflake": 2**62, "uuid7": uuid7(), "sqlserver_comb": uuid.uuid4()}
    for name in ids:
        app.add_url_rule(f"/{name}/<{name}:id>", name, lambda id: repr(id))
    client = app.test_client()
    for name, id in ids.items():
        with app.test_request_context():
            assert client.get(url_for(name, id=id)).text == repr(id)
        assert client.get(f"/{name}/junk").status_code == 404
    assert client.get(f"/user/{ROW.user.uuid}").text == repr(ROW.user)
    assert client.get(f"/user/{OTHER}").status_code == 404


def test_msgspec():
    import msgspec

    for format in (msgspec.json, msgspec.msgpack):
        back = format.decode(
            format.encode(ROW, enc_hook=hooks.encode), type=Row, dec_hook=hooks.decode
        )
        assert repr(back) == repr(ROW)
    with pytest.raises(msgspec.ValidationError, match=r"prefix 'user'.*\$\.user"):
        msgspec.convert(vars(ROW) | {"user": str(OTHER)}, Row, dec_hook=hooks.decode)
    with pytest.raises(NotImplementedError):
        msgspec.json.encode(object(), enc_hook=hooks.encode)


def test_litestar():
    from litestar import post
    from litestar.testing import create_test_client

    @post("/{user:str}")
    async def echo(user: UserId, since: Ulid, data: Row) -> Row:
        assert repr(data) == repr(ROW) and type(since) is Ulid
        return Row(user, since, data.shard)

    with create_test_client(echo, plugins=[hooks.litestar_plugin()]) as client:
        url = f"/{ROW.user}?since={ROW.file}"
        assert client.post(url, json=vars(ROW)).json() == vars(ROW)
        assert client.post(url, json=vars(ROW) | {"user": OTHER}).status_code == 400
        assert client.post(f"/{OTHER}?since={ROW.file}", json=vars(ROW)).status_code == 400
        fields = client.get("/schema/openapi.json").json()["components"]["schemas"]["Row"]
        assert fields["properties"]["user"]["pattern"].startswith("^user_")


def test_litestar_takes_no_number_for_int_text_that_may_have_been_rounded():
    from litestar import post
    from litestar.testing import create_test_client

    class Event(BaseModel):
        id: IntText

    @post("/")
    async def echo(data: Event) -> Event:
        return Event(id=data.id)

    with create_test_client(echo) as client:
        assert client.post("/", json={"id": 2**62}).status_code == 400
        assert client.post("/", json={"id": str(2**62)}).json() == {"id": str(2**62)}


def test_yaml():
    import yaml

    hooks.add_to_yaml()
    ids = [*vars(ROW).values(), UnifiedId(7)]  # The last would read as a number, unless quoted.
    for dump in (yaml.dump, yaml.safe_dump):
        assert yaml.safe_load(dump(ids)) == ids


def test_strawberry():
    import strawberry
    from strawberry.schema.config import StrawberryConfig

    @strawberry.type
    class Query:
        @strawberry.field
        def file(self, user: UserId) -> Ulid:
            return Ulid.from_uuid(user.uuid)

    config = StrawberryConfig(scalar_map=hooks.strawberry_scalars(UserId))
    ask = strawberry.Schema(Query, config=config).execute_sync
    assert ask(f'{{ file(user: "{ROW.user}") }}').data == {"file": Ulid.from_uuid(ROW.user.uuid)}
    assert "expected the prefix" in ask(f'{{ file(user: "{OTHER}") }}').errors[0].message


def test_polyfactory():
    from polyfactory.factories import DataclassFactory

    hooks.add_to_polyfactory(UserId)
    made = DataclassFactory.create_factory(Row).build()
    assert list(map(type, vars(made).values())) == [UserId, Ulid, UnifiedId]
