"""Keep passwords out of messages."""

import re

_MASK = "***"
_NAMED = (
    r"""(?i)((?:password|passwd|pwd|token|secret)\s*=\s*)(?:'[^']*'|"[^"]*"|{[^}]*}|[^\s;&]+)"""
)


def without_passwords(message: str) -> str:
    """For prose, in which white space ends a URL."""
    return re.sub(_NAMED, rf"\1{_MASK}", re.sub(r"\S+", lambda word: _in_url(word[0]), message))


def masked(value: str) -> str:
    """For one whole value, such as an argument, whose password may hold any character."""
    text = _in_url(value)
    return re.sub(_NAMED + r"(?s:.*)", rf"\1{_MASK}", text) if "=" in text else text


def _in_url(text: str) -> str:
    """Hides all from the colon after the user's name to the last @."""
    front, at, host = text.rpartition("@")
    if not at:
        return text
    before_colon = front.partition(":")[0]
    scheme = re.match(r"(?::\w+)?:/+", front[len(before_colon) :])  # As in jdbc:mysql://
    start = len(before_colon) + scheme.end() if scheme else 0
    colon = front.find(":", start)
    if colon < 0 and scheme and scheme[0].endswith(":/"):  # A password that starts with a slash.
        colon = start - 2
    return text if colon < 0 else f"{front[: colon + 1]}{_MASK}@{host}"
