#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "kiln/operator/field.hpp"
#include "kiln/space/halo.hpp"

namespace kiln::internal {

/// A vector that element kernels read, or one that they add to. Kernels that share a port share its halo exchange.
struct Port {
  Space space;
  Precision precision = Precision::full;
  /// Null for an active vector, whose `values` the caller sets before each sweep.
  std::shared_ptr<Vector> vector;
  void* values = nullptr;
  /// Made by the first kernel that needs it.
  std::optional<Halo> halo;

  template <class T>
  void read(const BasicVector<T>& x) {
    require_size(x.size(), "input");
    values = const_cast<T*>(x.read(Side::device).data());
  }
  template <class T>
  void add_to(BasicVector<T>& y) {
    require_size(y.size(), "output");
    values = y.modify(Side::device).data();
  }

 private:
  void require_size(Size given, const char* role) const {
    if (given != space.size()) {
      throw InputError("The {} has {} entries on rank {}, but its space (degree {}, {} components) has {}.", role,
                       given, space.runtime().communicator().rank(), space.degree(), space.components(), space.size());
    }
  }
};

/// The ports of the kernels of one sweep.
class Ports {
 public:
  /// Passive vectors are always in full precision.
  explicit Ports(Precision active) : precision_(active) {}
  Ports() = default;

  std::shared_ptr<Port> source(const Field& field) { return find(sources_, field); }
  std::shared_ptr<Port> target(const Field& field) { return find(targets_, field); }

  /// Points the active ports at x and y.
  template <class T>
  void connect(const BasicVector<T>& x, BasicVector<T>& y) const {
    if (x.shares_with(y))
      throw InputError("An operator cannot be applied in place: x and y must be different vectors.");
    for (const auto& port : sources_) {
      if (!port->vector) port->read(x);
    }
    for (const auto& port : targets_) {
      if (!port->vector) port->add_to(y);
    }
  }

  /// The same for a user's vectors. Until one call has succeeded, a mistake on one rank is an error on all. Later calls
  /// are spared that message. Collective.
  template <class T>
  void connect_agreed(const BasicVector<T>& x, BasicVector<T>& y) {
    if (has_agreed_) return connect(x, y);
    x.runtime().communicator().agree([&] { connect(x, y); });
    has_agreed_ = true;
  }

  void zero_passive_targets() const {
    for (const auto& port : targets_) {
      if (port->vector) port->vector->zero();
    }
  }

 private:
  std::shared_ptr<Port> find(std::vector<std::shared_ptr<Port>>& ports, const Field& field) const {
    for (const auto& port : ports) {
      const bool same_vector =
          port->vector && field.vector ? port->vector->shares_with(*field.vector) : port->vector == field.vector;
      if (same_vector && port->space == *field.space) return port;
    }
    return ports.emplace_back(new Port{*field.space, field.vector ? Precision::full : precision_, field.vector});
  }

  Precision precision_ = Precision::full;
  bool has_agreed_ = false;
  std::vector<std::shared_ptr<Port>> sources_, targets_;
};

}  // namespace kiln::internal
