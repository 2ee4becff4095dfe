"""Integer keys that are running out, or whose next value is taken, or that JavaScript rounds."""

from datetime import date

from rowkey._audit.findings import Inspection, Severity
from rowkey._audit.keys import Key
from rowkey._databases.schema import Column, Generator
from rowkey._runtime.checks import INT64_MAX

_WARNING, _CRITICAL = 0.5, 0.9
_WARNING_DAYS, _CRITICAL_DAYS = 365, 90
_SAFE_IN_JAVASCRIPT = 2**53


def check(inspection: Inspection, keys: list[Key], today: date) -> None:
    for key in keys:
        if key.position is not None and not key.is_scattered:
            _check_room(inspection, key, today)
            _check_lag(inspection, key)
            _check_javascript(inspection, key)


def _severity(key: Key, point: Column | Generator, today: date) -> Severity | None:
    used, is_first = key.used_of(point), key.limit_of(point) == key.limit_of(key.narrowest)
    days = (key.runs_out - today).days if key.runs_out and is_first else _WARNING_DAYS + 1
    if used >= _CRITICAL or days <= _CRITICAL_DAYS:
        return "critical"
    return "warning" if used >= _WARNING or days <= _WARNING_DAYS else None


def is_full(key: Key) -> bool:
    """Whether its own column needs to be wider."""
    is_first = key.limit_of(key.column) == key.limit_of(key.narrowest)
    return key.used_of(key.column) >= _WARNING or bool(key.runs_out and is_first)


def widen_all(inspection: Inspection, key: Key) -> str | None:
    family = [key.column, *key.references]
    narrow = [each for each in family if each.limits and each.limits[-1] < INT64_MAX]
    generator = key.column.generator
    is_limited = generator and generator.limits and abs(key.limit_of(generator)) < INT64_MAX - 1
    generators = [generator] if generator and (is_limited or key.has_wrapped) else []
    if not (narrow or generators):
        return None
    return inspection.mender.retype(
        narrow, inspection.mender.widest_integer(key.column), generators
    )


def _check_room(inspection: Inspection, key: Key, today: date) -> None:
    """One finding for the key itself, and one for each reference that is narrower than it."""
    own = min(key.points[: 1 + bool(key.column.generator)], key=lambda p: abs(key.limit_of(p)))
    narrower = [each for each in key.references if abs(key.limit_of(each)) < abs(key.limit_of(own))]
    whole = widen_all(inspection, key) if _severity(key, own, today) else None
    for point in [own, *narrower]:
        if not (severity := _severity(key, point, today)):
            continue
        fix, place = whole, key.column
        if isinstance(point, Column) and point is not own:
            place, columns = point, inspection.with_referrers([point])
            narrow = [each for each in columns if each.limits and each.limits[-1] < key.limits[-1]]
            fix = whole or inspection.mender.retype(narrow, key.column.type.name)
        remedy = "Copy the rows into a new table with a wider key."
        inspection.report("narrow-key", severity, place, _room(inspection, key, point), fix, remedy)


def _room(inspection: Inspection, key: Key, point: Column | Generator) -> str:
    if isinstance(point, Generator):
        holder = point.label
    elif point is key.column:
        holder = f"its {point.type.name} column"
    else:
        link = "foreign key" if point in inspection.parents else "unconstrained reference"
        holder = f"the {point.type.name} {link} {point.label}"
    is_first = key.limit_of(point) == key.limit_of(key.narrowest)
    when = f", and runs out on {key.runs_out}" if key.runs_out and is_first else ""
    return (
        f"{key.column.label} is at {_figure(key, key.position)}, which is {key.used_of(point):.0%} "
        f"of what {holder} can hold{when}."
    )


def _figure(key: Key, value: int | None) -> str:
    is_estimate = key.is_estimate and value == key.top_row
    return f"an estimated {value:,}" if is_estimate else f"{value:,}"


def _check_lag(inspection: Inspection, key: Key) -> None:
    generator, top, mender = key.column.generator, key.top_row, inspection.mender
    if not top or key.has_wrapped:
        return
    if key.counter and key.counter.value < top:
        source, last = f"the rowkey counter {key.counter.name}", key.counter.value
        fix: str | None = mender.advance_counter(key.counter, top)
    elif generator and generator.can_lag and generator.last is not None:
        source, last, step = generator.label, generator.last, generator.step
        if (top - last - step) * step < 0:
            return
        fix = mender.advance(generator, last + (top - last) // step * step)  # It keeps its stride.
    else:
        return
    message = (
        f"{key.column.label} has rows up to {_figure(key, top)} but {source} is at {last:,}, so a "
        "new row can get a key that is taken."
    )
    inspection.report("generator-behind", "critical", key.column, message, fix)


def _check_javascript(inspection: Inspection, key: Key) -> None:
    """Keys far beyond it, such as Snowflakes, were never sent as numbers."""
    position = abs(key.position or 0)
    if _SAFE_IN_JAVASCRIPT // 2 <= position <= _SAFE_IN_JAVASCRIPT * 2:
        is_past = position >= _SAFE_IN_JAVASCRIPT
        message = (
            f"{key.column.label} is at {_figure(key, key.position)}, "
            f"{'past' if is_past else 'near'} 2**53, from where JavaScript rounds a number."
        )
        remedy = "Send these keys as text in JSON, as rowkey.pydantic.IntText does."
        severity: Severity = "warning" if is_past else "notice"
        inspection.report("javascript-limit", severity, key.column, message, None, remedy)
