"""Every deck in inputs/ meets its own expectations. Those in inputs/benchmarks are too large to run here."""

from dataclasses import replace

import pytest
from harness import INPUTS

DECKS = sorted(INPUTS.glob("*.yaml"))


@pytest.mark.parametrize("deck", DECKS, ids=lambda deck: deck.stem)
def test_deck_meets_its_expectations(on_backend, deck):
    for ranks in (1, 3) if on_backend.backend == "cpu" else (1,):
        outcome = on_backend.run(deck, command="test", ranks=ranks, output=f"out{ranks}")
        summary = replace(outcome, output=outcome.output / deck.stem).summary
        assert summary["converged"] and summary["ranks"] == ranks
        assert summary["expectations"] and all(entry["met"] for entry in summary["expectations"].values())
        if deck.stem == "nafems-le10":
            assert summary["linear_iterations"] <= 80
