from datetime import datetime, timedelta

from stash.prune import survivors


def test_the_newest_snapshot_is_kept():
    times = [datetime(2024, 3, 1) + timedelta(hours=6 * step) for step in range(200)]
    assert max(times) in survivors(times)


def test_one_snapshot_of_a_day_is_kept():
    assert survivors([datetime(2024, 3, 1, 8), datetime(2024, 3, 1, 20)]) == {datetime(2024, 3, 1, 20)}
