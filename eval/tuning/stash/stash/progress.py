import sys
import time


def human_size(count):
    for unit in ("B", "KiB", "MiB", "GiB"):
        if count < 1024:
            return f"{count:.1f} {unit}"
        count /= 1024
    return f"{count:.1f} TiB"


class Meter:
    """One line on the terminal, redrawn at most twice a second."""

    def __init__(self, total):
        self.total = total
        self.done = 0
        self.started = self.drawn = time.monotonic()

    def seconds_left(self):
        elapsed = time.monotonic() - self.started
        return elapsed * (self.total - self.done) / self.done if self.done else None

    def advance(self, count):
        self.done += count
        if sys.stderr.isatty() and time.monotonic() - self.drawn > 0.5:
            self.drawn = time.monotonic()
            line = f"{human_size(self.done)} of {human_size(self.total)}, {self.seconds_left():.0f} s left"
            print(f"\r{line}", end="", file=sys.stderr)
