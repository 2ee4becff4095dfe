"""Key columns in SQLite."""

from pathlib import Path

from rowkey._databases.catalog import Catalog


class SQLiteCatalog(Catalog):
    def highest_key(self) -> int | None:
        # Take the write lock, so that no other writer's rows are missed.
        self.query(f"UPDATE {self.table} SET {self.column} = {self.column} WHERE 0")
        return super().highest_key()

    def counter_file(self, location: str) -> Path | None:
        """In the application's own file, we would be locked out by its transaction."""
        file = self.query("PRAGMA database_list")[0][2]
        return Path(f"{file}-keys") if file and "vfs=memdb" not in location else None

    def is_shared_memory(self, location: str) -> bool:
        return "cache=shared" in location or "vfs=memdb" in location
