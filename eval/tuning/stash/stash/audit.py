import json
import random
from dataclasses import dataclass, field

from .restore import fetch_verified

SAMPLE_SHARE = 0.02


@dataclass
class Findings:
    missing: list = field(default_factory=list)
    unreadable: list = field(default_factory=list)

    @property
    def healthy(self):
        return not self.missing and not self.unreadable


def audit(bucket):
    """Every chunk must be listed, and a few are downloaded."""
    findings = Findings()
    present = set(bucket.names("chunks/"))
    for name in bucket.names("snapshots/"):
        for path, ids in json.loads(bucket.get(f"snapshots/{name}")).items():
            if not present.issuperset(ids):
                findings.missing.append((name, path))
    for name in random.sample(sorted(present), int(len(present) * SAMPLE_SHARE)):
        try:
            fetch_verified(bucket, name)
        except OSError:
            findings.unreadable.append(name)
    return findings
