// Transposed derivatives of terms, as terms. The host's side of kernel/adaptors/pullback.hpp.
#pragma once

#include <vector>

#include "kiln/operator/terms/term.hpp"

namespace kiln::internal {

/// The linear terms that take weights for these terms' results to the derivative of the weighted sum at u: by u, or by
/// the known field with the vector `known`. Terms that do not read that are left out. Those of a quantity's integral
/// take no weights.
std::vector<Term> pulled_back(const std::vector<Term>& terms, const Vector& u, const Vector* known = nullptr);

/// y += the sum of the terms at x, for terms that are applied only once. Collective.
void apply_once(std::vector<Term> terms, const Clock& clock, const Vector& x, Vector& y);

/// Whether a term has this vector among its inputs.
bool reads(const std::vector<Term>& terms, const Vector& known);

}  // namespace kiln::internal
