#include "kiln/operator/launch/element_kernel.hpp"

#include "kiln/core/text.hpp"
#include "kiln/operator/codegen/kernel_source.hpp"

namespace kiln::internal {

using kernel::Access;
using kernel::Scratch;

ElementKernel::ElementKernel(const KernelPlan& plan)
    : ElementKernel(plan, likeliest_schedule(plan, Target::of(plan.domain->runtime().device()))) {
  const Runtime& runtime = plan.domain->runtime();
  if (const std::string& architecture = runtime.options().also_compile_for; !architecture.empty()) {
    runtime.jit().precompile({kernel_source(plan, likeliest_schedule(plan, Target::of(architecture)))}, architecture);
  }
}

ElementKernel::ElementKernel(KernelPlan plan, const Schedule& schedule) : plan_(std::move(plan)), schedule_(schedule) {
  compile();
  const auto timed = plan_.domain->runtime().time("element arrays");
  for (const FieldPlan& field : plan_.sources) tie(field, Halo::Direction::inward);
  for (const FieldPlan& field : plan_.targets) tie(field, Halo::Direction::outward);
  if (plan_.geometry_binding) {
    const auto geometry = item_geometry(*plan_.domain, plan_.precision, schedule_.interleave());
    binding(*plan_.geometry_binding).values = const_cast<void*>(geometry->values.get());
    arrays_.push_back(geometry);
  }
}

void ElementKernel::compile() {
  if (plan_.qfunction) {
    context_version_ = plan_.qfunction->context().version();
    auto defines = plan_.qfunction->source().defines;
    if (kernel_ && defines == defines_) return;
    defines_ = std::move(defines);
  }
  const Runtime& runtime = plan_.domain->runtime();
  const Source source = kernel_source(plan_, schedule_);
  kernel_ = runtime.jit().compile(source).kernel(source.kernels.front());
  runtime.communicator().agree([&] {
    blocks = propose_blocks(plan_, schedule_, kernel_);
    if (schedule_.scratch == Scratch::global) make_global_scratch();
  });
}

void ElementKernel::make_global_scratch() {
  const Runtime& runtime = plan_.domain->runtime();
  const Footprint footprint(plan_);
  const GpuLimits& limits = schedule_.target.limits;
  const Size bytes = Size{footprint.scratch_numbers()} * footprint.number_bytes;
  runtime.log().notice(
      "{} needs {} of shared memory for a block of {} threads with {} registers each, and the GPU has {}. It works in "
      "device memory instead, which is slower. A lower degree or fewer components would fit.",
      plan_.name, format_bytes(bytes), footprint.lines(), kernel_.attributes().registers,
      format_bytes(limits.shared_bytes_per_block));
  const auto scratch =
      runtime.device().allocate(bytes * limits.multiprocessors * blocks.front().blocks_per_multiprocessor, "scratch");
  arguments_.global_scratch = scratch.get();
  arrays_.push_back(scratch);
}

void ElementKernel::tie(const FieldPlan& field, Halo::Direction direction) {
  if (!field.port) return;
  Port& port = *field.port;
  if (field.access == Access::direct) {
    sums_.push_back({&port, OrderedSum(*plan_.domain, port.space, port.precision, schedule_.interleave())});
    binding(field.binding).values = sums_.back().sum.results();
    return;
  }
  const auto indices = node_indices(*plan_.domain, port.space, field.access, schedule_.interleave());
  binding(field.binding).nodes = static_cast<const Index*>(indices->values.get());
  arrays_.push_back(indices);
  if (field.access == Access::indexed && !port.halo && port.space.shared_nodes()->has_neighbours()) {
    port.halo.emplace(port.space, port.precision, direction);
  }
}

void ElementKernel::prepare(const Clock& clock) {
  arguments_.time = clock.time;
  arguments_.shift = clock.shift;
  if (plan_.qfunction) {
    const Context& context = plan_.qfunction->context();
    if (context.version() != context_version_) compile();
    arguments_.context = context.memory().read(Side::device).data();
  }
  for (const FieldPlan& field : plan_.sources) {
    if (field.port && field.port->vector) field.port->read(*field.port->vector);
  }
  for (const FieldPlan& field : plan_.targets) {
    if (field.port && field.port->vector) field.port->add_to(*field.port->vector);
  }
  for (const auto& [points, is_written, number] : plan_.data) {
    Vector& values = points.storage();
    binding(number).values =
        is_written ? values.write(Side::device).data() : const_cast<double*>(values.read(Side::device).data());
  }
}

void ElementKernel::launch(Domain::Segment items) {
  if (items.count == 0) return;
  const bool needs_halo = items.first >= plan_.domain->halo().first;
  for (const auto* fields : {&plan_.sources, &plan_.targets}) {
    for (const FieldPlan& field : *fields) {
      if (!field.port || field.access == Access::direct) continue;
      kernel::Binding& bound = binding(field.binding);
      const bool in_layer = needs_halo && field.access == Access::indexed;
      bound.values = in_layer ? field.port->halo->layer().values : field.port->values;
      bound.stride = in_layer ? field.port->halo->layer().stride : field.port->space.shared_nodes()->component_stride;
    }
  }
  const BlockShape& block = blocks.front();
  const int resident_blocks = block.blocks_per_multiprocessor * schedule_.target.limits.multiprocessors;
  arguments_.first_item = items.first;
  arguments_.items = items.count;
  const Size cells = divide_up(items.count, schedule_.interleave()) * schedule_.interleave() * plan_.copies;
  Size count = schedule_.target.is_gpu ? divide_up(cells, block.cells) : 1;
  if (schedule_.scratch == Scratch::global) count = std::min<Size>(count, resident_blocks);
  kernel_.launch({count, block.threads, block.shared_bytes}, arguments_);
}

}  // namespace kiln::internal
