"""Mines corrections of agent instructions, and measures how many of them `refs` finds."""

import argparse
import json
import sys
from dataclasses import asdict
from itertools import islice
from pathlib import Path

from benchmarks.corpus.miner import mine
from benchmarks.corpus.rows import HALVES, corrections
from benchmarks.corpus.scorer import Audit, score, table


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.corpus", description=__doc__)
    commands = parser.add_subparsers(required=True)
    mining = commands.add_parser("mine", help="print a clone's candidates, one JSON object a line")
    mining.add_argument("clone", type=Path, help="a full clone, bare or not")
    mining.add_argument("--limit", type=int, metavar="N", help="stop after N candidates")
    mining.add_argument("--per-commit", type=int, metavar="N", help="at most N from one commit")
    mining.set_defaults(run=_mine)
    scoring = commands.add_parser("score", help="print recall by half and kind")
    scoring.add_argument("clones", type=Path, help="a folder of full clones, each named owner+name")
    scoring.add_argument("--half", choices=HALVES, help="score only this half")
    scoring.add_argument("--audit", default="refs", help="the ctxscope command to run")
    scoring.add_argument("--program", type=_absolute, help="a ctxscope to run, not this checkout")
    scoring.add_argument("--records", type=Path, help="a folder to save records in and reuse")
    scoring.add_argument("--misses", action="store_true", help="list the tuning half's misses")
    scoring.set_defaults(run=_score)
    arguments = parser.parse_args()
    return arguments.run(arguments)


def _mine(arguments: argparse.Namespace) -> int:
    for candidate in islice(mine(arguments.clone, arguments.per_commit), arguments.limit):
        print(json.dumps(asdict(candidate), ensure_ascii=False), flush=True)
    return 0


def _score(arguments: argparse.Namespace) -> int:
    rows = [row for row in corrections() if arguments.half in (None, row.half)]
    audit = Audit(arguments.audit, arguments.program, arguments.records)
    outcomes = score(rows, arguments.clones, audit)
    print(*table(outcomes), sep="\n")
    for row, tier in outcomes.items():
        # The test half's misses are never listed, because reading them is tuning on them.
        if arguments.misses and tier is None and row.half == "tuning":
            print(row.repo, row.commit, f"{row.file}:{row.line}", row.kind, row.target, sep="\t")
    if absent := sorted({row.repo for row in rows if row not in outcomes}):
        print(f"Not measured, for want of a clone: {', '.join(absent)}", file=sys.stderr)
    return int(bool(absent))


def _absolute(path: str) -> Path:
    return Path(path).absolute()


if __name__ == "__main__":
    sys.exit(main())
