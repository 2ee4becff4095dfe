"""How a Snowflake's bits are divided.

    | 0 | time since the epoch | worker | sequence |
    | 1 |          41          |   10   |    12    |       the default, which is TSID's

Sonyflake counts in units of 10 ms, and puts the sequence above the worker.
"""

from datetime import UTC, datetime
from typing import NamedTuple

from rowkey._runtime import checks, times
from rowkey.errors import InvalidValueError


class SnowflakeParts(NamedTuple):
    """What one Snowflake holds."""

    time: datetime
    worker: int
    sequence: int


class SnowflakeLayout(NamedTuple):
    """How a Snowflake's bits are divided, for reading other systems' ids too.

    Examples:
        >>> SnowflakeLayout.named("discord").decode(175928847299117063).time.year
        2016
    """

    epoch: datetime = datetime(2020, 1, 1, tzinfo=UTC)
    time_bits: int = 41
    worker_bits: int = 10
    sequence_bits: int = 12
    unit_ms: int = 1
    worker_last: bool = False

    @staticmethod
    def named(name: str) -> "SnowflakeLayout":
        """One of `snowflake`, `tsid`, `twitter`, `discord`, `sonyflake` and `sonyflake-v2`."""
        if not isinstance(name, str) or name not in LAYOUTS:
            raise InvalidValueError(
                f"unknown layout {checks.quote(name)}: use {', '.join(LAYOUTS)}"
            )
        return LAYOUTS[name]

    def decode(self, id: int) -> SnowflakeParts:
        """The id's time, worker and sequence."""
        low_bits = self.worker_bits + self.sequence_bits
        id = checks.integer("a Snowflake", id, 0, (1 << self.time_bits + low_bits) - 1)
        units, rest = divmod(id, 1 << low_bits)
        if self.worker_last:
            sequence, worker = divmod(rest, 1 << self.worker_bits)
        else:
            worker, sequence = divmod(rest, 1 << self.sequence_bits)
        time = times.from_ms(times.to_ms(self.epoch) + units * self.unit_ms)
        return SnowflakeParts(time, worker, sequence)


def _sonyflake(epoch: datetime) -> SnowflakeLayout:
    return SnowflakeLayout(epoch, 39, 16, 8, unit_ms=10, worker_last=True)


DEFAULT = SnowflakeLayout()
LAYOUTS = {
    "snowflake": DEFAULT,
    "tsid": SnowflakeLayout(time_bits=42),
    "twitter": SnowflakeLayout(times.from_ms(1_288_834_974_657)),
    "discord": SnowflakeLayout(datetime(2015, 1, 1, tzinfo=UTC), time_bits=42),
    "sonyflake": _sonyflake(datetime(2014, 9, 1, tzinfo=UTC)),
    "sonyflake-v2": _sonyflake(datetime(2025, 1, 1, tzinfo=UTC)),
}
