import pickle
import re

import pytest
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from hypothesis import given
from hypothesis import strategies as st
from siphash24 import siphash24

from rowkey import InvalidValueError, KeyCipher, PublicIds
from rowkey._codecs.speck import Speck
from tests.support.processes import failure, rowkey

SECRET, OLD = "correct horse battery staple", "an older secret, as long"
ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"
orders = PublicIds(SECRET, "order")
keys = st.integers(-(2**63), 2**63 - 1)


def test_results_never_change():
    assert [orders.encrypt(key) for key in (0, 1, 41, 2**63 - 1, -1)] == [
        "order_c0ks1qc3jzwp03sg5gan",
        "order_k0d95t1hpwg143b6var9",
        "order_66z8d21x1eakbsc3hvk6",
        "order_53h6s34jbj3yc84rdpan",
        "order_9r1ph32b15awn9zq8mrn",
    ]


@given(keys, st.integers(1, 63))
def test_it_is_the_formats_page_with_other_peoples_hkdf_and_siphash(key, length):
    prefix = "x" * length
    derived = HKDF(SHA256(), 32, b"rowkey.PublicIds.v1", prefix.encode()).derive(SECRET.encode())
    ciphertext = Speck(derived[:16]).encrypt(key % 2**64)
    digest = siphash24(
        ciphertext.to_bytes(8, "little") + prefix.encode(), key=derived[16:]
    ).digest()
    number = ciphertext << 36 | int.from_bytes(digest, "little") >> 28
    text = "".join(ALPHABET[number >> shift & 31] for shift in range(95, -1, -5))
    ids = PublicIds(SECRET, prefix)
    assert ids.encrypt(key) == f"{prefix}_{text}"
    assert ids.decrypt(f"{prefix}_{text}") == key


@given(keys)
def test_an_id_is_plain_text_of_its_pattern(key):
    assert type(id := orders.encrypt(key)) is str
    assert re.fullmatch(orders.pattern, id)


def test_every_typo_is_refused():
    id = orders.encrypt(41)
    places = range(len(id))
    typos = {id[:at] + new + id[at + 1 :] for at in places for new in [*ALPHABET, *"ilouAZ_ é", ""]}
    typos |= {id[:at] + id[at : at + 2][::-1] + id[at + 2 :] for at in places}
    typos |= {id.upper(), f" {id}", f"{id}\n", f"{id}0"}
    assert {typo for typo in typos if orders.try_decrypt(typo) is not None} == {id}


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (PublicIds(SECRET, "users").encrypt(41), "expected the prefix 'order_'"),
        (PublicIds(SECRET, "users").encrypt(41).replace("users", "order"), "mistyped"),
        (PublicIds(OLD, "order").encrypt(41), "its secret"),
        (KeyCipher(SECRET, "order").encrypt(41), "prefix"),
        ("41", "prefix"),
        ("order_41", "expected 20 characters"),
        ("order_" + "u" * 20, "at position 7"),
        (41, "must be text"),
        (None, "must be text"),
        (orders.encrypt(41).encode(), "must be text"),
    ],
)
def test_what_is_not_ours_is_refused_with_the_cause(value, cause):
    assert orders.try_decrypt(value) is None
    with pytest.raises(InvalidValueError, match=cause):
        orders.decrypt(value)


def test_the_first_secret_writes_all_read_and_a_removed_one_is_retired():
    old_id, both = PublicIds(OLD, "order").encrypt(41), PublicIds([SECRET, OLD.encode()], "order")
    assert both.encrypt(41) == orders.encrypt(41) != old_id
    assert both.decrypt(old_id) == both.decrypt(orders.encrypt(41)) == 41
    assert PublicIds([SECRET], "order").try_decrypt(old_id) is None
    assert pickle.loads(pickle.dumps(both)).decrypt(old_id) == 41


@pytest.mark.parametrize(
    "arguments",
    [
        ("hunter2", "order"),
        ([SECRET, "hunter2"], "order"),
        ({"hunter2" * 3}, "order"),
        (SECRET, "hunter2" * 3),
        (SECRET, ""),
        (None, "order"),
        ([], "order"),
    ],
)
def test_bad_arguments_are_refused_and_show_no_secret(arguments):
    with pytest.raises(InvalidValueError) as refusal:
        PublicIds(*arguments)
    assert "hunter2" not in f"{refusal.value} {refusal.value.__context__}"
    assert repr(orders) == "<PublicIds 'order'>"


@pytest.mark.parametrize("key", [2**63, True, "1", 1.0, None])
def test_only_a_bigint_is_encrypted(key):
    with pytest.raises(InvalidValueError):
        orders.encrypt(key)


def test_the_command_converts_either_way():
    env, old_id = {"ROWKEY_SECRET": SECRET, "OLD": OLD}, PublicIds(OLD, "order").encrypt(7)
    done = rowkey("public", "order", 41, orders.encrypt(-5), env=env)
    assert done.stdout.split() == [orders.encrypt(41), "-5"]
    assert "secret" in failure("public", "order", 41, old_id, env=env)
    both = ["--secret-from", "ROWKEY_SECRET", "--secret-from", "OLD"]
    assert rowkey("public", "order", old_id, *both, env=env).stdout == "7\n"
    refusal = failure("public", "order", 41, "--secret-from", SECRET)
    assert "not set" in refusal and SECRET not in refusal
