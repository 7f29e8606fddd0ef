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
  /// For one of several fields: its name, and the space of the vector that holds them all.
  std::string name = {};
  std::optional<Space> whole = {};
  void* values = nullptr;
  /// Made by the first kernel that needs it.
  std::optional<Halo> halo;
  /// Whether the space can keep ghosts in a vector, and whether the present one has room for them.
  bool takes_room = false, has_room = false;
  /// Of a result: whether the next launch must zero the vector itself.
  bool is_unset = false;

  const Space& vector_space() const { return whole ? *whole : space; }

  template <class T>
  void read(const BasicVector<T>& x) {
    require_size(x.size(), "input");
    values = const_cast<T*>(x.read(Side::device).data()) + start();
    has_room = takes_room && x.room() > 0;
  }
  template <class T>
  void add_to(BasicVector<T>& y) {
    require_size(y.size(), "output");
    values = y.modify(Side::device).data() + start();
    has_room = takes_room && y.room() > 0;
    is_unset = false;
  }

 private:
  Size start() const { return whole ? whole->start_of(name) : 0; }
  void require_size(Size given, const char* role) const {
    if (const Space& of = vector_space(); given != of.size()) {
      throw InputError("The {} has {} entries on rank {}, but its space (degree {}, {} components) has {}.", role,
                       given, of.runtime().communicator().rank(), of.degree(), of.components(), of.size());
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
      if (same_vector && port->space == *field.space && port->name == field.name) return port;
    }
    const Precision precision = field.vector ? Precision::full : precision_;
    return ports.emplace_back(new Port{*field.space, precision, field.vector, field.name, field.whole});
  }

  Precision precision_ = Precision::full;
  bool has_agreed_ = false;
  std::vector<std::shared_ptr<Port>> sources_, targets_;
};

}  // namespace kiln::internal
