#include "kiln/solvers/krylov/orthogonalize.hpp"

#include <algorithm>

#include "kiln/kernel/loops/krylov.hpp"
#include "kiln/kernel/loops/vector.hpp"
#include "kiln/linalg/loop.hpp"

namespace kiln::internal {

namespace {

template <class T>
kernel::Bundle<T> first_bundle(std::span<const BasicVector<T>> vectors) {
  kernel::Bundle<T> bundle{static_cast<int>(std::min<Size>(std::ssize(vectors), kernel::Bundle<T>::capacity))};
  for (int k = 0; k < bundle.count; ++k) bundle.vectors[k] = in(vectors[k]);
  return bundle;
}

}  // namespace

template <class T>
std::vector<double> dots(std::span<const BasicVector<T>> vectors, const BasicVector<T>& x) {
  std::vector<double> products;
  while (products.size() < vectors.size()) {
    const kernel::BundleDots<T> op{first_bundle(vectors.subspan(products.size())), in(x)};
    const auto sums = reduce(x.runtime(), x.size(), op);
    products.insert(products.end(), sums.begin(), sums.begin() + op.bundle.count);
  }
  return products;
}

template <class T>
void add_combination(double scale, const std::vector<double>& factors, std::span<const BasicVector<T>> vectors,
                     BasicVector<T>& x) {
  for (std::size_t first = 0; first < factors.size(); first += kernel::Bundle<T>::capacity) {
    kernel::BundleUpdate<T> op{first_bundle(vectors.subspan(first, factors.size() - first)), inout(x)};
    for (int k = 0; k < op.bundle.count; ++k) op.factors[k] = static_cast<T>(scale * factors[first + k]);
    for_each(x.runtime(), x.size(), op);
  }
}

Size orthonormal_results(Size basis_size) { return basis_size + kernel::Bundle<double>::capacity; }

void orthonormalize(std::span<const Vector> basis, Vector& x, Array<double>& results, Size offset) {
  constexpr Size capacity = kernel::Bundle<double>::capacity;
  const Runtime& runtime = x.runtime();
  for (Size first = 0; first < std::ssize(basis); first += capacity) {
    reduce(runtime, x.size(), kernel::BundleDots<double>{first_bundle(basis.subspan(first)), in(x)}, results,
           offset + 1 + first);
  }
  for (Size first = 0; first < std::ssize(basis); first += capacity) {
    for_each(
        runtime, x.size(),
        kernel::BundleUpdate<double>{first_bundle(basis.subspan(first)), inout(x), in(results) + offset + 1 + first});
  }
  reduce(runtime, x.size(), kernel::Dot<double>{in(x), in(x)}, results, offset);
  for_each(runtime, x.size(), kernel::Normalize{in(results) + offset, inout(x)});
}

template std::vector<double> dots(std::span<const Vector>, const Vector&);
template std::vector<double> dots(std::span<const FloatVector>, const FloatVector&);
template void add_combination(double, const std::vector<double>&, std::span<const Vector>, Vector&);
template void add_combination(double, const std::vector<double>&, std::span<const FloatVector>, FloatVector&);

}  // namespace kiln::internal
