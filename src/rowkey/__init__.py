"""Database primary keys that no fork, crash or clock step repeats."""

__version__ = "0.1.0"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rowkey._public import *  # noqa: F403
else:

    def _load():
        """The names are loaded at the first use of one, so an unused import costs nothing."""
        import rowkey._public as public

        globals().update({name: getattr(public, name) for name in public.__all__})
        globals()["__all__"] = public.__all__
        # While a module has this hook, Python looks up all its attributes more slowly.
        globals().pop("__getattr__", None)
        return globals()

    def __getattr__(name):
        is_public = name == "__all__" or not name.startswith("_")
        if is_public and name in _load():
            return globals()[name]
        raise AttributeError(f"module 'rowkey' has no attribute {name!r}")

    def __dir__():
        return list(_load())
