from fnmatch import fnmatch
from pathlib import Path


def is_excluded(path, patterns):
    return any(fnmatch(path.name, pattern) for pattern in patterns)


def walk_files(folder, patterns):
    """Symbolic links are never followed."""
    for path in sorted(Path(folder).iterdir()):
        if path.is_symlink() or is_excluded(path, patterns):
            continue
        if path.is_dir():
            yield from walk_files(path, patterns)
        else:
            yield path
