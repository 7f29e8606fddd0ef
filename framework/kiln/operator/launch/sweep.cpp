#include "kiln/operator/launch/sweep.hpp"

#include <algorithm>
#include <utility>

#include "kiln/device/side_stream.hpp"

namespace kiln::internal {

using kernel::Access;

namespace {

/// Each only once, since kernels that share a port share its exchange.
std::vector<Port*> ports_with_halos(std::span<DomainKernel* const> kernels, Halo::Direction direction) {
  std::vector<Port*> ports;
  for (DomainKernel* kernel : kernels) {
    for (const ElementRestriction& restriction : kernel->restrictions()) {
      Port* port = &restriction.port();
      if (restriction.direction() != direction || !port->halo) continue;
      if (std::ranges::count(ports, port) == 0) ports.push_back(port);
    }
  }
  return ports;
}

bool has_neighbours(std::span<DomainKernel* const> kernels) {
  for (DomainKernel* kernel : kernels) {
    for (const ElementRestriction& restriction : kernel->restrictions()) {
      if (restriction.port().space.shared_nodes()->has_neighbours()) return true;
    }
  }
  return false;
}

struct HaloStream : SideStream {
  explicit HaloStream(const Runtime& runtime) : SideStream(runtime.device()) {}
};

}  // namespace

Access summing_access(const Runtime& runtime) {
  return runtime.options().reproducible ? Access::direct : Access::indexed;
}

ElementRestriction::ElementRestriction(Domain& domain, std::shared_ptr<Port> port, Access access,
                                       Halo::Direction direction, int interleave)
    : port_(std::move(port)),
      access_(access),
      direction_(direction),
      first_halo_item_(port_->space.shared_nodes()->has_neighbours() ? domain.halo().first : domain.padded_items()) {
  if (access == Access::direct) {
    ordered_sum_.emplace(domain, port_->space, port_->precision, interleave);
    return;
  }
  indices_ = node_indices(domain, port_->space, access, interleave);
  if (access != Access::indexed || !port_->space.shared_nodes()->has_neighbours()) return;
  if (!port_->halo) port_->halo.emplace(port_->space, port_->precision, direction);
  if (const std::optional<Index> first = Halo::first_ghost(port_->space, direction); first && !port_->whole) {
    port_->takes_room = true;
    if (domain.halo().count > 0) indices_with_ghosts_ = indices_with_ghosts(domain, port_->space, *first, interleave);
  }
}

kernel::Binding ElementRestriction::binding(Domain::Segment items) const {
  if (ordered_sum_) return {ordered_sum_->results()};
  if (access_ == Access::indexed && items.first >= first_halo_item_) {
    if (port_->has_room) return {port_->values, indices_with_ghosts_.get()};
    const kernel::Binding layer = port_->halo->layer();
    return {layer.values, indices_.get(), layer.component_stride};
  }
  return {port_->values, indices_.get(), port_->space.shared_nodes()->component_stride};
}

void sweep(std::span<DomainKernel* const> kernels, const Clock& clock) {
  for (DomainKernel* kernel : kernels) kernel->prepare(clock);
  const std::vector<Port*> sources = ports_with_halos(kernels, Halo::Direction::inward);
  const std::vector<Port*> targets = ports_with_halos(kernels, Halo::Direction::outward);
  const auto launch = [&](const auto& items_of) {
    for (DomainKernel* kernel : kernels) {
      if (const Domain::Segment items = items_of(kernel->domain()); items.count > 0) kernel->launch(items);
    }
  };
  const auto for_ordered_sums = [&](const auto& body) {
    for (DomainKernel* kernel : kernels) {
      for (ElementRestriction& restriction : kernel->restrictions()) {
        if (restriction.ordered_sum()) body(*restriction.ordered_sum(), restriction.port());
      }
    }
  };
  // A GPU does the whole interior while all else passes on a stream of its own. A CPU does half of it, in whole
  // batches, while the halo is on its way in, and half while it is on its way out.
  const auto early = [&](const Domain& domain) {
    if (domain.runtime().device().is_gpu()) return domain.interior().count;
    return sources.empty() ? 0 : domain.interior().count / (2 * Domain::batch) * Domain::batch;
  };
  const SideStream side =
      has_neighbours(kernels) ? kernels.front()->domain().runtime().attached<HaloStream>() : SideStream();

  for (const auto* ports : {&sources, &targets}) {
    for (Port* port : *ports) port->halo->choose_place(port->values, port->has_room);
  }
  // Once the interior has filled the GPU, even a short launch waits for a place. So the first message starts with it.
  for (Port* port : sources) port->halo->pack(port->values);
  side.fork();
  side.queue([&] {
    for (Port* port : sources) port->halo->send();
  });
  launch([&](const Domain& domain) { return Domain::Segment{0, early(domain)}; });
  side.queue([&] {
    for (Port* port : sources) port->halo->finish_reading();
    launch([](const Domain& domain) { return domain.halo(); });
    for (Port* port : targets) port->halo->start_adding();
    for_ordered_sums([](OrderedSum& sum, const Port&) { sum.start(); });
  });
  launch([&](const Domain& domain) { return Domain::Segment{early(domain), domain.interior().count - early(domain)}; });
  side.queue([&] {
    for (Port* port : targets) port->halo->finish_adding(port->values);
  });
  side.join();
  for_ordered_sums([](OrderedSum& sum, const Port& port) { sum.finish(port.values); });
}

}  // namespace kiln::internal
