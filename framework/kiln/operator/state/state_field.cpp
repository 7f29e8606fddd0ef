#include "kiln/operator/state/state_field.hpp"

#include <limits>
#include <numeric>

#include "kiln/basis/elements/least_squares.hpp"
#include "kiln/kernel/loops/point_state.hpp"
#include "kiln/linalg/loop.hpp"
#include "kiln/planner/target.hpp"

namespace kiln::internal {

Field discontinuous_field(const Space& space, int components) {
  const Space scalar = space.with_components(1);
  const Communicator& ranks = space.runtime().communicator();
  Numbering numbering{.width = scalar.numbering().width};
  const Size nodes = numbering.width * space.mesh().elements();
  if (ranks.max(nodes * components) > std::numeric_limits<Index>::max()) {
    throw InputError("The state at points would have more than 2^31 numbers on a rank. Use more ranks.");
  }
  numbering.owned = static_cast<Index>(nodes);
  numbering.global = ranks.sum(nodes);
  numbering.element_nodes.resize(nodes);
  std::iota(numbering.element_nodes.begin(), numbering.element_nodes.end(), 0);
  const Space separate = scalar.with_numbering(std::move(numbering)).with_components(components);
  return Field::value(separate, separate.vector("state at nodes"));
}

StateFit::StateFit(PointData data, const std::string& region, Field target)
    : data_(std::move(data)), target_(std::move(target)) {
  const Device& device = data_.space().runtime().device();
  for (const std::shared_ptr<Domain>& domain : Domain::blocks_of(data_.space(), region, "")) {
    std::vector<Index> elements(domain->padded_items());
    for (Index item = 0; item < domain->padded_items(); ++item) {
      elements[item] = domain->is_padding(item) ? -1 : domain->part(item).element;
    }
    const Resampling fit = least_squares(domain->element(*target_.space), data_.quadrature());
    blocks_.push_back(
        {domain, fit, {device, fit.table.values, "state at nodes"}, {device, elements, "state at nodes"}});
  }
}

void StateFit::update() const {
  const Space& space = *target_.space;
  for (const auto& [domain, fit, table, elements] : blocks_) {
    for_each(space.runtime(), elements.size() * fit.points() * data_.components(),
             kernel::FitToNodes{.data = in(data_.storage(*domain)),
                                .table = in(table),
                                .elements = in(elements),
                                .items = elements.size(),
                                .component_stride = space.nodes(),
                                .nodes = fit.table.points,
                                .points = fit.table.functions,
                                .passes = fit.passes,
                                .components = data_.components(),
                                .interleave = Target::of(space.runtime().device()).lanes,
                                .element_stride = static_cast<int>(space.numbering().width),
                                .values = inout(*target_.vector)});
  }
}

}  // namespace kiln::internal
