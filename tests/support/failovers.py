"""A primary with a real asynchronous replica, which can be made to lag and then be promoted."""

import contextlib

from tests.support import servers
from tests.support.databases import Database
from tests.support.proxy import Proxy
from tests.support.servers import wait_until

LOGGING = ("--log-bin", "--sync-binlog=1")


class Pair:
    """`database` is on whichever server is the primary."""

    def __init__(self, primary, stack):
        self.stack, self.primary = stack, stack.enter_context(primary)
        self.database = Database(self.primary)

    def start_lagging(self):
        """Attach a replica, let it catch up, and hold back all that the primary commits next."""
        self.link = self.stack.enter_context(Proxy(self.primary.port))
        self.replica = self.attach()
        self.link.stalled = True

    def fail_over(self):
        self.primary.kill()
        self.link.__exit__()
        self.promote()
        self.retired, self.primary = self.primary, self.replica
        self.database.server = self.primary
        self.database.url = self.primary.url(self.database.name)
        return self.primary


class Standby(servers.PostgreSQL):
    def __init__(self, source):
        super().__init__()
        self.source = source

    def install(self):
        self.call(self.tool("pg_basebackup"), "-d", self.source, "-Ddata", "-R", "-N", "-cfast")


class PostgreSQLPair(Pair):
    def attach(self):
        replica = self.stack.enter_context(Standby(self.primary.url("postgres", self.link.port)))
        [(position,)] = self.primary.sql("SELECT pg_current_wal_flush_lsn()")
        wait_until(lambda: replica.sql(f"SELECT pg_last_wal_replay_lsn() >= '{position}'")[0][0])
        return replica

    def promote(self):
        self.replica.sql("SELECT pg_promote()")
        self.primary.__exit__()


class MySQLPair(Pair):
    """The two servers take turns, and the old primary is loaded anew."""

    retired = None

    def attach(self):
        primary, name = self.primary, self.database.name
        if replica := self.retired:
            replica.start()
        else:
            replica = self.stack.enter_context(type(primary)("--server-id=2", *LOGGING))
        is_mysql = primary.scheme == "mysql"
        status = "SHOW BINARY LOG STATUS" if is_mysql else "SHOW MASTER STATUS"
        with contextlib.closing(primary.connect()) as locker:
            locker.cursor().execute("FLUSH TABLES WITH READ LOCK")
            dump, (file, position, *_) = primary.dump(name), primary.sql(status)[0]
        replica.load(name, dump)
        change = (
            "CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_USER = 'root', "
            f"MASTER_PORT = {self.link.port}, MASTER_LOG_FILE = '{file}', "
            f"MASTER_LOG_POS = {position}"
        )
        if is_mysql:
            change = change.replace("MASTER TO", "REPLICATION SOURCE TO").replace(
                "MASTER", "SOURCE"
            )
        replica.sql(change)
        replica.sql("START REPLICA")
        file, position, *_ = primary.sql(status)[0]
        wait = "SOURCE_POS_WAIT" if is_mysql else "MASTER_POS_WAIT"
        assert replica.sql(f"SELECT {wait}('{file}', {position}, 30)")[0][0] >= 0
        return replica

    def promote(self):
        self.replica.sql("STOP REPLICA")
        self.replica.sql("RESET REPLICA ALL")


@contextlib.contextmanager
def pair_of(like):
    """New servers of the same kind as that one."""
    with contextlib.ExitStack() as stack:
        if isinstance(like, servers.PostgreSQL):
            yield PostgreSQLPair(servers.PostgreSQL(), stack)
        else:
            yield MySQLPair(type(like)("--server-id=1", *LOGGING), stack)
