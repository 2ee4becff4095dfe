import threading
import time

from rowkey import MemoryStore, StoreError


class Watched(MemoryStore):
    """Records its reservations, and can be slow, held or down."""

    def __init__(self, delay=0):
        super().__init__()
        self.delay, self.down, self.sizes, self.threads, self.holds = delay, False, [], [], {}

    def hold(self, name):
        """Calls for that name wait until the event is set."""
        return self.holds.setdefault(name, threading.Event())

    def reserve(self, name, count, floor):
        self.sizes.append(count)
        self.threads.append(threading.current_thread())
        if name in self.holds:
            assert self.holds[name].wait(30)
        time.sleep(self.delay)
        if self.down:
            raise StoreError("the store is down")
        return super().reserve(name, count, floor)


def take(sequence, count):
    return [next(sequence) for _ in range(count)]
