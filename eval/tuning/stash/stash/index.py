import sqlite3
from pathlib import Path

SCHEMA = """
CREATE TABLE IF NOT EXISTS files (
    path TEXT PRIMARY KEY,
    size INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    chunks TEXT NOT NULL
)
"""


class FileIndex:
    """Remembers each file's chunks, so that an unchanged file is not read again."""

    def __init__(self, cache):
        self.db = sqlite3.connect(Path(cache).expanduser() / "index.db")
        self.db.execute(SCHEMA)

    def lookup(self, path):
        stat = path.stat()
        query = "SELECT chunks FROM files WHERE path = ? AND size = ? AND modified = ?"
        row = self.db.execute(query, (str(path), stat.st_size, stat.st_mtime_ns)).fetchone()
        return row[0].split() if row else None

    def remember(self, path, ids):
        stat = path.stat()
        values = (str(path), stat.st_size, stat.st_mtime_ns, " ".join(ids))
        with self.db:
            self.db.execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?)", values)

    def forget_missing(self):
        paths = [path for (path,) in self.db.execute("SELECT path FROM files")]
        with self.db:
            self.db.executemany("DELETE FROM files WHERE path = ?", [(p,) for p in paths if not Path(p).exists()])
