import json

POLICY = {"%Y-%m-%d": 7, "%G-%V": 5, "%Y-%m": 12}


def survivors(times):
    """Keeps the newest snapshot of each recent day, week and month."""
    kept = set()
    for period, count in POLICY.items():
        newest = {time.strftime(period): time for time in sorted(times)}
        kept.update(sorted(newest.values())[-count:])
    return kept


def sweep_orphans(bucket):
    """Deletes the chunks that no snapshot refers to."""
    used = set()
    for name in bucket.names("snapshots/"):
        for ids in json.loads(bucket.get(f"snapshots/{name}")).values():
            used.update(ids)
    for name in set(bucket.names("chunks/")) - used:
        bucket.delete(f"chunks/{name}")
