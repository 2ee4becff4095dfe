import json
import signal
import subprocess
import sys
import sysconfig
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

import pytest

from tests.support import servers
from tests.support.processes import needs_fork

APPLICATION = """
import json, os, time
import rowkey

keys = rowkey.Allocator(os.environ["KEYS"])
flakes = rowkey.Snowflake(keys)
makers = [lambda: keys.next("orders"), flakes.new, rowkey.uuid7, rowkey.comb, rowkey.UnifiedId.new]
def draw(count):
    return [str(make()) for make in makers for _ in range(count)]

before_fork = draw(700)  # Enough to leave a prefetched block and an open connection.

def application(environ, respond):
    time.sleep(0.01)
    respond("200 OK", [])
    return [json.dumps([os.getpid(), draw(50), before_fork]).encode()]
"""


def command(name, port):
    if name == "gunicorn":
        return [sys.executable, "-m", "gunicorn", "--preload", "-w3", f"-b127.0.0.1:{port}", "app"]
    try:
        uwsgi = servers.program("uwsgi", sysconfig.get_path("scripts"))
    except servers.NotInstalled as missing:
        pytest.skip(str(missing))
    return [uwsgi, "--http-socket", f"127.0.0.1:{port}", "--master", "--processes", "3",
            "--home", sys.prefix, "--wsgi-file", "app.py"]  # fmt: skip


@needs_fork
@pytest.mark.parametrize("store", ["sqlite", "postgresql"])
@pytest.mark.parametrize("name", ["gunicorn", "uwsgi"])
def test_workers_share_nothing_drawn_before_the_fork(name, store, database, tmp_path, monkeypatch):
    (tmp_path / "app.py").write_text(APPLICATION)
    monkeypatch.setenv("KEYS", database(store).url)
    port = servers.free_port()

    def get(_=None):
        connection = HTTPConnection("127.0.0.1", port, timeout=20)
        connection.request("GET", "/")
        with connection.getresponse() as response:
            return json.load(response)

    with subprocess.Popen(command(name, port), cwd=tmp_path) as master:
        try:
            _, first, before_fork = servers.wait_until(get)
            by_worker = defaultdict(list)
            with ThreadPoolExecutor(6) as pool:

                def all_have_answered():
                    for worker, ids, _ in pool.map(get, range(30)):
                        by_worker[worker] += ids
                    return len(by_worker) == 3

                servers.wait_until(all_have_answered)
        finally:
            master.send_signal(signal.SIGINT)
    made = [*before_fork, *first, *(id for ids in by_worker.values() for id in ids)]
    assert len(set(made)) == len(made)
