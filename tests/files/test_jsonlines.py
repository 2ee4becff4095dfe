import json
from decimal import Decimal

import pytest

from rowkey import UnifiedId
from rowkey._files import formats, streams
from tests.support.files import COUNT, refusal, stamp


@pytest.mark.parametrize(
    ("data", "options", "expected"),
    [
        (
            b'{"a": 1.50, "b":"\\u00e9"}\r\n\r\n{"c":{"id":1e2}}',
            [],
            b'{"id":1,"a": 1.50, "b":"\\u00e9"}\r\n\r\n{"id":2,"c":{"id":1e2}}',
        ),
        (b'\xef\xbb\xbf{ "a":1 }\n {}\n', [], b'\xef\xbb\xbf{"id":1, "a":1 }\n {"id":2}\n'),
        (b'{"%b":1}\n', ["--text", "--name", "%k"], b'{"%k":"1","%b":1}\n'),
        (
            b'{"a":1.0,"ID":null}\n{"b": 2}\n{"ID":5}\n',
            ["--replace-column"],
            b'{"id":1,"a":1.0}\n{"id":2,"b": 2}\n{"id":3}\n',
        ),
    ],
    ids=range(4),
)
@pytest.mark.parametrize("chunk", [3, 10**6])
def test_every_other_byte_is_kept(data, options, expected, chunk, monkeypatch):
    monkeypatch.setattr(streams, "CHUNK", chunk)
    monkeypatch.setattr(formats, "SAMPLE", 8)
    assert stamp(data, *COUNT, *options) == expected


def test_fields_have_their_json_types_or_the_declared_ones():
    data = b'{"Shop":"a","n":1}\n{"Shop":7,"n":"2","price":0.30000000000000004441}\n{"n":3.0}\n'
    out = stamp(data, "--derive", "shop", "n", "price", "--type=n=int", "--type=price=decimal")
    rows = [("a", 1, None), (7, 2, Decimal("0.30000000000000004441")), (None, 3, None)]
    assert [json.loads(line)["id"] for line in out.splitlines()] == [
        UnifiedId.derive(*row) for row in rows
    ]


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (b'{\n  "a": 1\n}\n', COUNT, "line 1: JSON Lines has one whole object"),
        (b'{"a":1}\n\n{"a":1}{"a":2}\n', COUNT, "line 3: "),
        (b'{"a":1}\n[1]\n', COUNT, "line 2: "),
        (b'{"a":1}\n{"a":', COUNT, "line 2: "),
        (b'{"a":1}\n{"id":2}\n', COUNT, "'id' already"),
        (b'{"a":1}\n', ["--derive", "b"], "no line has the field 'b'"),
        (b'{"a":1.5}\n', ["--derive", "a"], "--type a=int"),
        (b'{"a":1}\n{"a":[1]}\n', ["--derive", "a"], "line 2: in the column 'a'"),
        (b"a,b\n", COUNT, "line 1: "),
        (b'{"a":1}\n{"a":"e\\u0301"}\n', ["--derive", "a"], "line 2: in the column 'a'"),
        (b'{"\\u00e9":1.5}\n', ["--derive", "é"], "--type é=int"),
        (b'{"a":1}\n', [*COUNT, "--name", 'k":1,"b'], "cannot use a name"),
    ],
    ids=range(12),
)
def test_bad_input_names_the_cause(data, options, cause):
    assert cause in refusal(data, *options, source="in.jsonl")
