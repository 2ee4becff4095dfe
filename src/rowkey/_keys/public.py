"""Integer keys shown as prefixed, checked text.

    order_66z8d21x1eakbsc3hvk6
         | ciphertext | check |     20 characters of Crockford's base 32
         |     64     |  36   |

keys       = HKDF-SHA256(secret, salt "rowkey.PublicIds.v1", info = the prefix), 16 bytes for each
ciphertext = Speck64/128(the first key, the integer's 64 bits)
check      = the top 36 bits of SipHash-2-4(the second key, the ciphertext and then the prefix)
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING
from uuid import UUID

from rowkey._codecs import hashes, speck
from rowkey._codecs import text as formats
from rowkey._ids.typeid import PREFIX_RULE, checked_prefix
from rowkey._keys import secrets
from rowkey._runtime import checks, native
from rowkey.errors import InvalidValueError

if TYPE_CHECKING:
    from typing_extensions import Buffer

ONLY_WHOLE = (
    "in SQL a public id is still its integer key, which {} would show: select the id itself, and "
    "work on its text in Python"
)

_FORMAT = formats.PUBLIC
_SALT = b"rowkey.PublicIds.v1"
_LOWEST, _HIGHEST = checks.INT64_MIN, checks.INT64_MAX
_MOST_SECRETS = 100
_LONGEST_MESSAGE = 8 + 63


class _Keys:
    """What one secret gives. `older` is the next secret's: a chain is walked without the GIL."""

    def __init__(self, secret: bytes, prefix: bytes, older: _Keys | None) -> None:
        derived = secrets.derive_key(secret, _SALT, prefix)
        self.cipher, self.older = speck.Speck(derived[:16]), older
        self.owners = (derived[16:], prefix)
        self.check_key, self.prefix = native.memory(self.owners[0]), native.memory(prefix)
        self.prefix_size = len(prefix)

    def check(self, ciphertext: int) -> int:
        message = native.scratch(_LONGEST_MESSAGE)
        native.store64(message, 0, ciphertext)
        native.copy(message, 8, self.prefix, 0, self.prefix_size)
        return hashes.siphash(self.check_key, message, 8 + self.prefix_size) >> 28

    def open(self, ciphertext: int, check: int) -> tuple[bool, int]:
        """Whether it is of this secret or an older one, and if so its key."""
        if native.is_same_word(self.check(ciphertext), check):
            return True, self.cipher.decrypt(ciphertext)
        if self.older is None:
            return False, 0
        return self.older.open(ciphertext, check)


class PublicIds(native.Ordinary):
    """Shows one table's integer keys as text that hides them, and that a typo makes invalid.

    `secret` may be a list, the newest first: the first writes, and all read. An id does not
    authorize, so check permissions as you would with the key.

    Examples:
        >>> orders = PublicIds("correct horse battery staple", "order")
        >>> orders.encrypt(41)
        'order_66z8d21x1eakbsc3hvk6'
        >>> orders.decrypt(_)
        41
    """

    def __init__(self, secret: str | bytes | Sequence[str | bytes], prefix: str) -> None:
        given = list(secret) if isinstance(secret, (list, tuple)) else [secret]
        if not 0 < len(given) <= _MOST_SECRETS:
            raise InvalidValueError(f"pass 1 to {_MOST_SECRETS} secrets, not {len(given)}")
        self._secrets = [secrets.checked(each) for each in given]
        self.prefix = _checked(prefix)
        keys = None
        for each in reversed(self._secrets):
            keys = _Keys(each, prefix.encode(), keys)
        assert keys is not None
        self._keys, self._head = keys, f"{prefix}_"

    @property
    def pattern(self) -> str:
        """A regular expression for the shape of its ids, without anchors."""
        return f"{self._head}[0-9a-hjkmnp-tv-z]{{{_FORMAT.length}}}"

    def encrypt(self, key: int) -> str:
        """The id of any signed 64-bit integer, under the first secret."""
        keys = self._keys
        ciphertext = keys.cipher.encrypt(
            native.low_word(checks.integer("the key", key, _LOWEST, _HIGHEST))
        )
        start = keys.prefix_size + 1
        out = native.scratch(start + _FORMAT.length)
        native.copy(out, 0, keys.prefix, 0, start - 1)
        out[start - 1] = ord("_")
        _FORMAT.write(ciphertext, keys.check(ciphertext), out, start)
        return native.new_text(str, out, start + _FORMAT.length)

    def decrypt(self, text: str) -> int:
        """The integer behind an id. Anything else raises `InvalidValueError`, a number too."""
        key = self.try_decrypt(text)
        if key is None:
            self._words(text)
            raise _FORMAT.refusal(text, "it is mistyped, or its secret is not one of ours")
        return key

    def try_decrypt(self, text: object) -> int | None:
        """The integer behind an id, or `None`."""
        keys = self._keys
        start = keys.prefix_size + 1
        if not isinstance(text, str) or native.text_length(text) != start + _FORMAT.length:
            return None
        if not native.is_ascii(text) or not str.startswith(text, self._head):
            return None
        valid, ciphertext, check = _FORMAT.read(native.ascii_memory(text), start)
        if valid:
            valid, word = keys.open(ciphertext, check)
            if valid:
                return native.to_signed(word)
        return None

    def _words(self, text: str) -> UUID:
        """Its ciphertext and its check. It raises unless the text has the right shape."""
        if not isinstance(text, str):
            raise checks.wrong_type("a public id", "text", text)
        if not text.startswith(self._head):
            raise _FORMAT.refusal(text, f"expected the prefix {self._head!r}")
        ciphertext, check = _FORMAT.parse(text, len(self._head))
        return native.new_uuid(ciphertext, check)

    def _seal_rows(self, rows: Buffer, count: int, out: Buffer) -> None:
        keys = self._keys
        cipher, source, target = keys.cipher, native.memory(rows), native.memory(out)
        gil = native.release_gil()
        for row in range(count):
            ciphertext = cipher.encrypt(native.load64(source, 8 * row))
            native.store64_big(target, 16 * row, ciphertext)
            native.store64_big(target, 16 * row + 8, keys.check(ciphertext))
        native.regain_gil(gil)

    def _open_rows(self, rows: Buffer, count: int, out: Buffer) -> int:
        """The reverse. Returns how many rows came before the first bad one."""
        keys = self._keys
        source, target, row = native.memory(rows), native.memory(out), 0
        if keys is None:
            return 0
        gil = native.release_gil()
        while row < count:
            ciphertext = native.load64_big(source, 16 * row)
            valid, word = keys.open(ciphertext, native.load64_big(source, 16 * row + 8))
            if not valid:
                break
            native.store64(target, 8 * row, word)
            row += 1
        native.regain_gil(gil)
        return row

    def __reduce__(self) -> tuple[object, ...]:
        return PublicIds, (self._secrets, self.prefix)

    def __repr__(self) -> str:
        return f"<PublicIds {self.prefix!r}>"


def _checked(prefix: str) -> str:
    """The error does not quote it, since the arguments may have been swapped."""
    try:
        is_good = bool(checked_prefix(prefix))
    except InvalidValueError:
        is_good = False
    if not is_good:
        raise InvalidValueError(f"the prefix of public ids is text: {PREFIX_RULE}")
    return prefix
