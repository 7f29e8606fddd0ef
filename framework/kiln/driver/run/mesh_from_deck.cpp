#include "kiln/driver/run/mesh_from_deck.hpp"

#include <algorithm>

#include "kiln/deck/evaluator.hpp"
#include "kiln/deck/tables.hpp"
#include "kiln/mesh/box.hpp"
#include "kiln/mesh/file.hpp"
#include "kiln/mesh/geometry.hpp"
#include "kiln/mesh/mesh_data.hpp"
#include "kiln/mesh/refine.hpp"
#include "kiln/runtime/transport/transport.hpp"

namespace kiln::internal {
namespace {

std::vector<std::string> axes(int dimension) {
  std::vector<std::string> names{"x", "y", "z"};
  names.resize(dimension);
  return names;
}

Box box_from(const DeckValue& value, const Scope& scope) {
  value.only({"elements", "lower", "upper", "periodic", "kershaw", "cells"});
  Box box;
  for (const DeckValue& count : value["elements"].items()) box.elements.push_back(count.integer(1, 1'000'000'000));
  const int dimension = static_cast<int>(box.elements.size());
  if (dimension < 1 || dimension > 3) value["elements"].fail("expected 1, 2 or 3 counts, but found {}.", dimension);
  if (value["lower"]) std::ranges::copy(scope.numbers(value["lower"], dimension), box.lower.begin());
  if (value["upper"]) std::ranges::copy(scope.numbers(value["upper"], dimension), box.upper.begin());
  if (value["periodic"]) {
    for (const DeckValue& axis : value["periodic"].items()) box.periodic[axis.choice(axes(dimension))[0] - 'x'] = true;
  }
  box.kershaw = scope.positive(value["kershaw"].otherwise("1"));
  box.simplices = value["cells"].otherwise("cubes").choice({"cubes", "simplices"}) == "simplices";
  return box;
}

Mesh coarse_mesh(const Runtime& runtime, const DeckValue& value, const Scope& scope) {
  if (!value["box"] == !value["file"]) value.fail("expected either 'box' or 'file'.");
  const bool is_native = value["simplices"].otherwise("split").choice({"split", "native"}) == "native";
  const bool is_looped = runtime.transport().is_loopback();
  if (is_looped && !(value["box"] && value["box"]["periodic"]))
    value.fail("the transport 'loopback' sends a box's periodic faces, and this mesh has none.");
  if (value["box"]) {
    const Box box = box_from(value["box"], scope);
    if (box.simplices && value["simplices"] && !is_native)
      value["simplices"].fail("a box's simplices are always native.");
    return value["box"].blame([&] { return (is_looped ? looped_box_mesh : box_mesh)(runtime.communicator(), box); });
  }
  const std::filesystem::path file = value["file"].path();
  const Simplices simplices = is_native ? Simplices::native : Simplices::split;
  return value["file"].blame([&] { return read_mesh(runtime.communicator(), file, runtime.log(), simplices); });
}

Mesh mapped(const Mesh& mesh, const Deck& deck, int degree, const std::vector<std::string>& followed) {
  const DeckValue map = deck["mesh"]["map"];
  const int dimension = mesh.dimension();
  const Scope scope = with_tables(Scope::of_points(dimension).with_parameters(deck["parameters"], followed),
                                  mesh.communicator(), deck["tables"]);
  std::vector<Expression> coordinates;
  for (const DeckValue& coordinate : map.items(dimension)) coordinates.push_back(scope.expression(coordinate));
  return map.blame([&] {
    const Evaluator move(coordinates, axes(dimension));
    return moved(mesh, degree, [&](std::span<double> points) { move(points, points); });
  });
}

}  // namespace

Box box_from_deck(const Deck& deck) {
  return box_from(deck["mesh"]["box"], Scope().with_parameters(deck["parameters"]));
}

Mesh mesh_from_deck(const Runtime& runtime, const Deck& deck, int degree, const std::vector<std::string>& followed) {
  const auto region = runtime.time("mesh");
  const DeckValue value = deck["mesh"].only({"box", "file", "refine", "map", "simplices"});
  const auto times = static_cast<int>(value["refine"].otherwise("0").integer(0, 30));
  Mesh mesh = coarse_mesh(runtime, value, Scope().with_parameters(deck["parameters"], followed));
  deck["degree"].blame([&] { return elements_of(mesh.data().cells, degree); });
  if (times > 0) mesh = value["refine"].blame([&] { return refined(mesh, times); });
  return value["map"] ? mapped(mesh, deck, degree, followed) : mesh;
}

}  // namespace kiln::internal
