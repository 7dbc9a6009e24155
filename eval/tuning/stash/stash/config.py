import os
import tomllib
from pathlib import Path

DEFAULTS = {"bandwidth": "0", "exclude": ["*.tmp", ".cache"], "cache": "~/.cache/stash"}

UNITS = {"k": 1024, "m": 1024**2, "g": 1024**3}


def parse_size(text):
    """Turns "512k" or "2m" into a number of bytes."""
    unit = UNITS.get(text[-1].lower())
    return int(float(text[:-1]) * unit) if unit else int(text)


def config_path():
    return Path(os.environ.get("STASH_CONFIG", "~/.config/stash.toml")).expanduser()


def read_config():
    config = DEFAULTS | tomllib.loads(config_path().read_text())
    if "url" not in config:
        raise SystemExit("The config needs a url")
    return config | {"bandwidth": parse_size(config["bandwidth"])}
