"""Public ids, in nanoseconds an id or an object"""

import os

import pyarrow as pa
import sqids
from django.db import models

from benchmarks.harness import Peer, calls, statements
from rowkey import PublicIds, columns
from rowkey.django import PublicIdField
from tests.support.shops import set_up_django

OBJECTS, ROWS = 10_000, 1_000_000


def rows():
    ids, coder, key = PublicIds(os.urandom(32), "order"), sqids.Sqids(), 123_456_789
    rotated = PublicIds([os.urandom(32), os.urandom(32), old := os.urandom(32)], "order")
    names = {"ids": ids, "coder": coder, "key": key, "rotated": rotated}
    names |= {"text": ids.encrypt(key), "code": coder.encode([key])}
    names["old"] = PublicIds(old, "order").encrypt(key)
    encode, decode = "coder.encode([key])", "coder.decode(code)"
    for case, ours, theirs, target in [
        ("`encrypt`", "ids.encrypt(key)", encode, 10),
        ("`decrypt`, with its check", "ids.decrypt(text)", decode, 5),
        ("`decrypt`, under the third secret", "rotated.decrypt(old)", decode, 5),
    ]:
        yield from statements(case, ours, Peer("sqids", theirs, target), names=names)
    keys = pa.array(range(ROWS))
    texts, loop = columns.encrypt(keys, ids), lambda: [ids.encrypt(key) for key in range(ROWS)]
    for name, column in {"encrypt": keys, "decrypt": texts}.items():
        work = lambda name=name, column=column: getattr(columns, name)(column, ids)  # noqa: E731
        peer = Peer("a loop of `encrypt`", loop)
        yield from calls(f"`columns.{name}`, {ROWS:,} rows", work, peer, per=ROWS, rounds=3)
    yield from through_rest_framework(ids)


def through_rest_framework(ids):
    set_up_django()
    from django_sqids import SqidsField
    from rest_framework.serializers import ModelSerializer

    def serializing(name, field):
        meta = type("Meta", (), {"app_label": "shops"})
        model = type(name, (models.Model,), {"__module__": __name__, "Meta": meta, "shown": field})
        meta = type("Meta", (), {"model": model, "fields": ["shown"]})
        serializer = type(name, (ModelSerializer,), {"Meta": meta})
        objects = [model(id=key) for key in range(1, OBJECTS + 1)]
        return lambda: serializer(objects, many=True).data

    ours, theirs = serializing("Ours", PublicIdField(ids)), SqidsField(prefix="order_")
    peer = Peer("django-sqids", serializing("Theirs", theirs), 1)
    return calls(f"{OBJECTS:,} objects through REST framework", ours, peer, per=OBJECTS)
