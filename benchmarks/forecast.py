#!/usr/bin/python3
"""Holds `kiln check` against a large first run of each app. Exits 1 if a forecast is 15% out or a run compiles."""

import os
import sys
import tempfile

from runs import DECKS, ROOT, make_parser, outcome, settings

CASES: dict[str, list[object]] = {deck.stem: [deck] for deck in sorted(DECKS.glob("*.yaml"))}
CASES["bp3"] = [ROOT / "inputs/bp3.yaml", *settings({"mesh.box.elements": [54] * 3, "degree": 4, "report": None})]


def main() -> int:
    parser = make_parser(__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), help=", ".join(CASES))
    parser.add_argument("--arch", help="check for this GPU without using one")
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(CASES):
        parser.error(f"there is no case {min(unknown)!r}")

    print("| Case | Forecast, GB | Peak, GB | Ratio | Kernels compiled by the run |\n|---|---|---|---|---|")
    failed = False
    for name in arguments.cases:
        with tempfile.TemporaryDirectory() as cache:
            os.environ["KILN_CACHE_DIR"] = cache
            architecture = ["--arch", arguments.arch] if arguments.arch else []
            forecast = outcome(arguments, ["check", *CASES[name], *architecture])["peak_device_bytes"]
            run = outcome(arguments, ["run", *CASES[name]])
        peak, compiled = run["peak_device_bytes"], run["jit"]["compiled"]
        print(f"| {name} | {forecast / 1e9:.3f} | {peak / 1e9:.3f} | {forecast / peak:.2f} | {compiled} |", flush=True)
        failed |= abs(forecast / peak - 1) > 0.15 or compiled > 0
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
