"""Integer keys shown as UnifiedIds, through a keyed permutation of all 64-bit values.

key = HKDF-SHA256(secret, salt "rowkey.KeyCipher.v1", info = the name), 16 bytes
id  = Speck64/128(key, the integer's 64 bits)
"""

from __future__ import annotations

from rowkey._codecs import speck
from rowkey._codecs import text as formats
from rowkey._ids import unified
from rowkey._keys import secrets
from rowkey._runtime import checks, native
from rowkey.errors import InvalidValueError

_FORMAT = formats.UNIFIED
_SALT = b"rowkey.KeyCipher.v1"
_LOWEST, _HIGHEST = checks.INT64_MIN, checks.INT64_MAX
_UnifiedId = unified.UnifiedId


class KeyCipher(native.Ordinary):
    """Hides a table's integer keys. It does not authorize: every id decrypts to some integer.

    `name` keeps tables apart, so that one key looks different in each.

    Examples:
        >>> cipher = KeyCipher("correct horse battery staple", "orders")
        >>> cipher.encrypt(41)
        UnifiedId('8PRTRHBTEO11J')
        >>> cipher.decrypt(_)
        41
    """

    def __init__(self, secret: str | bytes, name: str) -> None:
        secret = secrets.checked(secret)
        if not isinstance(name, str):
            raise checks.wrong_type("the cipher's name", "text", name)
        if not name:
            raise InvalidValueError("the cipher's name is empty: pass the table's name")
        key = secrets.derive_key(secret, _SALT, checks.utf8("the name", name))[:16]
        self.name = name
        self._speck = speck.Speck(key)
        self._secret = secret

    def encrypt(self, key: int) -> unified.UnifiedId:
        """The id that stands for any signed 64-bit integer."""
        word = native.low_word(checks.integer("the key", key, _LOWEST, _HIGHEST))
        return _FORMAT.format(_UnifiedId, 0, self._speck.encrypt(word))

    def decrypt(self, id: str) -> int:
        """The integer behind an id or its text. A number is refused: it may be a plain key."""
        if not isinstance(id, str):
            raise checks.wrong_type("the id to decrypt", "a UnifiedId or its text", id)
        return native.to_signed(self._speck.decrypt(unified.word_of(id)))

    def __reduce__(self) -> tuple[object, ...]:
        return KeyCipher, (self._secret, self.name)

    def __repr__(self) -> str:
        return f"<KeyCipher {self.name!r}>"
