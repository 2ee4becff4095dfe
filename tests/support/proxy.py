"""A loopback TCP proxy that can be slow, stall, or cut a connection just around a commit."""

import contextlib
import re
import select
import socket
import threading
import time
from collections import Counter, deque

# These statements commit by themselves.
COMMITS = re.compile(rb"rowkey_moved|rowkey_given|LAST_INSERT_ID|UPDATE `rowkey")


class Proxy:
    def __init__(self, upstream_port, round_trip=0):
        self.upstream_port, self.round_trip = upstream_port, round_trip
        self.stalled = self.closed = False
        self.connections = self.requests = 0
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.planned, self.cuts = deque(), Counter()

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.closed = True
        with contextlib.suppress(OSError):
            self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                client, _ = self.listener.accept()
                self.connections += 1
                threading.Thread(target=self._relay, args=(client,), daemon=True).start()

    def _relay(self, client):
        address = ("127.0.0.1", self.upstream_port)
        with contextlib.suppress(OSError), client, socket.create_connection(address) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while True:
                source = select.select([client, server], [], [])[0][0]
                data = source.recv(1 << 16)
                if not data or (source is client and self._cut(data, server)):
                    return
                if source is client:
                    self.requests += 1
                    time.sleep(self.round_trip)
                while self.stalled is True or (self.stalled == "answers" and source is server):
                    if self.closed:  # What it held back is lost.
                        return
                    time.sleep(0.005)
                (server if source is client else client).sendall(data)

    def _cut(self, request, server):
        try:
            when = COMMITS.search(request) and self.planned.popleft()
        except IndexError:
            return False
        if when == "after":
            server.sendall(request)
            server.recv(1 << 16)
        if when:
            self.cuts[when] += 1
        return bool(when)
