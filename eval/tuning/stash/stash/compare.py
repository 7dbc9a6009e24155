import json


def files_of(bucket, snapshot):
    return json.loads(bucket.get(f"snapshots/{snapshot}"))


def differences(before, after):
    """Yields a sign and a path for each file that was added, removed or changed."""
    for path in sorted(before.keys() | after.keys()):
        if path not in before:
            yield "+", path
        elif path not in after:
            yield "-", path
        elif before[path] != after[path]:
            yield "~", path


def renames(before, after):
    """A file that went and a file that came with the same chunks."""
    gone = {tuple(ids): path for path, ids in before.items() if path not in after}
    return {gone[tuple(ids)]: path for path, ids in after.items() if path not in before and tuple(ids) in gone}


def history_of(bucket, path):
    last = None
    for snapshot in sorted(bucket.names("snapshots/")):
        ids = files_of(bucket, snapshot).get(path)
        if ids is not None and ids != last:
            yield snapshot
        last = ids
