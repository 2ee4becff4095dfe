"""A plugin for dbt-duckdb, which gives every model the `rowkey_` functions.

In the profile:

    plugins:
      - module: rowkey.dbt
        config:
          url: keys.db
          sequences: {next_customer: customers}

`sequences` is optional. It names more functions, each with the counter at `url` that it draws from.
"""

from typing import Any

from rowkey._allocation.allocator import Allocator
from rowkey._runtime.extras import needs_extra
from rowkey.errors import InvalidValueError

with needs_extra("dbt"):
    from dbt.adapters.duckdb.plugins import BasePlugin

    from rowkey.columns import register

__all__ = ["Plugin"]


class Plugin(BasePlugin):  # type: ignore[misc]
    """What `module: rowkey.dbt` loads."""

    def initialize(self, plugin_config: dict[str, Any]) -> None:
        """Read `url` and `sequences`."""
        if unknown := set(plugin_config) - {"url", "sequences"}:
            raise InvalidValueError(f"rowkey.dbt takes url and sequences, not {min(unknown)!r}")
        counters, url = plugin_config.get("sequences") or {}, plugin_config.get("url")
        if not isinstance(counters, dict) or (counters and not url):
            raise InvalidValueError(
                "rowkey.dbt's sequences must map functions to counters, with the store's url beside"
            )
        self._sequences = {}
        if counters:
            keys = Allocator(str(url))
            self._sequences = {name: keys.sequence(each) for name, each in counters.items()}

    def configure_cursor(self, cursor: Any) -> None:
        """Register on each cursor, since dbt runs its models on those."""
        register(cursor, **self._sequences)
