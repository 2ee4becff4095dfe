"""From a user's secret to the keys of a cipher. No message here may show it."""

import hmac

from rowkey._runtime import checks
from rowkey.errors import InvalidValueError

_SHORTEST = 16


def checked(secret: object) -> bytes:
    if isinstance(secret, str):
        secret = checks.utf8("the secret", secret)
    if not isinstance(secret, bytes):
        raise checks.wrong_type("the secret", "text or bytes", secret)
    if len(secret) < _SHORTEST:
        raise InvalidValueError(
            f"the secret is too short: it needs {_SHORTEST} random bytes at least, "
            "as from secrets.token_urlsafe(32)"
        )
    return secret


def derive_key(secret: bytes, salt: bytes, info: bytes) -> bytes:
    """The first 32 bytes of HKDF-SHA256."""
    return hmac.digest(hmac.digest(salt, secret, "sha256"), info + b"\x01", "sha256")
