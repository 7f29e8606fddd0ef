#include <memory>

#include "kiln/driver/commands/command.hpp"
#include "kiln/driver/commands/deck_options.hpp"
#include "kiln/driver/run/settings.hpp"

namespace kiln::internal {
namespace {

struct DiffArguments {
  std::string first, second;
  std::optional<double> relative, absolute;
};

int diff(const DiffArguments& arguments, const Communicator& ranks) {
  const Tolerance tolerance = tolerance_from(arguments.relative, arguments.absolute);
  const Comparison comparison = compare_results(ranks, arguments.first, arguments.second, tolerance);
  const Log log = terminal_of(ranks);
  for (const FieldDifference& field : comparison.fields) {
    log.progress("{:8} {}", field.passed() ? "ok" : "DIFFERS", field.description());
  }
  for (const std::string& mismatch : comparison.mismatches) log.progress("{:8} {}", "DIFFERS", mismatch);
  if (!comparison.remark.empty()) log.progress("{:8} {}", "note", comparison.remark);
  return comparison.passed() ? 0 : 1;
}

}  // namespace

Command diff_command() {
  const auto arguments = std::make_shared<DiffArguments>();
  return {"diff",
          "Compares two result files field by field",
          {{"A", &arguments->first, "A .vtkhdf file", true},
           {"B", &arguments->second, "Another, of the same mesh and degree", true},
           {"--rtol", &arguments->relative, "Relative to a quantity's largest magnitude; 1e-8 if neither is given"},
           {"--atol", &arguments->absolute, "Absolute; it adds to the relative tolerance"}},
          [arguments](const Communicator& ranks) { return diff(*arguments, ranks); }};
}

}  // namespace kiln::internal
