#include "kiln/mesh/partition/partition.hpp"

#include <metis.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "kiln/core/error.hpp"
#include "kiln/mesh/mesh_data.hpp"

namespace kiln::internal {

int partition_weight(const CellTypes& cells, CellKind kind) {
  if (!cells.is_mixed()) return 1;
  const CellType& cell = CellType::of(kind);
  constexpr int of_cube = 6;
  return cell.is_product ? of_cube : static_cast<int>(std::lround(of_cube * cell.volume));
}

std::vector<int> partition(const Neighbours& neighbours, std::span<const int> weights, int parts) {
  // METIS leaves parts empty or uneven when they are tiny. The elements' own order is compact enough there.
  constexpr Size least_share = 16;
  const Size elements = std::ssize(neighbours);
  if (elements < least_share * parts) {
    std::vector<int> in_order(elements);
    for (Size e = 0; e < elements; ++e) in_order[e] = static_cast<int>(e * parts / elements);
    return in_order;
  }

  // METIS's integers usually have 32 bits.
  static_assert(max_elements_per_rank * std::tuple_size_v<Neighbours::value_type> <= std::numeric_limits<idx_t>::max());
  std::vector<idx_t> starts{0}, edges, result(elements), sizes(weights.begin(), weights.end());
  for (const auto& across : neighbours) {
    for (const Index other : across) {
      if (other >= 0 && std::find(edges.begin() + starts.back(), edges.end(), other) == edges.end())
        edges.push_back(other);
    }
    starts.push_back(static_cast<idx_t>(edges.size()));
  }
  auto vertices = static_cast<idx_t>(elements);
  idx_t constraints = 1, count = parts, cut = 0;
  // Recursive bisection balances to 0.1%, where the k-way method allows 3%.
  const int status = METIS_PartGraphRecursive(&vertices, &constraints, starts.data(), edges.data(), sizes.data(),
                                              nullptr, nullptr, &count, nullptr, nullptr, nullptr, &cut, result.data());
  if (status != METIS_OK)
    throw Error("METIS could not cut {} elements into {} parts: status {}.", elements, parts, status);
  return {result.begin(), result.end()};
}

}  // namespace kiln::internal
