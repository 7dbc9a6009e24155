import time
from contextlib import contextmanager
from pathlib import Path

STALE_AFTER_SECONDS = 7200


class RepositoryBusy(Exception):
    """Another run holds the lock."""


def is_abandoned(path):
    """A lock that a crashed run left behind."""
    return time.time() - path.stat().st_mtime > STALE_AFTER_SECONDS


@contextmanager
def repository_lock(cache):
    path = Path(cache).expanduser() / "lock"
    if path.exists() and not is_abandoned(path):
        raise RepositoryBusy(path)
    path.touch()
    try:
        yield
    finally:
        path.unlink()
