#!/usr/bin/python3
"""Times decks without and with `reproducible: true`. Exits 1 if the mode slows a solve by more than the limit."""

import argparse
import statistics
import sys
from pathlib import Path

from runs import DECKS, make_parser, outcome, settings

NAMES = ["kershaw-solver", "elastic-block", "wave-cube"]


def seconds(arguments: argparse.Namespace, deck: Path) -> list[tuple[float, float]]:
    """The median set-up and solve of each mode. The modes take turns, after a run each that fills the cache."""
    changes = [word for change in arguments.set for word in ("--set", change)]
    commands: list[list[object]] = [["run", deck, *changes, *settings({"reproducible": on})] for on in (False, True)]
    rounds = [[outcome(arguments, command)["seconds"] for command in commands] for _ in range(arguments.runs + 1)]
    return [
        (statistics.median(run["setup"] for run in runs), statistics.median(run["solve"] for run in runs))
        for runs in zip(*rounds[1:], strict=True)
    ]


def main() -> int:
    parser = make_parser(__doc__)
    parser.add_argument("decks", type=Path, nargs="*", default=[DECKS / f"{name}.yaml" for name in NAMES])
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="changes every deck")
    parser.add_argument("--runs", type=int, default=1, help="timed runs of each mode")
    parser.add_argument("--limit", type=float, default=1.6)
    arguments = parser.parse_args()

    print("| Deck | Set-up, s | Solve, s | Solve, as a ratio |\n|---|---|---|---|")
    ratios = []
    for deck in arguments.decks:
        default, reproducible = seconds(arguments, deck)
        ratios.append(reproducible[1] / default[1])
        pairs = " | ".join(f"{a:.3g}, {b:.3g}" for a, b in zip(default, reproducible, strict=True))
        print(f"| `{deck.name}` | {pairs} | {ratios[-1]:.2f} |", flush=True)
    return int(max(ratios) > arguments.limit)


if __name__ == "__main__":
    sys.exit(main())
