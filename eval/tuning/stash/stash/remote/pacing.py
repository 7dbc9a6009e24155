import random
import time


def with_retries(action, attempts=5):
    """Waits twice as long after each network failure, with jitter."""
    for attempt in range(attempts - 1):
        try:
            return action()
        except OSError:
            time.sleep(2**attempt + random.random())
    return action()


class Throttle:
    """Limits the upload speed. A rate of zero means no limit."""

    def __init__(self, bytes_per_second):
        self.rate = bytes_per_second

    def spend(self, count):
        if self.rate:
            time.sleep(count / self.rate)
