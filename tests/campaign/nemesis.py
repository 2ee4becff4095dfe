"""A fault campaign in the manner of Jepsen's unique-ids test.

The seed fixes the faults and the workers' settings. Timing is left to the machine.
"""

import contextlib
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy

from tests.support import servers
from tests.support.proxy import Proxy

WORKERS = 4


class Outcome(NamedTuple):
    keys: int
    repeats: int
    faults: Counter


class Campaign:
    def __init__(self, database, mode, seed, broken, folder, proxy, pair):
        self.mode, self.broken, self.folder, self.proxy = mode, broken, Path(folder), proxy
        self.chance = random.Random(seed)
        self.server, self.url, self.name = database.server, database.url, database.name
        self.pair = pair
        if proxy:
            # The proxy must be able to read the statements.
            plain = "" if self.server.scheme == "postgresql" else "?ssl_disabled=true"
            self.url = self.server.url(database.name, proxy.port) + plain
        self.faults, self.workers, self.recorded = Counter(), [], []

    def hire(self):
        seed = str(self.chance.getrandbits(64))
        command = [Path(__file__).with_name("worker.py"), self.url, self.mode, self.broken, seed]
        worker = subprocess.Popen(
            [sys.executable, *command, self.folder / seed], stdout=subprocess.PIPE, text=True
        )
        worker.seed = seed
        self.workers.append(worker)
        assert worker.stdout.readline() == "ready\n"

    def dismiss(self, worker, how):
        running = worker.poll() is None
        worker.send_signal(how)
        cuts = worker.communicate(timeout=60)[0].split()
        assert worker.returncode in (0, -how), f"a worker failed with {worker.returncode}"
        self.workers.remove(worker)
        self.faults.update(f"cut {when} commit" for when in cuts)
        for path in self.folder.glob(f"{worker.seed}*"):
            keys = numpy.fromfile(path, numpy.int64)
            self.recorded.append(keys[keys != 0])
            path.unlink()
        return running

    def inflict(self, fault):
        worker = self.chance.choice(self.workers)
        if fault in ("kill", "clean exit"):
            self.faults[fault] += self.dismiss(
                worker, signal.SIGKILL if fault == "kill" else signal.SIGTERM
            )
            self.hire()
        elif fault == "pause":
            worker.send_signal(signal.SIGSTOP)
            time.sleep(self.chance.uniform(0.05, 0.6))
            worker.send_signal(signal.SIGCONT)
            self.faults[fault] += 1
        elif fault == "server crash":
            victim = getattr(self.server, "upstream", self.server)
            victim.kill()
            victim.start()
            self.faults[fault] += 1
        elif fault in ("failover", "restore"):
            self.lose_reservations(fault)
        elif self.proxy:
            self.proxy.planned.append(fault)
        else:
            worker.send_signal(signal.SIGUSR1 if fault == "before" else signal.SIGUSR2)

    def lose_reservations(self, fault):
        """Old processes draw throughout, and a new one starts in the lost time and after it."""
        servers.wait_until(self.counters)
        dump = self.server.dump(self.name) if fault == "restore" else self.pair.start_lagging()
        surviving = self.counters()
        self.inflict("kill")
        servers.wait_until(lambda: self.counters() != surviving, 60)
        time.sleep(self.chance.uniform(0.05, 0.5))
        if dump:
            self.server.restore(self.name, dump)
        else:
            self.server = self.pair.fail_over()
            self.proxy.upstream_port = self.server.port
        self.faults[fault] += 1
        self.inflict("clean exit")

    def counters(self):
        query = "SELECT name, next_max FROM rowkey_counters WHERE name NOT LIKE ' %'"
        return dict(self.server.sql(query, self.name))

    def run(self, rounds):
        if self.pair:
            faults = ["before", "after", "pause", "failover", "failover", "restore"]
        else:
            faults = ["kill", "clean exit", "before", "after"] * 3 + ["pause"]
            faults += ["server crash"] if self.server else []
        try:
            for _ in range(WORKERS):
                self.hire()
            for _ in range(rounds):
                for fault in self.chance.sample(faults, len(faults)):
                    time.sleep(self.chance.uniform(0.02, 0.15))
                    self.inflict(fault)
                for worker in [each for each in self.workers if each.poll() is not None]:
                    self.dismiss(worker, signal.SIGTERM)  # Its record is full.
                    self.hire()
            time.sleep(0.5)
            for worker in list(self.workers):
                self.dismiss(worker, signal.SIGTERM)
        finally:
            for worker in self.workers:
                worker.kill()
        if self.proxy:
            self.faults.update({f"cut {when} commit": n for when, n in self.proxy.cuts.items()})
        keys = numpy.sort(numpy.concatenate(self.recorded))
        return Outcome(len(keys), int((keys[1:] == keys[:-1]).sum()), self.faults)


def campaign(database, mode, rounds, seed=1, broken="none", pair=None):
    """With a `pair` of servers, whose primary has the database, it fails over and restores."""
    with (
        tempfile.TemporaryDirectory() as folder,
        Proxy(database.server.port) if database.server else contextlib.nullcontext() as proxy,
    ):
        return Campaign(database, mode, seed, broken, folder, proxy, pair).run(rounds)
