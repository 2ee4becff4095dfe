"""How much TLS a URL demands, in whichever client's words."""

from enum import IntEnum

from rowkey.errors import InvalidValueError


class Tls(IntEnum):
    """From the weakest demand to the strongest."""

    DISABLE = 0
    ALLOW = 1
    PREFER = 2
    REQUIRE = 3
    VERIFY_CA = 4
    VERIFY_FULL = 5


_MODES = {level.name.lower(): level for level in Tls} | {
    "disabled": Tls.DISABLE,
    "preferred": Tls.PREFER,
    "required": Tls.REQUIRE,
    "no_verify": Tls.REQUIRE,
    "skip_verify": Tls.REQUIRE,
    "verify_identity": Tls.VERIFY_FULL,
}


def _switch(on: Tls, off: Tls | None) -> dict[str, Tls | None]:
    return dict.fromkeys(("true", "1", "yes"), on) | dict.fromkeys(("false", "0", "no"), off)


_SPELLINGS: dict[str, dict[str, Tls | None]] = {
    "sslmode": {**_MODES},
    "ssl_mode": {**_MODES},
    "ssl": {
        **_MODES,
        **_switch(Tls.REQUIRE, Tls.DISABLE),
        '{"rejectunauthorized":true}': Tls.VERIFY_FULL,
        '{"rejectunauthorized":false}': Tls.REQUIRE,
    },
    "tls": {**_MODES, **_switch(Tls.VERIFY_FULL, Tls.DISABLE)},
    "sslaccept": {"strict": Tls.VERIFY_FULL, "accept_invalid_certs": Tls.REQUIRE},
    "usessl": _switch(Tls.REQUIRE, Tls.DISABLE),
    "requiressl": _switch(Tls.REQUIRE, None),
    "verifyservercertificate": _switch(Tls.VERIFY_CA, None),
    "ssl_disabled": _switch(Tls.DISABLE, None),
    "ssl_verify_cert": _switch(Tls.VERIFY_CA, Tls.PREFER),
    "ssl_verify_identity": _switch(Tls.VERIFY_FULL, None),
    "ssl_check_hostname": _switch(Tls.VERIFY_FULL, None),
    "encrypt": {
        **_switch(Tls.VERIFY_FULL, None),
        "mandatory": Tls.VERIFY_FULL,
        "optional": None,
    },
}


def take_demand(options: dict[str, str]) -> Tls | None:
    """Remove the options that speak of TLS, and return the strongest of their demands."""
    demands = []
    for option, meanings in _SPELLINGS.items():
        if option in options:
            value = "".join(options.pop(option).lower().replace("-", "_").split())
            if value not in meanings:
                raise InvalidValueError(
                    f"the URL's option {option!r} must be one of {', '.join(meanings)}"
                )
            demands.append(meanings[value])
    return max((demand for demand in demands if demand is not None), default=None)
