#include "kiln/operator/jacobian.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <typeinfo>

#include "kiln/operator/assembly/assembly.hpp"
#include "kiln/operator/assembly/device_assembler.hpp"
#include "kiln/operator/launch/kernel_report.hpp"
#include "kiln/operator/terms/linear_term.hpp"
#include "kiln/operator/terms/operator_state.hpp"
#include "kiln/operator/terms/pullback.hpp"

namespace kiln {

using internal::LinearTerm;
using internal::Precision;
using internal::Term;

namespace internal {

/// Counts how often a value was not the one seen last.
template <class T>
class ChangeCounter {
 public:
  Size after(T value) {
    if (last_ != value) ++changes_;
    last_ = std::move(value);
    return changes_;
  }

 private:
  std::optional<T> last_;
  Size changes_ = 0;
};

}  // namespace internal

struct Jacobian::State {
  std::shared_ptr<Operator::State> of;
  /// The value of u, on the operator's own space. A linear operator has none.
  std::optional<Field> u;
  Space space;
  JacobianOptions options;
  std::optional<Quadrature> quadrature;

  struct Block {
    std::string row, column;
    /// If there are any, they stand for the operator's.
    std::vector<Term> terms;
  };
  /// Nothing for the whole operator's Jacobian.
  std::optional<Block> block;
  /// For a transpose: the u at which its terms are pulled back, which is zero for a linear operator.
  std::shared_ptr<Vector> transposed_at;
  std::map<std::pair<std::string, std::string>, Jacobian> blocks;

  struct Part {
    LinearTerm linear;
    std::optional<internal::DiagonalAssembler> diagonal;
  };
  /// They are made anew when the operator gets a rate.
  struct Parts {
    bool have_history = false;
    std::deque<Part> list;
    std::optional<internal::DeviceAssembler> assembler;
    std::array<internal::Ports, 2> ports{internal::Ports(Precision::full), internal::Ports(Precision::single)};
  };
  std::unique_ptr<Parts> made;
  internal::ChangeCounter<std::pair<bool, std::vector<Size>>> version;
  internal::ChangeCounter<std::vector<internal::LaunchConstants>> launch_version;

  std::vector<Term> terms() const {
    if (block && !block->terms.empty()) return block->terms;
    std::vector<Term> all = transposed_at ? internal::pulled_back(of->terms, *transposed_at) : of->terms;
    if (!block) return all;
    for (Term& term : all) term = term.block(block->row, block->column);
    return all;
  }

  /// What the operator has said of this Jacobian's near-null space.
  std::optional<NearNullSpace> stated_modes() const {
    const bool is_about_another = block && block->column != of->terms.front().at->space.fields().front().name;
    return of->near_null_space && is_about_another ? NearNullSpace() : of->near_null_space;
  }

  Parts& parts() {
    if (made && made->have_history == (of->history != nullptr)) return *made;
    made = std::make_unique<Parts>(of->history != nullptr);
    for (const Term& term : terms()) {
      if (term.input_space() == nullptr || term.output_space() == nullptr) continue;
      made->list.push_back(
          {LinearTerm(of, {term.on(space, quadrature), term.is_linear() ? std::nullopt : u}, options.tangent)});
    }
    if (made->list.empty()) throw InputError("A Jacobian needs an operator with an active input and an active output.");
    return *made;
  }

  /// Whether the near-null space is a displacement's. An operator that states none is taken for one if it may be.
  bool has_rotations() const {
    const std::optional<NearNullSpace> stated = stated_modes();
    if (!stated) {
      return space.components() == space.dimension() && space.dimension() > 1 && space.shared_nodes()->mesh;
    }
    const auto* function = stated->target<decltype(&rigid_rotations)>();
    return function != nullptr && *function == &rigid_rotations;
  }

  const Space& output_space() { return *parts().list.front().linear.term().output_space(); }

  std::vector<internal::ElementKernel*> kernels(Precision precision) {
    std::vector<internal::ElementKernel*> running;
    for (Part& part : parts().list) {
      auto* kernel = part.linear.kernel(precision, made->ports[static_cast<int>(precision)]);
      if (kernel != nullptr) running.push_back(kernel);
    }
    return running;
  }

  template <class T>
  void add(const BasicVector<T>& x, BasicVector<T>& y) {
    const auto all = kernels(internal::precision_of<T>);
    made->ports[static_cast<int>(internal::precision_of<T>)].connect_agreed(x, y);
    run(all);
  }

  void set(const Vector& x, Vector& y) {
    const auto all = kernels(Precision::full);
    const bool clears = first_clears(all);
    if (clears) {
      y.write(Side::device);
    } else {
      y.zero();
    }
    made->ports[static_cast<int>(Precision::full)].connect_agreed(x, y);
    if (clears) all.front()->clear_result();
    run(all);
  }

  void run(const std::vector<internal::ElementKernel*>& all) const {
    sweep(std::vector<internal::DomainKernel*>(all.begin(), all.end()), of->clock);
  }

  static bool first_clears(const std::vector<internal::ElementKernel*>& all) {
    return !all.empty() && all.front()->clears();
  }

  template <class T>
  void zero_fixed_rows(BasicVector<T>& y) const {
    if (options.constraints) options.constraints->fill(y);
  }

  bool is_off_diagonal() const { return block && block->row != block->column; }

  SparseMatrix matrix(const std::optional<Constraints>& fixed_rows, const std::optional<Constraints>& fixed_columns) {
    const auto timed = space.runtime().time("matrix");
    internal::MatrixAssembler assembler(output_space(), space, fixed_rows, fixed_columns, !is_off_diagonal());
    for (Part& part : parts().list) assembler.add(part.linear.term(), part.linear.tangent());
    return assembler.finish();
  }

  Vector diagonal(bool whole_blocks) {
    if (output_space() != space || is_off_diagonal())
      throw InputError("Only an operator from a space to itself has a diagonal.");
    const auto timed = space.runtime().time("diagonal");
    Vector result(space.runtime(), space.size() * (whole_blocks ? space.components() : 1), "diagonal");
    result.zero();
    for (Part& part : parts().list) {
      const internal::StoredTangent tangent = part.linear.tangent();
      if (!part.diagonal) part.diagonal.emplace(part.linear.term());
      part.diagonal->add(tangent, whole_blocks, result);
    }
    return result;
  }
};

namespace {

Jacobian make_jacobian(Jacobian::State state) {
  const auto& constraints = state.options.constraints;
  if (constraints && (constraints->space() != state.space || state.output_space() != state.space)) {
    throw InputError("A Jacobian's constraints must be on the space of both its input and its output.");
  }
  return Jacobian(std::make_shared<Jacobian::State>(std::move(state)));
}

bool may_override_apply_add(const Jacobian& jacobian) { return typeid(jacobian) != typeid(Jacobian); }

Jacobian make_block(const Jacobian::State& whole, Jacobian::State::Block block) {
  whole.space.field(block.row);
  const Space& space = whole.space.field(block.column);
  JacobianOptions options{.tangent = whole.options.tangent};
  if (whole.options.constraints && block.row == block.column)
    options.constraints = whole.options.constraints->of(block.row);
  return make_jacobian({whole.of, whole.u, space, options, {}, std::move(block), whole.transposed_at});
}

}  // namespace

Jacobian Operator::jacobian(const Vector& u, const JacobianOptions& options) const {
  if (is_linear()) return jacobian(options);
  Jacobian result = make_jacobian({state_, Field::value(space(), space().vector("state")), space(), options});
  result.linearize_at(u);
  return result;
}

Jacobian Operator::jacobian(const JacobianOptions& options) const {
  if (!is_linear()) {
    throw InputError(
        "This Jacobian needs a u. If it does not depend on u, give its QFunctions "
        "`static constexpr bool is_linear = true`.");
  }
  return make_jacobian({state_, {}, space(), options});
}

void Jacobian::apply(const Vector& x, Vector& y) const {
  if (x.shares_with(y)) return apply_add(x, y);  // Which refuses, with y as it was.
  if (may_override_apply_add(*this)) return LinearOperator::apply(x, y);
  state_->set(x, y);
  state_->zero_fixed_rows(y);
}

void Jacobian::apply_add(const Vector& x, Vector& y) const {
  state_->add(x, y);
  state_->zero_fixed_rows(y);
}

void Jacobian::apply_add(const FloatVector& x, FloatVector& y) const {
  state_->add(x, y);
  state_->zero_fixed_rows(y);
}

void Jacobian::add_all_rows(const FloatVector& x, FloatVector& y) const { state_->add(x, y); }

bool Jacobian::clears_as_it_goes() const {
  return !may_override_apply_add(*this) && State::first_clears(state_->kernels(Precision::full));
}

void Jacobian::linearize_at(const Vector& u) {
  if (!state_->u) return;
  Vector& kept = *state_->u->vector;
  u.runtime().communicator().agree([&] { internal::require_same_size("A Jacobian's u", u.size(), kept.size()); });
  copy(u, kept);
}

Size Jacobian::version() const {
  std::vector<Size> of_terms;
  for (State::Part& part : state_->parts().list) of_terms.push_back(part.linear.version());
  return state_->version.after({state_->made->have_history, std::move(of_terms)});
}

Size Jacobian::launch_version() const {
  std::vector<internal::LaunchConstants> constants;
  for (internal::ElementKernel* kernel : state_->kernels(Precision::single)) {
    kernel->prepare(state_->of->clock);
    constants.push_back(kernel->launch_constants());
  }
  return state_->launch_version.after(std::move(constants));
}

std::vector<std::vector<double>> Jacobian::near_null_space() const {
  if (space().has_fields()) {
    std::vector<std::vector<double>> modes;
    for (const Vector& mode : near_null_vectors()) modes.emplace_back(mode.read().begin(), mode.read().end());
    return modes;
  }
  const std::optional<NearNullSpace> stated = state_->stated_modes();
  if (state_->has_rotations()) return rigid_rotations(space());
  if (!stated || !*stated) return {};
  std::vector<std::vector<double>> modes = (*stated)(space());
  const Communicator& ranks = space().runtime().communicator();
  const Size most = ranks.max<Size>(std::ssize(modes));
  ranks.agree([&] {
    if (std::ssize(modes) != most) throw InputError("A near-null space must have as many modes on every rank.");
    for (const std::vector<double>& mode : modes) {
      internal::require_same_size("A near-null space", std::ssize(mode), space().size());
    }
  });
  return modes;
}

bool Jacobian::states_near_null_space() const { return state_->of->near_null_space.has_value(); }

std::vector<Vector> Jacobian::near_null_vectors() const {
  std::vector<Vector> modes;
  for (const NamedSpace& field : space().fields()) {
    for (const Vector& mode : block(field.name, field.name).near_null_vectors()) {
      space().insert(mode, field.name, modes.emplace_back(space().vector("null vector")));
    }
  }
  if (space().has_fields()) return modes;
  if (state_->has_rotations()) return internal::rotation_vectors(space());
  for (const std::vector<double>& values : near_null_space()) {
    modes.emplace_back(space().runtime(), space().size(), "null vector").assign(values);
  }
  return modes;
}

bool Jacobian::is_symmetric() const {
  return std::ranges::all_of(state_->parts().list,
                             [](State::Part& part) { return part.linear.pattern().is_symmetric; });
}

Vector Jacobian::diagonal() const {
  if (space().has_fields()) {
    Vector all = space().vector("diagonal");
    for (const NamedSpace& field : space().fields())
      space().insert(block(field.name, field.name).diagonal(), field.name, all);
    return all;
  }
  Vector result = state_->diagonal(false);
  if (constraints()) constraints()->fill(result, 1);
  return result;
}

Vector Jacobian::point_block_diagonal() const {
  if (space().has_fields()) throw InputError("Several fields have no point-block diagonal. Take that of a block.");
  if (space().turns())
    throw InputError("A vector on a rotating periodic link has no point-block diagonal. Use the matrix.");
  Vector result = state_->diagonal(true);
  if (!constraints()) return result;
  const std::span<double> blocks = result.modify();
  const Size nodes = space().nodes(), components = space().components();
  for (const Index entry : constraints()->fixed()) {
    const Size fixed = entry / nodes, node = entry % nodes;
    for (Size c = 0; c < components; ++c) {
      blocks[(fixed * components + c) * nodes + node] = blocks[(c * components + fixed) * nodes + node] =
          c == fixed ? 1 : 0;
    }
  }
  return result;
}

SparseMatrix Jacobian::matrix() const {
  if (!space().has_fields()) return state_->matrix(constraints(), constraints());
  const auto fixed = [&](const NamedSpace& field) {
    return constraints() ? std::optional(constraints()->of(field.name)) : std::nullopt;
  };
  std::vector<std::vector<SparseMatrix>> blocks;
  for (const NamedSpace& row : space().fields()) {
    std::vector<SparseMatrix>& across = blocks.emplace_back();
    for (const NamedSpace& column : space().fields()) {
      across.push_back(block(row.name, column.name).state_->matrix(fixed(row), fixed(column)));
    }
  }
  return internal::joined_blocks(blocks);
}

Jacobian Jacobian::block(const std::string& row, const std::string& column) const {
  const std::pair key(row, column);
  if (!state_->blocks.contains(key)) state_->blocks.emplace(key, make_block(*state_, {row, column}));
  return state_->blocks.at(key);
}

Jacobian Jacobian::block_of(const std::string& field, std::vector<Term> terms) const {
  return make_block(*state_, {field, field, std::move(terms)});
}

internal::BlockMatrix Jacobian::device_matrix() const {
  const auto timed = space().runtime().time("matrix");
  State::Parts& parts = state_->parts();
  std::vector<const Term*> terms;
  std::vector<internal::StoredTangent> tangents;
  terms.reserve(parts.list.size());
  tangents.reserve(parts.list.size());
  for (State::Part& part : parts.list) terms.push_back(&part.linear.term());
  // First, so that its work arrays are gone before the tangents are stored.
  if (!parts.assembler) parts.assembler.emplace(space(), terms);
  for (State::Part& part : parts.list) tangents.push_back(part.linear.tangent());
  return parts.assembler->assemble(tangents);
}

std::vector<LinearTerm*> Jacobian::terms() const {
  std::vector<LinearTerm*> all;
  for (State::Part& part : state_->parts().list) all.push_back(&part.linear);
  return all;
}

Jacobian Jacobian::on(const Space& other, const std::optional<Quadrature>& quadrature) const {
  if (space().has_fields() || other.has_fields() || state_->is_off_diagonal()) {
    throw InputError("Of a Jacobian on several fields, only a block on the diagonal can move to another degree.");
  }
  if (other.components() != space().components() || other.turns() != space().turns() ||
      &other.mesh().data() != &space().mesh().data()) {
    throw InputError("A Jacobian can move only to a space with the same mesh and kind of components.");
  }
  JacobianOptions options = state_->options;
  if (options.constraints) options.constraints = options.constraints->on(other);
  return make_jacobian({state_->of, state_->u, other, options, quadrature, state_->block, state_->transposed_at});
}

Jacobian Jacobian::transposed() const {
  const Space whole = Operator(state_->of).space();
  if (state_->block && !state_->block->terms.empty()) throw InputError("This block has no transpose.");
  State back{state_->of, state_->u, state_->output_space(), state_->options, state_->quadrature, state_->block};
  if (back.block) std::swap(back.block->row, back.block->column);
  if (state_->transposed_at) return make_jacobian(std::move(back));
  back.transposed_at = state_->u ? state_->u->vector : std::make_shared<Vector>(whole.vector("state"));
  // Recomputing it would call the QFunction once for each of its columns.
  back.options.tangent = Tangent::stored;
  return make_jacobian(std::move(back));
}

const Space& Jacobian::space() const { return state_->space; }
const std::optional<Constraints>& Jacobian::constraints() const { return state_->options.constraints; }

std::vector<KernelReport> Jacobian::kernels() const {
  std::vector<KernelReport> reports;
  std::ranges::transform(state_->kernels(Precision::full), std::back_inserter(reports),
                         [](const internal::ElementKernel* kernel) { return report_of(*kernel); });
  return reports;
}

}  // namespace kiln
