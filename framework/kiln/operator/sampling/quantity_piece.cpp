// A quantity at single points.
#include "kiln/operator/sampling/quantity_piece.hpp"

#include <algorithm>

#include "kiln/operator/codegen/at_names.hpp"

namespace kiln {

internal::PointFunction::Sizes Quantity::Piece::sizes_at_point() const {
  const internal::AtInputs at{space, known};
  if (!at.has_names()) return {space.dimension(), 1, space.components(), known ? known->space->components() : 0};
  internal::PointFunction::Sizes sizes{.dimension = space.dimension(), .names = internal::declare_names(at.values())};
  for (const Field& field : at.values()) {
    sizes.components += field.space->components();
    sizes.components_of_fields += fmt::format(", {}", field.space->components());
  }
  return sizes;
}

std::vector<double> Quantity::Piece::numbers_at(std::span<const double> point, const Vector& u) {
  const internal::AtInputs at{space, known};
  std::vector<double> numbers(point.begin(), point.end()), gradients;
  auto probe = probes_at(point).of_fields.begin();
  for (const Field& field : at.values()) {
    const Vector& values = field.vector ? *field.vector : u;
    internal::require_same_size("evaluating at points", values.size(), field.vector_space().size());
    const PointValues there =
        probe++->read(internal::in(values) + (field.whole ? field.whole->start_of(field.name) : 0));
    numbers.insert(numbers.end(), there.values.begin(), there.values.end());
    // Named fields pass for one.
    std::ranges::copy(there.gradients, std::back_inserter(at.has_names() ? gradients : numbers));
  }
  numbers.insert(numbers.end(), gradients.begin(), gradients.end());
  return numbers;
}

Quantity::Piece::Probes& Quantity::Piece::probes_at(std::span<const double> point) {
  const std::vector key(point.begin(), point.end());
  if (!probes.contains(key)) {
    const Mesh& mesh = space.mesh();
    const Location in_mesh = locate(mesh, point)[0];
    Probes found;
    if (const std::optional<Location> where = locate_in(mesh, mesh.region(over.region), point)) {
      found.claim = mesh.communicator().all(where->element == in_mesh.element) ? Claim::holds : Claim::touches;
      found.where = *where;
      found.element_volume = internal::element_volume(mesh, *where);
      for (const Field& field : internal::AtInputs{space, known}.values()) {
        found.of_fields.emplace_back(*field.space, std::vector{*where});
      }
    }
    probes.emplace(key, std::move(found));
  }
  return probes.at(key);
}

std::vector<double> Quantity::Piece::run_at(internal::PointFunction& kernel, std::span<const double> point,
                                            const std::vector<double>& numbers, Size copies, double time) {
  const Probes& there = probes_at(point);
  kernel.set_inputs([&](const auto& input) { return std::vector<double>(copies, input.at(there.where)); });
  std::vector<double> repeated;
  for (const double number : numbers) repeated.insert(repeated.end(), copies, number);
  const Device& device = space.runtime().device();
  const Array<double> arguments(device, repeated, "probe");
  Array<double> results(device, copies, "probe");
  kernel.launch({copies, time, internal::in(arguments), internal::out(results), 0, nullptr, there.element_volume});
  return {results.read().begin(), results.read().end()};
}

double Quantity::Piece::value_at(std::span<const double> point, const Vector& u, double time) {
  const std::vector<double> numbers = numbers_at(point, u);
  if (!at_point) at_point.emplace(function, sizes_at_point());
  return run_at(*at_point, point, numbers, 1, time).front();
}

void Quantity::Piece::add_derivative(std::span<const double> point, const Vector& u, double time, const Vector* by,
                                     Vector& sum) {
  internal::PointFunction::Sizes sizes = sizes_at_point();
  sizes.gives_slopes = true;
  internal::PointFunction kernel(function, sizes);
  const std::vector<double> numbers = numbers_at(point, u);
  const std::vector<double> slopes = run_at(kernel, point, numbers, std::ssize(numbers) - std::ssize(point), time);

  // They lie as numbers_at has them.
  const internal::AtInputs at{space, known};
  auto value = slopes.begin(), named_gradient = slopes.begin() + sizes.components;
  auto probe = probes_at(point).of_fields.begin();
  for (const Field& field : at.values()) {
    const Size count = field.space->components(), length = count * space.dimension();
    const auto gradient = at.has_names() ? named_gradient : value + count;
    if (by == nullptr ? !field.vector : field.vector && field.vector->shares_with(*by)) {
      probe->add_transposed({{value, value + count}, {gradient, gradient + length}},
                            internal::inout(sum) + (field.whole ? field.whole->start_of(field.name) : 0));
    }
    ++probe;
    value += at.has_names() ? count : count + length;
    if (at.has_names()) named_gradient += length;
  }
}

}  // namespace kiln
