import pickle
import uuid
from datetime import timedelta

import pytest

import rowkey
from rowkey import Comb, InvalidValueError
from rowkey.testing import frozen
from tests.support.vectors import at_ms, recorded


def test_recorded_vectors_of_combuuid():
    for case in recorded("comb")["go"]:
        ms = int(case["unix_seconds"]) * 1000 + case["nanoseconds"] // 10**6
        if not -62_135_596_800_000 <= ms < 253_402_300_800_000:
            continue  # No datetime can hold it.
        when = at_ms(ms)
        if when.year < 1970:
            with pytest.raises(InvalidValueError, match="before 1970"):
                Comb().at(when)
            continue
        with frozen(when):
            assert Comb().at(when).hex[:4] == rowkey.comb().hex[:4] == case["prefix_hex"]


def test_recorded_vectors_of_sequential_uuids():
    for case in recorded("comb")["postgres"]:
        made = Comb(case["block_size"], case["block_count"]).from_counter(int(case["value"]) + 1)
        assert made.hex.startswith(case["expect"]["prefix_hex"]), case


def test_recorded_vectors_of_rt_comb():
    for case in recorded("rtcomb")["cases"]:
        # The original loses a millisecond to floating point in the year 9999.
        ms = min(int(case["unix_ms"]), 253_402_300_799_998)
        with frozen(at_ms(ms)):
            made = rowkey.sqlserver_comb()
        assert (made.node, made.version) == (uuid.UUID(case["expect"]["comb"]).node, 4)


def test_the_order_that_the_generator_tests_use_is_sqlguids():
    vectors = recorded("sqlguid_order")
    order = vectors["compare_order_of_rfc_bytes"]
    ours = sorted(
        vectors["random_input"], key=lambda text: [uuid.UUID(text).bytes[i] for i in order]
    )
    assert ours == vectors["random_sorted"]


def test_106_bits_are_random_and_the_prefix_wraps_after_45_days():
    with frozen() as clock:
        first, *others = Comb().many(200)
        clock.step(timedelta(minutes=65_536))
        others.append(rowkey.comb())
    varying = 0
    for other in others:
        varying |= other.int ^ first.int
    assert (varying.bit_count(), first.version, first.variant) == (106, 4, uuid.RFC_4122)


def test_a_comb_pickles_as_its_settings():
    assert repr(pickle.loads(pickle.dumps(Comb(5, 256)))) == "Comb(block_size=5, block_count=256)"


@pytest.mark.parametrize("options", [{"block_size": 0}, {"block_size": 1.5}, {"block_count": 1000}])
def test_bad_settings_are_refused(options):
    with pytest.raises(InvalidValueError, match=next(iter(options))):
        Comb(**options)
