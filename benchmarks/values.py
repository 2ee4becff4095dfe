"""Parsing, hashing, converting and validating"""

import os
import pickle
import uuid
from functools import partial

import fnvhash
import sqids
import tsidpy
import typeid
import ulid
import xxhash
from pydantic import TypeAdapter

import rowkey
from benchmarks.harness import Peer, statements
from benchmarks.ids import UserId, compiled_target, plain_target
from rowkey import KeyCipher, Snowflake, TypeId, Ulid, UnifiedId


def rows():
    cipher, coder = KeyCipher(os.urandom(32), "orders"), sqids.Sqids()
    an_ulid, a_user, an_id = Ulid.new(), UserId.new(), UnifiedId.new()
    names = {
        "rowkey": rowkey,
        "Snowflake": Snowflake,
        "TypeId": TypeId,
        "Ulid": Ulid,
        "UnifiedId": UnifiedId,
        "UserId": UserId,
        "ULID": ulid.ULID,
        "TypeID": typeid.TypeID,
        "TSID": tsidpy.TSID,
        "fnv1a_64": fnvhash.fnv1a_64,
        "xxhash": xxhash,
        "uuid": uuid,
        "pickle": pickle,
        "cipher": cipher,
        "coder": coder,
        "key": 123_456,
        "token": cipher.encrypt(123_456),
        "code": coder.encode([123_456]),
        "data": os.urandom(20),
        "long": os.urandom(5000).hex(),
        "an_id": an_id,
        "id_text": str(an_id),
        "number": int(an_id),
        "an_ulid": an_ulid,
        "ulid_text": str(an_ulid),
        "a_user": a_user,
        "user_text": str(a_user),
        "a_uuid": an_ulid.uuid,
        "their_ulid": ulid.ULID.from_str(an_ulid),
        "a_tsid": tsidpy.TSID.create(),
        "tsid_text": tsidpy.TSID.create().to_string(),
        "ours": TypeAdapter(Ulid),
        "theirs": TypeAdapter(ulid.ULID),
        "plain": TypeAdapter(uuid.UUID),
        "uuid_text": str(an_ulid.uuid),
    }
    time, target = partial(statements, names=names), compiled_target
    for case, ours, *peer in [
        (
            "`UnifiedId.fnv1a`, 20 bytes",
            "UnifiedId.fnv1a(data)",
            "fnvhash",
            "fnv1a_64(data)",
            target(20),
        ),
        (
            "`UnifiedId.derive`, a text and an integer",
            "UnifiedId.derive('shop-12', key)",
            "xxhash of an f-string",
            "xxhash.xxh64_hexdigest(f'shop-12|{key}'.encode())",
        ),
        (
            "`UnifiedId.derive`, 10 KB",
            "UnifiedId.derive(long)",
            "xxhash",
            "xxhash.xxh64_hexdigest(long.encode())",
        ),
        (
            "`derive_uuid`",
            "rowkey.derive_uuid('shop-12', key)",
            "`uuid.uuid5`",
            "uuid.uuid5(a_uuid, f'shop-12|{key}')",
        ),
        (
            "`UnifiedId(text)`",
            "UnifiedId(id_text)",
            "tsidpy",
            "TSID.from_string(tsid_text)",
            plain_target(),
        ),
        ("`UnifiedId(number)`", "UnifiedId(number)", "tsidpy `to_string`", "a_tsid.to_string()"),
        ("`int(id)`", "int(an_id)", "`int(text, 32)`", "int(id_text, 32)"),
        (
            "`partition_number`",
            "an_id.partition_number()",
            "`int(text, 32)`, divided",
            "int(id_text, 32) // 562949953421311",
        ),
        (
            "`Ulid(text)`",
            "Ulid(ulid_text)",
            "python-ulid",
            "ULID.from_str(ulid_text)",
            target(10) or 1,
        ),
        ("`Ulid.from_uuid`", "Ulid.from_uuid(a_uuid)", "python-ulid", "ULID.from_uuid(a_uuid)"),
        ("`ulid.uuid`", "an_ulid.uuid", "python-ulid", "their_ulid.to_uuid()"),
        ("`ulid.time`", "an_ulid.time", "python-ulid, which caches it", "their_ulid.datetime"),
        (
            "`TypeId(text)`",
            "TypeId(user_text)",
            "typeid-python",
            "TypeID.from_string(user_text)",
            target(5),
        ),
        (
            "`UserId(text)`",
            "UserId(user_text)",
            "typeid-python",
            "TypeID.from_string(user_text)",
            target(5),
        ),
        (
            "`Snowflake.from_tsid`",
            "Snowflake.from_tsid(tsid_text)",
            "tsidpy",
            "TSID.from_string(tsid_text)",
        ),
        ("`KeyCipher.encrypt`", "cipher.encrypt(key)", "sqids", "coder.encode([key])", target(20)),
        ("`KeyCipher.decrypt`", "cipher.decrypt(token)", "sqids", "coder.decode(code)", target(20)),
        (
            "pickling a `Ulid` and back",
            "pickle.loads(pickle.dumps(an_ulid))",
            "python-ulid",
            "pickle.loads(pickle.dumps(their_ulid))",
        ),
        (
            "Pydantic, validating a `Ulid`",
            "ours.validate_python(ulid_text)",
            "python-ulid",
            "theirs.validate_python(ulid_text)",
            target(3),
        ),
        (
            "Pydantic, a `Ulid` to JSON",
            "ours.dump_json(an_ulid)",
            "`uuid.UUID`",
            "plain.dump_json(a_uuid)",
        ),
    ]:
        yield from time(case, ours, Peer(*peer))
