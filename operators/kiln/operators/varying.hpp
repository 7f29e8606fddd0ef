#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "kiln/deck/expression.hpp"
#include "kiln/operator/qfunction.hpp"

namespace kiln::operators {

/// A copy of a weak form from a header, in which some fields have the values of expressions at each point. An array's
/// are listed in the order of its memory. The other fields keep their present values. Collective.
QFunction with_expressions(const QFunction& form, const std::filesystem::path& header,
                           const std::map<std::string, std::vector<Expression>>& fields);

}  // namespace kiln::operators
