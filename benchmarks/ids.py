"""Making ids, one at a time and in lists"""

import uuid
from datetime import UTC, datetime
from functools import partial

import hyperuuid
import snowflake
import tsidpy
import typeid
import ulid
import ulid_transform
import uuid6
import uuid_utils
import uuid_utils.compat

import rowkey
from benchmarks.harness import Peer, calls, statements
from rowkey import Allocator, Comb, MemoryStore, Snowflake, TypeId

CEILING = 4096


class UserId(TypeId, prefix="user"):
    pass


def compiled_target(ratio):
    return ratio if rowkey.COMPILED else None


def plain_target():
    return None if rowkey.COMPILED else 1


def rows():
    flakes = Snowflake(Allocator(MemoryStore()))
    names = {
        "rowkey": rowkey,
        "hyperuuid": hyperuuid,
        "TypeId": TypeId,
        "Ulid": rowkey.Ulid,
        "UnifiedId": rowkey.UnifiedId,
        "UserId": UserId,
        "flakes": flakes,
        "theirs": snowflake.SnowflakeGenerator(1),
        "now": datetime.now(UTC),
        "combs": Comb(),
        # Calls go through local names, so that a longer dotted path costs nobody anything.
        "comb": rowkey.comb,
        "uuid7": rowkey.uuid7,
        "sqlserver_comb": rowkey.sqlserver_comb,
        "new_v4": hyperuuid.new_v4,
        "new_v7": hyperuuid.new_v7,
        "uuid4": uuid.uuid4,
        "compat_uuid7": uuid_utils.compat.uuid7,
        "look_alike": uuid_utils.uuid7,
        "uuid6_uuid7": uuid6.uuid7,
        "TSID": tsidpy.TSID,
        "ULID": ulid.ULID,
        "ulid_now": ulid_transform.ulid_now,
        "TypeID": typeid.TypeID,
    }
    time = partial(statements, names=names)
    target = compiled_target
    yield from time(
        "`comb()`",
        "comb()",
        Peer("hyperuuid `new_v4`", "new_v4()", target(2)),
        Peer("`uuid.uuid4`", "uuid4()", target(15)),
    )
    yield from time(
        "`uuid7()`",
        "uuid7()",
        Peer("hyperuuid `new_v7`", "new_v7()", target(2)),
        Peer("uuid-utils `compat.uuid7`", "compat_uuid7()", target(5)),
        Peer("uuid6 `uuid7`", "uuid6_uuid7()", plain_target()),
        Peer("uuid-utils `uuid7`, a look-alike class", "look_alike()"),
    )
    yield from time(
        "`rowkey.uuid7()`, through the module",
        "rowkey.uuid7()",
        Peer("`hyperuuid.new_v7()`", "hyperuuid.new_v7()", target(2)),
    )
    yield from time(
        "`sqlserver_comb()`", "sqlserver_comb()", Peer("hyperuuid `new_v7`", "new_v7()")
    )
    yield from time(
        "`uuid7_at`", "rowkey.uuid7_at(now)", Peer("hyperuuid", "new_v7(now)", compiled_target(2))
    )
    yield from time(
        "`UnifiedId.new()`",
        "UnifiedId.new()",
        Peer("snowflake-id", "next(theirs)", target(2)),
        Peer("tsidpy", "TSID.create()", target(6) or 1),
        Peer("tsidpy, as text", "TSID.create().to_string()", plain_target()),
    )
    yield from time(
        "`Ulid.new()`",
        "Ulid.new()",
        Peer("python-ulid", "ULID()", target(10) or 1),
        Peer("python-ulid, as text", "str(ULID())", plain_target()),
        Peer("ulid-transform, a bare `str`", "ulid_now()"),
    )
    for ours in ["TypeId.new('user')", "UserId.new()"]:
        yield from time(f"`{ours}`", ours, Peer("typeid-python", "TypeID('user')", target(5)))
    yield from time(
        "`Snowflake.new()`, in bursts of 2,000",
        "flakes.new()",
        Peer("snowflake-id", "next(theirs)", target(4)),
        Peer("tsidpy", "TSID.create()", plain_target()),
        loops=2000,
        pause=0.002,
    )

    def flat_out():
        for _ in range(500 * CEILING):
            flakes.new()

    yield from calls(
        "`Snowflake.new()`, flat out",
        flat_out,
        Peer("the layout's ceiling", lambda: 0.5, target(0.9)),
        per=500 * CEILING,
        rounds=3,
    )
    for size in [10, 100_000]:
        peer = f"hyperuuid.new_v7_batch({size})"
        for call in [
            "rowkey.uuid7_many",
            "combs.many",
            "UnifiedId.many",
            "Ulid.many",
            "UserId.many",
        ]:
            goal = target(2) if call == "rowkey.uuid7_many" else None
            yield from time(
                f"`{call}({size:_})`",
                f"{call}({size})",
                Peer("hyperuuid `new_v7_batch`", peer, goal),
                per=size,
                loops=max(1, 20_000 // size),
            )
