import argparse
import sys

from .backup import run_backup
from .config import read_config
from .lock import RepositoryBusy, repository_lock
from .restore import restore_snapshot
from .remote.bucket import Bucket

EXIT_BUSY = 75


def build_parser():
    parser = argparse.ArgumentParser(prog="stash")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("backup").add_argument("folder")
    restore = commands.add_parser("restore")
    restore.add_argument("snapshot")
    restore.add_argument("target")
    return parser


def main():
    args = build_parser().parse_args()
    config = read_config()
    bucket = Bucket(config["url"], config["bandwidth"])
    try:
        with repository_lock(config["cache"]):
            if args.command == "backup":
                run_backup(args.folder, bucket, config["exclude"])
            else:
                restore_snapshot(bucket, args.snapshot, args.target)
    except RepositoryBusy:
        sys.exit(EXIT_BUSY)


if __name__ == "__main__":
    main()
