#include "kiln/operator/codegen/kernel_source.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "kiln/core/text.hpp"
#include "kiln/mesh/geometry.hpp"
#include "kiln/operator/codegen/dense_layout.hpp"
#include "kiln/operator/codegen/type_names.hpp"
#include "kiln/operator/launch/clearing.hpp"

namespace kiln::internal {
namespace {

using argument::Role;

// That is degree 10. Longer contractions stay loops, or they would take many seconds to compile.
constexpr int most_unrolled_products = 11 * 12;
// Three components with their gradients. The lines of more would not fit a thread's registers.
constexpr int arrays_of_gradient = 3, most_unrolled_arrays = 3 * arrays_of_gradient;

const char* scalar_name(Precision precision) { return precision == Precision::single ? "float" : "double"; }

std::string literals(const std::vector<double>& values, Precision precision) {
  std::vector<std::string> texts(values.size());
  std::ranges::transform(values, texts.begin(), [&](double value) {
    return precision == Precision::single ? fmt::format("{:a}F", static_cast<float>(value))
                                          : fmt::format("{:a}", value);
  });
  return join(texts, ",");
}

/// Gathers the matrices of kernel/element/contraction.hpp into one array, each only once.
class Tables {
 public:
  /// The matrix has a row for each weight.
  std::string add(const std::vector<double>& matrix, const std::vector<double>& weights, int columns) {
    const auto rows = static_cast<int>(weights.size());
    std::string& type = types_[{weights, matrix}];
    if (!type.empty()) return type;
    const auto start = coefficients_.size();
    const std::string symmetry = symmetry_of(matrix, rows, columns);
    if (symmetry != "identity") coefficients_.insert(coefficients_.end(), matrix.begin(), matrix.end());
    if (symmetry == "even" || symmetry == "odd") split_rows(std::span(coefficients_).subspan(start), columns);
    for (auto k = start; k < coefficients_.size(); ++k)
      weighted_.push_back(weights[(k - start) / columns] * coefficients_[k]);
    // The identity has no entries to weight, and a split table keeps only one of two mirrored rows.
    const bool is_mirrored = std::ranges::equal(weights, weights | std::views::reverse);
    can_be_weighted_ &= symmetry == "identity" ? weights == std::vector{1.0} : symmetry == "none" || is_mirrored;
    return type = fmt::format("BasisMatrix<Symmetry::{}, {}, {}, {}>", symmetry, rows, columns, start);
  }

  const std::vector<double>& coefficients() const { return coefficients_; }
  /// The same with each row times its weight, or nothing if that cannot be.
  std::vector<double> weighted() const { return can_be_weighted_ ? weighted_ : std::vector<double>(); }

 private:
  static std::string symmetry_of(const std::vector<double>& matrix, int rows, int columns) {
    double largest = 0, off_identity = 0, off_even = 0, off_odd = 0;
    for (int i = 0; i < rows * columns; ++i) {
      const double mirrored = matrix[rows * columns - 1 - i];
      largest = std::max(largest, std::abs(matrix[i]));
      off_identity = std::max(off_identity, std::abs(matrix[i] - (i / columns == i % columns ? 1 : 0)));
      off_even = std::max(off_even, std::abs(matrix[i] - mirrored));
      off_odd = std::max(off_odd, std::abs(matrix[i] + mirrored));
    }
    if (rows == columns && off_identity == 0) return "identity";
    const double rounding = 1e-15 * largest;
    return std::min(rows, columns) < 2 ? "none" : off_even <= rounding ? "even" : off_odd <= rounding ? "odd" : "none";
  }

  static void split_rows(std::span<double> matrix, int columns) {
    for (auto row = matrix.begin(); row != matrix.end(); row += columns) {
      for (int j = 0, mirror = columns - 1; j < mirror; ++j, --mirror) {
        std::tie(row[j], row[mirror]) = std::pair((row[j] + row[mirror]) / 2, (row[j] - row[mirror]) / 2);
      }
    }
  }

  std::vector<double> coefficients_{0}, weighted_{0};  // An array cannot be empty.
  bool can_be_weighted_ = true;
  std::map<std::pair<std::vector<double>, std::vector<double>>, std::string> types_;
};

/// The types of a plan's sources and targets, and the tables that are compiled in.
struct FieldTypes {
  std::vector<std::string> sources, targets;
  std::vector<double> coefficients{0};
  std::vector<double> weighted;  ///< See Tables::weighted.
};

/// The arguments that both kinds of field start with.
std::string restriction_of(const FieldPlan& field, int interleave) {
  constexpr std::array access_names{"indexed", "by_lines", "owned", "direct", "unit"};
  const bool is_by_lines =
      field.access == kernel::Access::indexed && has_line_indices(*field.port->space.shared_nodes(), interleave);
  return fmt::format("{}, {}, Access::{}, {}, {}", field.binding,
                     scalar_name(field.port ? field.port->precision : Precision::full),
                     access_names.at(static_cast<int>(is_by_lines ? kernel::Access::by_lines : field.access)),
                     field.components, field.is_copied);
}

FieldTypes product_fields(const KernelPlan& plan, const Schedule& schedule) {
  Tables tables;
  const std::array<Quadrature, 3> rules = plan.rules();
  const auto types_of = [&](const std::vector<FieldPlan>& fields) {
    std::vector<std::string> types;
    int first_array = 0;
    for (const FieldPlan& field : fields) {
      std::string text = fmt::format("NodalField<{}, {}, {}", restriction_of(field, schedule.interleave()),
                                     field.has_gradient, first_array);
      for (int d = 0; d < 3; ++d) {
        const BasisTable& table = field.tables.lines[d];
        const auto add = [&](const auto& matrix) { return tables.add(matrix, rules[d].weights, table.functions); };
        const std::string values = add(table.values);
        text += fmt::format(",\n      Along<{}, {}>", values, field.has_gradient ? add(table.derivatives) : values);
      }
      types.push_back(text + ">");
      first_array += arrays_of(field, plan.domain->dimension());
    }
    return types;
  };
  return {types_of(plan.sources), types_of(plan.targets), tables.coefficients(), tables.weighted()};
}

FieldTypes dense_fields(const KernelPlan& plan, const Schedule& schedule) {
  const DenseLayout layout(plan, schedule);
  const auto types_of = [&](const std::vector<FieldPlan>& fields, const std::vector<DenseLayout::FieldPlace>& places) {
    std::vector<std::string> types(fields.size());
    std::ranges::transform(fields, places, types.begin(), [&](const FieldPlan& field, const auto& place) {
      const std::string sizes = fmt::format("{}, {}, {}", place.nodes, place.parts, place.table_start);
      const std::string table = place.members.empty()
                                    ? fmt::format("DenseTable<{}, {}>", sizes, place.is_collocated)
                                    : fmt::format("SymmetricTable<{}, Listed<{}>, Listed<{}>>", sizes,
                                                  fmt::join(place.members, ", "), fmt::join(place.places, ", "));
      return fmt::format("DenseField<{}, {}, {}>", restriction_of(field, schedule.interleave()), place.first_number,
                         table);
    });
    return types;
  };
  FieldTypes types{types_of(plan.sources, layout.sources), types_of(plan.targets, layout.targets)};
  if (schedule.unrolls_dense_points && !layout.tables.empty()) types.coefficients = layout.tables;
  return types;
}

/// Names each source or target, and their List.
std::string declare_fields(Role role, const std::vector<std::string>& types) {
  std::string text;
  std::vector<std::string> names;
  for (const std::string& type : types) {
    names.push_back(type_name(role, names.size()));
    text += fmt::format("  using {} = {};\n", names.back(), type);
  }
  return text + fmt::format("  using {} = List<{}>;\n", role == Role::source ? "Sources" : "Targets", join(names));
}

/// The points and weights of x, y and z, one after another.
CellRule listed_rules(const KernelPlan& plan) {
  CellRule all;
  if (!plan.is_product()) {
    all = plan.dense_rule();
    all.weights.insert(all.weights.begin(), 1);
    all.weights.push_back(1);
    return all;
  }
  for (const Quadrature& rule : plan.rules()) {
    all.points.insert(all.points.end(), rule.points.begin(), rule.points.end());
    all.weights.insert(all.weights.end(), rule.weights.begin(), rule.weights.end());
  }
  return all;
}

std::string geometry_type(const KernelPlan& plan, const Schedule& schedule) {
  if (!plan.geometry_binding) return "NoGeometry";
  if (plan.has_affine_geometry()) return fmt::format("AffineGeometry<{}>", *plan.geometry_binding);
  if (!plan.has_nodal_geometry()) {
    return fmt::format("{}Geometry<{}, {}>", reads_shared_faces(plan, schedule) ? "SharedFaces" : "Multilinear",
                       *plan.geometry_binding, plan.has_gradients());
  }
  const auto coordinates = std::ranges::find(plan.sources, *plan.geometry_binding, &FieldPlan::binding);
  return fmt::format("NodalGeometry<{}>", type_name(Role::source, coordinates - plan.sources.begin()));
}

void define_sizes(const KernelPlan& plan, const Schedule& schedule, Source& source) {
  constexpr std::array scratch_names{"local", "shared", "global"};
  const Footprint footprint(plan);
  const auto& [strides, swaps_x_lines] = schedule.layout;
  const bool is_optimised = schedule.target.is_gpu || source.optimisation == Optimisation::full;
  const bool unrolls = is_optimised && footprint.nodes[0] * footprint.points[0] <= most_unrolled_products;
  const auto define = [&](const char* name, const auto& value) { source.defines[name] = fmt::format("{}", value); };
  define("KILN_SCALAR", scalar_name(plan.precision));
  define("KILN_LANES", schedule.target.lanes);
  define("KILN_DIMENSION", plan.domain->dimension());
  define("KILN_IS_PRODUCT", plan.is_product());
  define("KILN_CELL_VOLUME", literals({plan.domain->cell().volume}, plan.precision));
  define("KILN_ON_FACES", plan.domain->has_faces());
  define("KILN_AXISYMMETRIC", plan.geometry_binding && is_revolved(*plan.domain->mesh()));
  define("KILN_POINTS_X", footprint.points[0]);
  define("KILN_POINTS_Y", footprint.points[1]);
  define("KILN_POINTS_Z", footprint.points[2]);
  define("KILN_NODES_X", footprint.nodes[0]);
  define("KILN_INTERLEAVE", schedule.interleave());
  define("KILN_COPIES", plan.copies);
  define("KILN_SCRATCH", scratch_names.at(static_cast<int>(schedule.scratch)));
  define("KILN_SCRATCH_STRIDES",
         fmt::format("{},{},{},{},{}", strides.column, strides.row, strides.plane, strides.array, strides.slot));
  define("KILN_UNROLL_CONTRACTIONS", unrolls);
  // A GPU also has the registers for one component's arrays beside the nine of a curved element's coordinates.
  const bool is_curved_jacobian =
      plan.has_nodal_geometry() && std::holds_alternative<function::Derivative>(plan.function);
  const bool fits = footprint.arrays <=
                    most_unrolled_arrays + (schedule.target.is_gpu && is_curved_jacobian ? arrays_of_gradient : 0);
  define("KILN_UNROLL_COMPONENTS", unrolls && fits && plan.is_hot);
  // A GPU's lines that a loop picks from lie in slow local memory. A state is kept only to spare them that.
  const bool is_worth_unrolling = plan.is_light || (plan.keeps_state && schedule.target.is_gpu);
  const bool unrolls_line = unrolls && fits && plan.is_hot && is_worth_unrolling;
  define("KILN_UNROLL_POINTS", plan.is_product() ? unrolls_line : schedule.unrolls_dense_points);
  define("KILN_MAX_THREADS", schedule.max_threads());
  define("KILN_MIN_BLOCKS", schedule.min_blocks());
  define("KILN_STAGED_BINDING", schedule.staged.binding);
  define("KILN_STAGED_NUMBERS", schedule.staged.numbers);
  define("KILN_MAY_CLEAR", may_clear(plan, schedule));
  define("KILN_JOINS_FACES", joins_faces(plan, schedule));
  define("KILN_SWAP_X_LINES", swaps_x_lines);
  // A thread that does a whole element gains more from literals, since the compiler then merges equal products.
  const bool reads_tables =
      plan.is_product() && plan.precision == Precision::full && schedule.scratch != kernel::Scratch::local;
  define("KILN_TABLES_IN_CONSTANT_MEMORY", schedule.target.is_gpu && reads_tables ? 1 : 0);

  const auto [points, weights] = listed_rules(plan);
  define("KILN_RULE_POINTS", literals(points, plan.precision));
  define("KILN_RULE_WEIGHTS", literals(weights, plan.precision));
}

}  // namespace

Source kernel_source(const KernelPlan& plan, const Schedule& schedule) {
  // A kernel without physics is named for what it does, so that all physics share it in the cache.
  const std::string function = type_name(plan.function);
  Source source = plan.qfunction ? plan.qfunction->source() : Source{.name = function.substr(0, function.find('<'))};
  if (!schedule.target.is_gpu) source.optimisation = host_optimisation(plan);
  define_sizes(plan, schedule, source);

  const FieldTypes fields = plan.is_product() ? product_fields(plan, schedule) : dense_fields(plan, schedule);
  const std::string sources = declare_fields(Role::source, fields.sources);
  const std::string targets = declare_fields(Role::target, fields.targets);
  source.defines["KILN_COEFFICIENT_COUNT"] = std::to_string(fields.coefficients.size());
  source.defines["KILN_COEFFICIENTS"] = literals(fields.coefficients, plan.precision);
  // Stored results of reproducible mode keep their bits.
  const bool is_weighted =
      plan.only_integrates && !fields.weighted.empty() && !plan.domain->runtime().options().reproducible;
  source.defines["KILN_WEIGHTS_IN_TABLES"] = fmt::format("{}", is_weighted);
  source.defines["KILN_COEFFICIENTS_BACK"] =
      is_weighted ? literals(fields.weighted, plan.precision) : "KILN_COEFFICIENTS";
  if (!plan.names.empty())
    source.text = "#include \"kiln/kernel/adaptors/named_form.hpp\"\n" + plan.names + source.text;
  // Kiln's headers come first, out of reach of the user's macros.
  source.text = fmt::format(R"(#include "kiln/kernel/adaptors/branches.hpp"
#include "kiln/kernel/element/element_kernel.hpp"
#include "kiln/kernel/adaptors/pullback.hpp"
#include "kiln/kernel/adaptors/weak_form.hpp"
{}
namespace kiln::kernel {{
struct Plan {{
{}{}  using Inputs = {};
  using Results = {};
  using Geometry = {};
  using Function = {};
}};
}}
)",
                            source.text, sources, targets, type_name(plan.inputs), type_name(plan.results),
                            geometry_type(plan, schedule), function);
  source.kernels = {"kiln::kernel::element_kernel<kiln::kernel::Plan>"};
  return source;
}

}  // namespace kiln::internal
