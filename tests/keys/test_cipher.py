import pickle
from collections import Counter

import pytest
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from hypothesis import given
from hypothesis import strategies as st

from rowkey import InvalidValueError, KeyCipher, UnifiedId
from rowkey._codecs.speck import Speck

SECRET = "correct horse battery staple"
cipher = KeyCipher(SECRET, "orders")


def test_results_never_change():
    assert [cipher.encrypt(key) for key in (0, 1, 41, 2**63 - 1, -1)] == [
        "7FG1DHCD1MGJC",
        "2FSKJSO45B7NI",
        "8PRTRHBTEO11J",
        "26QO0J70EP6BS",
        "EA7PBJ5A2ATNJ",
    ]


def test_the_key_is_standard_hkdf():
    key = HKDF(SHA256(), 16, b"rowkey.KeyCipher.v1", b"orders").derive(SECRET.encode())
    assert cipher.encrypt(41).uint64 == Speck(key).encrypt(41)


@given(st.integers(-(2**63), 2**63 - 1))
def test_it_is_a_permutation(number):
    assert cipher.decrypt(cipher.encrypt(number).lower()) == number
    assert cipher.encrypt(cipher.decrypt(UnifiedId(number))) == UnifiedId(number)


def test_consecutive_keys_spread_evenly_and_differ_by_name():
    counts = Counter(cipher.encrypt(key).partition_key(1) for key in range(16_000))
    assert len(counts) == 16
    assert all(850 < count < 1150 for count in counts.values())
    assert KeyCipher(SECRET, "users").encrypt(1) != cipher.encrypt(1)


def test_it_pickles_and_shows_no_secret():
    assert pickle.loads(pickle.dumps(cipher)).encrypt(1) == cipher.encrypt(1)
    assert repr(cipher) == "<KeyCipher 'orders'>"
    with pytest.raises(InvalidValueError, match="too short") as refusal:
        KeyCipher("hunter2", "orders")
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("method", "value"),
    [
        ("encrypt", 2**63),
        ("encrypt", True),
        ("encrypt", "1"),
        ("decrypt", 41),
        ("decrypt", "41"),
    ],
)
def test_bad_values_are_refused(method, value):
    with pytest.raises(InvalidValueError):
        getattr(cipher, method)(value)
