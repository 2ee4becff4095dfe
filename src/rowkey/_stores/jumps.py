"""How far a counter must jump to clear the reservations that a failover or a restore lost."""

from math import log, log2

from rowkey._runtime.checks import INT64_MAX

LEAST = 1_000_000
_RATE_MARGIN = 10
_INT32_MAX = 2**31 - 1
_JAVASCRIPT_MAX = 2**53
_SHARE_OF_32_BITS = 0.01
ONE_DOUBLING = 86_400
"""In a peak's score, which counts seconds: a peak halves each day."""
_MOST_DOUBLINGS = 40
# A reservation may be stamped with a time that is this much off.
_STAMP_ERROR_SECONDS = 2


def peak_score(keys: int, second: int) -> int:
    """The time at which a peak of `keys` in that second will have faded to one key a second.

    Of several scores, the highest is the peak that counts from now on.
    """
    return second + int(ONE_DOUBLING * log2(keys)) + 1 if keys else 0


def peak_rate(score: int, second: int) -> float:
    return float(2 ** min((score - second) / ONE_DOUBLING, _MOST_DOUBLINGS))


def needed(rate: float, seconds: float) -> tuple[int, int]:
    """The least jump that is safe, and the one to make where there is room.

    One backup may be restored twice, and the second jump must clear the first. So even the part
    that no rate accounts for grows with the time.
    """
    for_rate = int(_RATE_MARGIN * rate * (seconds + _STAMP_ERROR_SECONDS))
    return max(LEAST, for_rate), for_rate + int(LEAST * (1 + log(1 + seconds)))


def most(value: int, may_be_32_bits: bool, changes: int = 1) -> int:
    """The longest jump from `value` that its range can afford, for that many changes of lineage."""
    if may_be_32_bits and value < _INT32_MAX:
        return int((_INT32_MAX - value) * (1 - (1 - _SHARE_OF_32_BITS) ** changes) - 0.001)
    return ((_JAVASCRIPT_MAX if value <= _JAVASCRIPT_MAX else INT64_MAX) - value) // 2
