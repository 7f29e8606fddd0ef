#include "kiln/operator/launch/kernel_report.hpp"

#include "kiln/space/item_geometry.hpp"

namespace kiln::internal {
namespace {

Size least_bytes(const ElementKernel& kernel) {
  const KernelPlan& plan = kernel.plan();
  const Domain& domain = *plan.domain;
  Size per_item = plan.tangent_numbers * plan.points_per_item() * Size{sizeof(double)}, vectors = 0;
  if (reads_shared_faces(plan, kernel.schedule())) {
    per_item += SharedFaces::numbers * Size{sizeof(double)} + Size{sizeof(Index)};
  } else if (plan.geometry_binding) {
    per_item += domain.cell().node_count(domain.mesh()->geometry_degree()) * domain.dimension() * Size{sizeof(double)};
  }
  for (const auto* fields : {&plan.sources, &plan.targets}) {
    for (const FieldPlan& field : *fields) vectors += field.port ? field.port->space.size() : 0;
  }
  per_item += index_entries(domain, *plan.targets.front().port->space.shared_nodes(), kernel.schedule().interleave()) *
              Size{sizeof(Index)};
  return per_item * domain.items() + vectors * Size{sizeof(double)};
}

}  // namespace

KernelReport report_of(const ElementKernel& kernel) {
  const KernelPlan& plan = kernel.plan();
  KernelReport report{plan.name, plan.tangent_numbers > 0 && !plan.keeps_state, plan.tangent_numbers,
                      least_bytes(kernel)};
  if (!kernel.schedule().target.is_gpu) return report;
  const BlockShape& block = kernel.blocks.front();
  report.threads = block.threads;
  report.registers = kernel.compiled().attributes().registers;
  report.spilled_bytes = kernel.compiled().attributes().local_bytes;
  report.shared_bytes = static_cast<int>(block.shared_bytes);
  report.occupancy = block.occupancy;
  return report;
}

}  // namespace kiln::internal
