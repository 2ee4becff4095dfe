"""The tests that every store must pass."""

import time
from concurrent.futures import ThreadPoolExecutor

from rowkey._stores.protocol import Store
from rowkey.errors import ExhaustedError


class StoreContract:
    """Tests for a `Store` of your own. Subclass it for pytest, and give it a new, empty `store`.

    ```python
    class TestMyStore(StoreContract):
        @pytest.fixture
        def store(self):
            return MyStore()
    ```

    They cannot show that a commit outlasts a crash.
    """

    def test_reserve_adds_to_the_greater_of_counter_and_floor(self, store: Store) -> None:
        """A new counter is 0."""
        _expect(isinstance(store, Store), True)
        _expect(store.counters(), {})
        calls = [(10, 0), (5, 0), (1, 100), (1, 50), (2**40, 0)]
        _expect([store.reserve("a", *call) for call in calls], [10, 15, 101, 102, 102 + 2**40])
        _expect(store.reserve("b", 3, 2**62), 2**62 + 3)

    def test_names_are_exact_and_stay_text(self, store: Store) -> None:
        """Letter case and accents count, and a name may have 255 bytes."""
        names = ["user", "User", "usér", "a'); DROP TABLE x; --", "%s ? :a $1 \\"]
        names += ["😀" * 63, "x" * 255]
        for count, name in enumerate(names, 1):
            store.reserve(name, count, 0)
        _expect(store.counters(), {name: count for count, name in enumerate(names, 1)})

    def test_racing_first_uses_get_disjoint_blocks(self, store: Store) -> None:
        """From eight threads."""
        with ThreadPoolExecutor(8) as pool:
            tops = sorted(pool.map(lambda _: store.reserve("a", 3, 0), range(80)))
        _expect(tops, list(range(3, 241, 3)))

    def test_give_back_works_only_if_nobody_has_reserved_since(self, store: Store) -> None:
        """And it makes no counter."""
        store.reserve("a", 20, 0)
        _expect(store.give_back("a", 20, 5), True)
        _expect(store.reserve("a", 20, 0), 25)
        _expect([store.give_back(name, 20, 5) for name in ("a", "missing")], [False, False])
        _expect(store.counters(), {"a": 25})

    def test_the_end_of_64_bits_is_an_error_and_changes_nothing(self, store: Store) -> None:
        """The last key is still served."""
        _expect(store.reserve("a", 1, 2**63 - 2), 2**63 - 1)
        try:
            top = store.reserve("a", 1, 0)
        except ExhaustedError:
            _expect(store.counters(), {"a": 2**63 - 1})
        else:
            raise AssertionError(f"expected ExhaustedError, got {top}")

    def test_initialize_repeats_safely_and_close_is_not_final(self, store: Store) -> None:
        """Neither changes a counter."""
        store.initialize()
        store.reserve("a", 1, 0)
        store.initialize()
        store.close()
        _expect(store.reserve("a", 1, 0), 2)

    def test_it_tells_the_time(self, store: Store) -> None:
        """In milliseconds, within half a minute of this host's."""
        if abs(difference := store.now_ms() - 1000 * time.time()) > 30_000:
            raise AssertionError(f"the store's clock differs from ours by {difference:.0f} ms")


def _expect(got: object, wanted: object) -> None:
    """pytest explains a failed `assert` only in a test module."""
    if got != wanted:
        raise AssertionError(f"expected {wanted!r}, got {got!r}")
