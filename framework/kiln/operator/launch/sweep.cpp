#include <algorithm>

#include "kiln/operator/launch/element_kernel.hpp"

namespace kiln::internal {
namespace {

std::vector<Port*> ports_with_halos(std::span<ElementKernel* const> kernels,
                                    std::vector<FieldPlan> KernelPlan::* role) {
  std::vector<Port*> ports;
  for (const ElementKernel* kernel : kernels) {
    for (const FieldPlan& field : kernel->plan().*role) {
      Port* port = field.port.get();
      if (port != nullptr && port->halo && std::ranges::count(ports, port) == 0) ports.push_back(port);
    }
  }
  return ports;
}

}  // namespace

void sweep(std::span<ElementKernel* const> kernels, const Clock& clock) {
  for (ElementKernel* kernel : kernels) kernel->prepare(clock);
  const std::vector<Port*> sources = ports_with_halos(kernels, &KernelPlan::sources);
  const std::vector<Port*> targets = ports_with_halos(kernels, &KernelPlan::targets);
  const auto launch = [&](const auto& items_of) {
    for (ElementKernel* kernel : kernels) kernel->launch(items_of(*kernel->plan().domain));
  };
  const auto for_sums = [&](const auto& body) {
    for (ElementKernel* kernel : kernels) std::ranges::for_each(kernel->sums(), body);
  };
  const auto early = [&](const Domain& domain) {
    return sources.empty() ? 0 : domain.interior().count / (2 * Domain::batch) * Domain::batch;
  };

  for (Port* port : sources) port->halo->start_reading(port->values);
  for (Port* port : targets) port->halo->clear();
  launch([&](const Domain& domain) { return Domain::Segment{0, early(domain)}; });
  for (Port* port : sources) port->halo->finish_reading(port->values);

  launch([](const Domain& domain) { return domain.halo(); });

  for (Port* port : targets) port->halo->start_adding(port->values);
  for_sums([](ElementKernel::PendingSum& pending) { pending.sum.start(); });
  launch([&](const Domain& domain) { return Domain::Segment{early(domain), domain.interior().count - early(domain)}; });
  for (Port* port : targets) port->halo->finish_adding(port->values);
  for_sums([](ElementKernel::PendingSum& pending) { pending.sum.finish(pending.port->values); });
}

}  // namespace kiln::internal
