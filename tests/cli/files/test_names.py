"""Names and paths in a deck, against those of a mesh and of the disk."""

import pytest

# A bar of two elements. Its ends are the groups 1 and 2.
MESH = """$MeshFormat
2.2 0 8
$EndMeshFormat
$PhysicalNames
3
0 1 "{0}"
0 2 "{1}"
1 3 "{2}"
$EndPhysicalNames
$Nodes
3
1 0 0 0
2 0.5 0 0
3 1 0 0
$EndNodes
$Elements
4
1 15 2 1 1 1
2 15 2 2 2 3
3 1 2 3 1 1 2
4 1 2 3 1 2 3
$EndElements
"""

# The solution is 2 x.
DECK = """app: heat
mesh: {{file: {2}.msh}}
degree: 1
parameters: {{écart: 2}}
materials:
  {2}: {{conductivity: 1}}
boundaries:
  {0}: {{temperature: 0}}
  {1}: {{temperature: écart}}
report:
  {2}: {{probe: T, at: [0.25], over: {2}}}
"""

CURLY = ("paroi d\u2019entrée", "paroi d'entrée", "l\u2019âme")
STRAIGHT = ("paroi d'entrée", "côté droit", "l'âme")


@pytest.mark.parametrize(
    ("in_deck", "encoding", "in_mesh"),
    [
        (CURLY, "utf-8", CURLY),
        (CURLY, "utf-16", CURLY),
        (STRAIGHT, "latin-1", STRAIGHT),
        (("paroi d\u2019entrée", "côté\u00a0droit", "l\u2019âme"), "utf-8", STRAIGHT),
    ],
)
def test_groups_files_and_reports_are_found(kiln, in_deck, encoding, in_mesh):
    kiln.write(f"{in_mesh[2]}.msh", MESH.format(*in_mesh))
    deck = kiln.folder / "deck.yaml"
    deck.write_bytes(DECK.format(*in_deck).encode(encoding))
    assert kiln.run(deck).report == {in_deck[2]: pytest.approx(0.5)}
