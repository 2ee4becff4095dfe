import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

TESTS = Path(__file__).parents[1]
PUBLISHED = TESTS.parents[1] / "shared/vectors/published"


def recorded(name):
    """Outputs of the original programs. Each file names its source."""
    return json.loads((TESTS / "vectors" / f"{name}.json").read_text(encoding="utf-8"))


def published(name):
    """Other people's test files, which are not ours to ship."""
    if not PUBLISHED.is_dir():
        pytest.skip("the published vectors are not beside this checkout")
    return json.loads((PUBLISHED / f"{name}.json").read_text(encoding="utf-8"))


def at_ms(ms):
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(milliseconds=int(ms))
