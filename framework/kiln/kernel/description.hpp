// How the host learns a QFunction's fields: the compiler writes this record into a binary, where the host finds it.
#pragma once

namespace kiln::kernel {

enum class FieldType : int { boolean, integer, single, real };

constexpr int size_of(FieldType type) { return type == FieldType::boolean ? 1 : type == FieldType::real ? 8 : 4; }

/// What a QFunction may promise, as `static constexpr bool` members of these names.
struct Promises {
  /// The result is affine in the unknown, so the Jacobian does not depend on it.
  bool is_linear = false;
  /// False: a weak form neither reads at.grad_u nor returns a factor of grad v.
  bool uses_gradients = true;
  /// A weak form is written for one scalar, and acts on each component alone.
  bool is_componentwise = false;
  /// False: the Jacobian does not depend on at.t.
  bool varies_in_time = true;
  /// Whether a weak form has its own term in at.u_t. It counts only if the struct states it.
  bool uses_rate = false, states_rate = false;
  /// From KILN_STATE.
  int state_size = 0;
};

inline constexpr int max_fields = 64, max_extents = 4, max_names_length = 2048, max_context_bytes = 32768;

/// The fields' default values follow it, as doubles.
struct alignas(8) Description {
  char marker[16] = "\x7f<Kiln fields>\x7f";
  Promises promises;
  int fields = 0;
  FieldType types[max_fields] = {};
  int lengths[max_fields] = {};
  int extents[max_fields][max_extents] = {};  ///< Of an array, outermost first, and then zeros.
  char names[max_names_length] = {};
};

}  // namespace kiln::kernel
