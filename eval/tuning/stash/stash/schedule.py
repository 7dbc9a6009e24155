import subprocess
from datetime import timedelta
from pathlib import Path

INTERVAL = timedelta(hours=6)
LOW_BATTERY_PERCENT = 30


def on_low_battery():
    battery = Path("/sys/class/power_supply/BAT0")
    if not battery.exists() or (battery / "status").read_text().strip() != "Discharging":
        return False
    return int((battery / "capacity").read_text()) < LOW_BATTERY_PERCENT


def is_due(last_run, now):
    return (last_run is None or now - last_run >= INTERVAL) and not on_low_battery()


def run_hook(config, moment):
    """A failing `before` hook stops the backup, as a database may not have been dumped."""
    command = config.get("hooks", {}).get(moment)
    if command:
        subprocess.run(command, shell=True, check=moment == "before")
