"""Deck values with many numbers."""

import pytest
from decks import HEAT

HEADER = """struct Matrix {
  double K[2][2] = {};
  KILN_FIELDS(K)
  auto operator()(const auto& at) const {
    return Integrand{at.u - (1000 * K[0][0] + 100 * K[0][1] + 10 * K[1][0] + K[1][1])};
  }
};
"""

DECK = """app: custom
qfunction: {file: matrix.hpp, name: Matrix}
mesh: {box: {elements: [1]}}
degree: 1
solver: {preconditioner: jacobi}
report: {mean: {integral: u}}
"""


def test_a_matrix_is_read_row_by_row(kiln):
    kiln.write("matrix.hpp", HEADER)
    for rows in ("[[1, 2], [3, 2 + 2]]", "[1, 2, 3, 4]"):
        assert kiln.run(DECK, set={"materials.all.K": rows}).report["mean"] == pytest.approx(1234)
    for rows, place in (
        ("[[1, 2, 3], [4]]", "K.0: expected a list of 2"),
        ("[[1], [2], [3], [4]]", "K: expected 2 rows of 2 numbers, but found 4"),
        ("[[1, 2, 3, 4]]", "K: expected 2 rows of 2 numbers, but found 1"),
        ("[[1, 2], [[3], [4]]]", "K.1: expected 2 numbers, but found a list of lists"),
    ):
        assert place in kiln.run(DECK, set={"materials.all.K": rows}, status=2).stderr


def test_too_many_numbers_in_a_material_name_its_line(kiln):
    long = "x" + "+1" * 2100
    deck = HEAT.replace("conductivity: 1,", f"conductivity: {long}, capacity: {long},")
    message = kiln.run(deck, ranks=2, status=2).stderr
    assert "deck.yaml:5: materials.all: " in message and "may hold 4,096" in message and "assert" not in message
