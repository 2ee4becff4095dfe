"""Database primary keys that no fork, crash or clock step repeats."""

__version__ = "0.1.0"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rowkey._public import *  # noqa: F403
else:
    from _thread import get_ident as _this_thread

    from rowkey import errors as _errors

    _loading = set()

    def _load():
        """The names are loaded at the first use of one, so an unused import costs nothing."""
        thread = _this_thread()
        if thread in _loading:
            raise _errors.ReentrantCallError(
                "rowkey is still being loaded by the call that this one interrupted: import the "
                "names that a signal handler or a finalizer uses before it can run"
            )
        try:
            _loading.add(thread)
            import rowkey._public as public
        finally:
            _loading.discard(thread)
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
