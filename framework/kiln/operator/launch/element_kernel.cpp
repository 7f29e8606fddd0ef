#include "kiln/operator/launch/element_kernel.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "kiln/core/text.hpp"
#include "kiln/operator/codegen/dense_layout.hpp"
#include "kiln/operator/codegen/kernel_source.hpp"
#include "kiln/operator/sampling/element_field.hpp"
#include "kiln/planner/planner.hpp"
#include "kiln/space/item_geometry.hpp"

namespace kiln::internal {

using kernel::Scratch;

Source likeliest_source(const KernelPlan& plan) {
  return kernel_source(plan, likeliest_schedule(plan, Target::of(plan.domain->runtime().device())));
}

ElementKernel::ElementKernel(const KernelPlan& plan)
    : ElementKernel(plan, likeliest_schedule(plan, Target::of(plan.domain->runtime().device()))) {
  Planner::of(plan.domain->runtime())->announce([&](const Target& target) {
    return std::vector{kernel_source(plan, likeliest_schedule(plan, target))};
  });
}

ElementKernel::ElementKernel(KernelPlan plan, const Schedule& schedule)
    : plan_(std::move(plan)), schedule_(schedule), clears_(should_clear(plan_, schedule_)) {
  compile();
  const auto timed = plan_.domain->runtime().time("element arrays");
  add_restrictions(plan_.sources, Halo::Direction::inward);
  add_restrictions(plan_.targets, Halo::Direction::outward);
  if (plan_.geometry_binding) add_geometry(*plan_.geometry_binding);
  if (joins_faces(plan_, schedule_)) {
    followers_ = followers(*plan_.domain, plan_.targets.front().port->space);
    arguments_.followers = followers_.get();
  }
  for (std::size_t k = 0; plan_.qfunction && k < plan_.qfunction->inputs().size(); ++k) {
    attached_inputs_.push_back(plan_.qfunction->inputs()[k]->of_items(*plan_.domain, schedule_.interleave()));
    bind(plan_.sources[k].binding, attached_inputs_.back().get());
  }
  if (!plan_.is_product() && !schedule_.unrolls_dense_points) {
    plan_.domain->runtime().communicator().agree([&] { upload_tables(); });
  }
}

void ElementKernel::add_geometry(int binding) {
  if (reads_shared_faces(plan_, schedule_)) {
    const auto faces = shared_faces(*plan_.domain);
    geometry_ = {faces, faces->maps.read(Side::device).data()};
    arguments_.bindings[binding].nodes = faces->first_faces.read(Side::device).data();
  } else {
    geometry_ = item_geometry(*plan_.domain, plan_.precision, schedule_.interleave());
  }
  bind(binding, geometry_.get());
}

void ElementKernel::upload_tables() {
  const std::vector<double> entries = DenseLayout(plan_, schedule_).tables;
  with_type(plan_.precision, [&]<class T>() {
    const std::vector<T> rounded(entries.begin(), entries.end());
    const auto tables = std::make_shared<const Array<T>>(plan_.domain->runtime().device(), rounded, "basis tables");
    arguments_.tables = tables->read(Side::device).data();
    tables_ = tables;
  });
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
  // Unique in the process, since a new kernel may take the place of another that was recorded.
  static std::atomic<Size> compilations = 0;
  compilation_ = ++compilations;
  runtime.communicator().agree([&] {
    blocks = propose_blocks(plan_, schedule_, kernel_);
    if (schedule_.scratch == Scratch::global) make_global_scratch();
    if (schedule_.scratch == Scratch::shared && schedule_.target.is_gpu && plan_.is_product()) upload_y_lines();
    if (schedule_.target.is_gpu && clears()) make_clearing_counts();
  });
}

void ElementKernel::upload_y_lines() {
  std::vector<int> tables;
  std::vector<std::size_t> starts;
  for (const BlockShape& block : blocks) {
    starts.push_back(tables.size());
    std::ranges::copy(y_line_table(Footprint(plan_), schedule_.layout.strides, block.cells),
                      std::back_inserter(tables));
  }
  y_lines_ = {plan_.domain->runtime().device(), tables, "lines of threads"};
  for (std::size_t k = 0; k < blocks.size(); ++k) blocks[k].y_lines = y_lines_.read(Side::device).data() + starts[k];
}

void ElementKernel::make_clearing_counts() {
  Size chunks = 0;
  for (const BlockShape& block : blocks)
    chunks = std::max(chunks, plan_clearing(plan_, schedule_.target, block.cells).blocks);
  clearing_counts_.emplace(plan_.domain->runtime().device(), chunks);
}

void ElementKernel::make_global_scratch() {
  const Runtime& runtime = plan_.domain->runtime();
  const Footprint footprint(plan_);
  const GpuLimits& limits = schedule_.target.limits;
  const Size bytes = Size{schedule_.layout.strides.slot} * footprint.number_bytes;
  runtime.log().notice(
      "{} needs {} of shared memory for a block of {} threads with {} registers each, and the GPU has {}. It works in "
      "device memory instead, which is slower. A lower degree or fewer components would fit.",
      plan_.name, format_bytes(bytes), footprint.lines(), kernel_.attributes().registers,
      format_bytes(limits.shared_bytes_per_block));
  const Size for_launch = bytes * limits.multiprocessors * blocks.front().blocks_per_multiprocessor;
  global_scratch_ = runtime.device().allocate(for_launch, "scratch");
  if (plan_.domain->halo().count > 0) halo_scratch_ = runtime.device().allocate(for_launch, "scratch");
}

void ElementKernel::add_restrictions(const std::vector<FieldPlan>& fields, Halo::Direction direction) {
  for (const FieldPlan& field : fields) {
    if (!field.port) continue;
    restrictions_.emplace_back(*plan_.domain, field.port, field.access, direction, schedule_.interleave());
    restriction_bindings_.push_back(field.binding);
  }
}

void ElementKernel::prepare(const Clock& clock) {
  arguments_.time = clock.time;
  arguments_.shift = clock.shift;
  arguments_.step = clock.step;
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
    Vector& values = points.storage(*plan_.domain);
    bind(number, is_written ? values.write(Side::device).data() : values.read(Side::device).data());
  }
}

LaunchConstants ElementKernel::launch_constants() const {
  const bool uses_time = plan_.qfunction && plan_.qfunction->promises().varies_in_time;
  LaunchConstants constants{compilation_,
                            uses_time ? arguments_.time : 0,
                            plan_.qfunction ? arguments_.shift : 0,
                            plan_.qfunction && plan_.qfunction->promises().state_size > 0 ? arguments_.step : 0,
                            {arguments_.context, global_scratch_.get()}};
  for (const FieldPlan& field : plan_.sources) {
    if (field.port && field.port->vector) constants.memory.push_back(field.port->values);
  }
  for (const KernelPlan::Data& data : plan_.data) constants.memory.push_back(arguments_.bindings[data.binding].values);
  return constants;
}

Size ElementKernel::start_clearing() {
  arguments_.clearing = {};
  if (plan_.targets.empty() || !plan_.targets.front().port) return 0;
  Port& port = *plan_.targets.front().port;
  if (!std::exchange(port.is_unset, false)) return 0;
  const auto [clearing, more_blocks] = plan_clearing(plan_, schedule_.target, blocks.front().cells);
  arguments_.clearing = clearing;
  arguments_.clearing.values = port.values;
  if (clearing_counts_) clearing_counts_->give_to(arguments_.clearing);
  return more_blocks;
}

void ElementKernel::launch(Domain::Segment items) {
  for (std::size_t i = 0; i < restrictions_.size(); ++i) {
    arguments_.bindings[restriction_bindings_[i]] = restrictions_[i].binding(items);
  }
  const BlockShape& block = blocks.front();
  const int resident_blocks = block.blocks_per_multiprocessor * schedule_.target.limits.multiprocessors;
  arguments_.global_scratch = (items.first < domain().halo().first ? global_scratch_ : halo_scratch_).get();
  arguments_.y_lines = block.y_lines;
  arguments_.first_item = items.first;
  arguments_.items = items.count;
  const Size cells = divide_up(items.count, schedule_.interleave()) * schedule_.interleave() * plan_.copies;
  Size count = schedule_.target.is_gpu ? divide_up(cells, block.cells) : 1;
  if (schedule_.scratch == Scratch::global) count = std::min<Size>(count, resident_blocks);
  count += start_clearing();
  kernel_.launch({count, block.threads, block.shared_bytes}, arguments_);
  if (clearing_counts_ && arguments_.clearing.next != nullptr) clearing_counts_->take_turn();
}

void sweep(std::vector<ElementKernel>& kernels, const Clock& clock) {
  std::vector<DomainKernel*> all(kernels.size());
  std::ranges::transform(kernels, all.begin(), [](ElementKernel& kernel) { return &kernel; });
  sweep(all, clock);
}

}  // namespace kiln::internal
