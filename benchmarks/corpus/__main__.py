"""Mines corrections of agent instructions, and measures how many of them `refs` finds."""

import argparse
import json
import sys
from dataclasses import asdict
from itertools import islice
from pathlib import Path

from benchmarks.corpus.miner import mine


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.corpus", description=__doc__)
    commands = parser.add_subparsers(required=True)
    mining = commands.add_parser("mine", help="print a clone's candidates, one JSON object a line")
    mining.add_argument("clone", type=Path, help="a full clone, bare or not")
    mining.add_argument("--limit", type=int, metavar="N", help="stop after N candidates")
    mining.add_argument("--per-commit", type=int, metavar="N", help="at most N from one commit")
    mining.set_defaults(run=_mine)
    arguments = parser.parse_args()
    return arguments.run(arguments)


def _mine(arguments: argparse.Namespace) -> int:
    for candidate in islice(mine(arguments.clone, arguments.per_commit), arguments.limit):
        print(json.dumps(asdict(candidate), ensure_ascii=False), flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
