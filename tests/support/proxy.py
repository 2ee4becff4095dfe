"""A loopback TCP proxy that cuts a connection just before or just after a commit."""

import contextlib
import re
import select
import socket
import threading
from collections import Counter, deque

# MySQL's statements commit by themselves.
COMMITS = re.compile(rb"COMMIT\0|INSERT INTO `|UPDATE `rowkey")


class Proxy:
    def __init__(self, upstream_port):
        self.upstream_port = upstream_port
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.planned, self.cuts = deque(), Counter()

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *exception):
        with contextlib.suppress(OSError):
            self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                client, _ = self.listener.accept()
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
