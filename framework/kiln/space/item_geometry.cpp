#include "kiln/space/item_geometry.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <limits>

#include "kiln/mesh/mesh_data.hpp"

namespace kiln::internal {
namespace {

/// One type of key for all forms, so that the cache holds on to only one that is no longer used.
struct GeometryKey {
  using Value = std::shared_ptr<const void>;
  Precision precision;
  int interleave;
  bool is_by_faces = false;
  bool operator==(const GeometryKey&) const = default;
};

struct NodesApartKey {
  using Value = bool;
  bool operator==(const NodesApartKey&) const = default;
};

template <class T>
std::shared_ptr<const void> kept_on_device(Array<T> array) {
  return on_device(std::make_shared<const Array<T>>(std::move(array)));
}

template <class T, int dimension>
Array<T> monomials(const Domain& domain, int interleave) {
  constexpr int corners = 1 << dimension, entries = corners * dimension;
  const auto orders = domain.node_orders(Element(domain.cell(), 1));
  return item_array<T>(domain, entries, interleave, "geometry", [&](Index item, T* to) {
    const ElementPart part = domain.part(item);
    const double* from = domain.mesh()->nodes(part.element).data();
    std::array<std::array<double, dimension>, corners> map;
    for (int n = 0; n < corners; ++n)
      std::copy_n(from + Size{orders[part.entity][n]} * dimension, dimension, map[n].data());
    // Along each direction in turn, the values at the two ends become their mean and slope.
    for (int bit = 1; bit < corners; bit *= 2) {
      for (int pair = 0; pair < corners / 2; ++pair) {
        const int lower = pair / bit * 2 * bit + pair % bit;
        for (int c = 0; c < dimension; ++c) {
          const double a = map[lower][c], b = map[lower + bit][c];
          map[lower][c] = (a + b) / 2;
          map[lower + bit][c] = (b - a) / 2;
        }
      }
    }
    for (Size m = 0; m < entries; ++m) to[m * interleave] = static_cast<T>(map[m / dimension][m % dimension]);
  });
}

template <class T>
Array<T> corner_and_edges(const Domain& domain, int interleave) {
  const Size dimension = domain.dimension(), entries = (1 + dimension) * dimension;
  const auto orders = domain.node_orders(Element(domain.cell(), 1));
  return item_array<T>(domain, entries, interleave, "geometry", [&](Index item, T* to) {
    const ElementPart part = domain.part(item);
    const double* from = domain.mesh()->nodes(part.element).data();
    const int* order = orders[part.entity].data();
    for (Size corner = 0; corner <= dimension; ++corner) {
      for (Size c = 0; c < dimension; ++c) {
        const double origin = corner == 0 ? 0 : from[order[0] * dimension + c];
        to[(corner * dimension + c) * interleave] = static_cast<T>(from[order[corner] * dimension + c] - origin);
      }
    }
  });
}

Array<double> nodal_coordinates(const Domain& domain, int interleave) {
  const Element geometry(domain.cell(), domain.mesh()->geometry_degree());
  const Size dimension = domain.dimension(), count = geometry.size();
  const auto orders = domain.node_orders(geometry);
  return item_array<double>(domain, count * dimension, interleave, "geometry", [&](Index item, double* to) {
    const ElementPart part = domain.part(item);
    const double* from = domain.mesh()->nodes(part.element).data();
    const int* order = orders[part.entity].data();
    for (Size c = 0; c < dimension; ++c) {
      for (Size n = 0; n < count; ++n) to[(c * count + n) * interleave] = from[order[n] * dimension + c];
    }
  });
}

SharedFaces make_shared_faces(const Domain& domain) {
  constexpr int entries = SharedFaces::numbers;
  const auto face = [&](Size item, int side) {
    const double* corners = domain.mesh()->nodes(domain.part(static_cast<Index>(item)).element).data();
    std::array<double, entries> map{};
    for (int c = 0; c < 3; ++c) {
      const auto at = [&](int y, int z) { return corners[3 * (side + 2 * y + 4 * z) + c]; };
      const double along_y = at(1, 0) - at(0, 0);
      map[c] = at(0, 0) / 2;
      map[3 + c] = along_y / 4;
      map[6 + c] = (at(0, 1) - at(0, 0)) / 4;
      map[9 + c] = (at(1, 1) - at(0, 1) - along_y) / 8;
    }
    return map;
  };
  const Index items = domain.padded_items();
  std::vector<Index> first_faces, row_starts;
  Array<double> maps;
  domain.runtime().communicator().agree([&] {
    first_faces.resize(items);
    parallel_for("geometry", items, [&](Size item) {
      first_faces[item] = item > 0 && face(item, 0) == face(item - 1, 1) ? static_cast<Index>(item) - 1 : -1;
    });
    for (Index item = 0; item < items; ++item) {
      if (first_faces[item] >= 0) continue;
      first_faces[item] = items + static_cast<Index>(row_starts.size());
      row_starts.push_back(item);
    }
    const Size faces = items + std::ssize(row_starts);
    Array<double> on_host(Device(), divide_up(faces, Domain::batch) * Domain::batch * entries, "geometry");
    double* values = on_host.write().data();
    parallel_for("geometry", faces, [&](Size number) {
      const auto map = number < items ? face(number, 1) : face(row_starts[number - items], 0);
      for (Size m = 0; m < entries; ++m)
        values[item_start(number, entries, Domain::batch) + m * Domain::batch] = map[m];
    });
    maps = Array<double>(domain.runtime().device(), on_host.read(), "geometry");
  });
  return {std::move(maps), uploaded(domain, first_faces, "geometry")};
}

}  // namespace

std::shared_ptr<const void> item_geometry(Domain& domain, Precision precision, int interleave) {
  const bool is_nodal = domain.has_nodal_geometry();
  const auto values = domain.cache().get(GeometryKey{is_nodal ? Precision::full : precision, interleave}, [&] {
    if (is_nodal) return kept_on_device(nodal_coordinates(domain, interleave));
    return with_type(precision, [&]<class T>() {
      if (!domain.cell().is_product) return kept_on_device(corner_and_edges<T>(domain, interleave));
      constexpr std::array by_dimension{monomials<T, 1>, monomials<T, 2>, monomials<T, 3>};
      return kept_on_device(by_dimension.at(domain.dimension() - 1)(domain, interleave));
    });
  });
  return {values, values->get()};
}

bool has_nodes_apart_in_single(Domain& domain) {
  return *domain.cache().get(NodesApartKey{}, [&] {
    const Size dimension = domain.dimension(), count = domain.cell().node_count(domain.mesh()->geometry_degree());
    std::atomic<bool> is_too_close = false;
    parallel_for("geometry", domain.padded_items(), [&](Size item) {
      const double* nodes = domain.mesh()->nodes(domain.part(static_cast<Index>(item)).element).data();
      // The nodes are densest at a corner.
      for (Size n = 1; n < count; ++n) {
        double gap = 0, size = 0;
        for (Size c = 0; c < dimension; ++c) {
          gap = std::max(gap, std::abs(nodes[n * dimension + c] - nodes[c]));
          size = std::max(size, std::abs(nodes[c]));
        }
        if (gap < 100 * std::numeric_limits<float>::epsilon() * size) is_too_close = true;
      }
    });
    return !domain.runtime().communicator().any(is_too_close);
  });
}

std::shared_ptr<const SharedFaces> shared_faces(Domain& domain) {
  const auto faces = domain.cache().get(GeometryKey{Precision::full, Domain::batch, true}, [&] {
    return std::shared_ptr<const void>(std::make_shared<SharedFaces>(make_shared_faces(domain)));
  });
  return {faces, static_cast<const SharedFaces*>(faces->get())};
}

}  // namespace kiln::internal
