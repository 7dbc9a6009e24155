import json
from datetime import datetime, timezone

from .chunks import chunk_id, pack, split_stream
from .scan import walk_files


def snapshot_name(now):
    """Names sort in the order of time."""
    return now.strftime("%Y%m%dT%H%M%SZ")


def store_file(path, bucket, known):
    """Uploads only the chunks that the bucket does not have yet."""
    ids = []
    with open(path, "rb") as stream:
        for chunk in split_stream(stream):
            name = chunk_id(chunk)
            if name not in known:
                bucket.put(f"chunks/{name}", pack(chunk))
                known.add(name)
            ids.append(name)
    return ids


def run_backup(folder, bucket, excludes):
    known = set(bucket.names("chunks/"))
    files = {str(path.relative_to(folder)): store_file(path, bucket, known) for path in walk_files(folder, excludes)}
    name = snapshot_name(datetime.now(timezone.utc))
    bucket.put(f"snapshots/{name}", json.dumps(files).encode())
    return name
