import json
from pathlib import Path

from .chunks import chunk_id, unpack


def safe_destination(target, relative):
    """Refuses a path that would escape the target folder."""
    path = (Path(target) / relative).resolve()
    if not path.is_relative_to(Path(target).resolve()):
        raise ValueError(f"{relative} leaves the target")
    return path


def fetch_verified(bucket, name):
    chunk = unpack(bucket.get(f"chunks/{name}"))
    if chunk_id(chunk) != name:
        raise OSError(f"chunk {name} is corrupt")
    return chunk


def restore_snapshot(bucket, snapshot, target):
    name = max(bucket.names("snapshots/")) if snapshot == "latest" else snapshot
    for relative, ids in json.loads(bucket.get(f"snapshots/{name}")).items():
        path = safe_destination(target, relative)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"".join(fetch_verified(bucket, each) for each in ids))
