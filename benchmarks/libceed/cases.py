"""The cases of the comparison with libCEED: each code's input, and what must agree between their results."""

import math
from pathlib import Path
from typing import Any, NamedTuple

BUMP = "0.05 * sin(2*pi*x) * sin(2*pi*y) * sin(2*pi*z)"
RULES = Path(__file__).resolve().parent / "rules"
MESHES = ["kershaw", "curved", "tetrahedra"]
HEXAHEDRAL_PEERS = {"cuda": ["/gpu/cuda/gen"], "cpu": ["/cpu/self/xsmm/blocked", "/cpu/self/avx/blocked"]}
# The serial CPU backends are left out: they are far slower than the blocked ones.
TETRAHEDRAL_PEERS = {
    "cuda": ["/gpu/cuda/gen", "/gpu/cuda/shared", "/gpu/cuda/ref"],
    "cpu": ["/cpu/self/xsmm/blocked", "/cpu/self/avx/blocked", "/cpu/self/opt/blocked"],
}


def problems_and_degrees(mesh: str) -> tuple[range, range]:
    return (range(3, 5), range(1, 5)) if mesh == "tetrahedra" else (range(1, 7), range(1, 9))


class Case(NamedTuple):
    backend: str
    mesh: str
    bp: int
    degree: int
    unknowns: float

    @property
    def n(self) -> int:
        """Cubes in each direction: a multiple of the Kershaw mesh's six layers."""
        nodes = self.unknowns / (1 if self.bp % 2 else 3)
        return 6 * max(1, round((math.pow(nodes, 1 / 3) - 1) / self.degree / 6))

    @property
    def rule_degree(self) -> int:
        """The least that is exact for the Laplace operator on straight tetrahedra."""
        return max(1, 2 * self.degree - 2)

    def deck(self, geometry: str) -> dict[str, Any]:
        box: dict[str, Any] = {"elements": [self.n] * 3}
        deck: dict[str, Any] = {"app": "bakeoff", "problem": f"bp{self.bp}", "mesh": {"box": box}}
        if self.mesh == "curved":
            deck["mesh"]["map"] = [f"x + {BUMP}", f"y - {BUMP}", f"z + 0.5 * {BUMP}"]
        else:
            box["kershaw"] = 0.3
        if self.mesh == "tetrahedra":
            box["cells"] = "simplices"
            deck["quadrature"] = {"degree": self.rule_degree}
        return {**deck, "degree": self.degree, "geometry": geometry}

    def peer_backends(self) -> list[str]:
        return (TETRAHEDRAL_PEERS if self.mesh == "tetrahedra" else HEXAHEDRAL_PEERS)[self.backend]

    def client_arguments(self) -> list[str]:
        """Those after the backend."""
        sizes = [str(self.bp), str(self.degree), str(self.n)]
        repeats = "20" if self.backend == "cuda" else "2"
        if self.mesh == "tetrahedra":
            return [*sizes, "kershaw", repeats, str(RULES / f"tetrahedron-{self.rule_degree}.txt")]
        return [*sizes, self.mesh, repeats]

    def disagreements(self, ours: dict[str, Any], theirs: dict[str, Any]) -> list[str]:
        # From degree 3 the codes' tetrahedra have different nodes, so their fields differ by the interpolation error.
        has_same_nodes = self.mesh != "tetrahedra" or self.degree < 3
        tolerances = {"elements": 0, "dofs": 0, "energy": 1e-10 if has_same_nodes else self.n**-4}
        return [
            f"BP{self.bp}, degree {self.degree}: {name} {ours[name]} against {theirs[name]} of {theirs['backend']}"
            for name, tolerance in tolerances.items()
            if not math.isclose(ours[name], theirs[name], rel_tol=tolerance)
        ]
