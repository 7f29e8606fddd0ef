// A QFunction's fields: described for the host, read from the context's memory, or baked.
#pragma once

#include "kiln/kernel/attached.hpp"
#include "kiln/kernel/description.hpp"
#include "kiln/kernel/shapes.hpp"

namespace kiln::kernel {

/// Calls visit on each number of a field.
template <class T, class Visit>
KILN_INLINE constexpr void visit_field(T& field, Visit& visit) {
  if constexpr (requires { field[0]; }) {
    for (unsigned i = 0; i < sizeof field / sizeof field[0]; ++i) visit_field(field[i], visit);
  } else {
    static_assert(is_one_of<T, double, float, int, bool>,
                  "KILN_FIELDS takes members of type double, float, int or bool, and arrays of them");
    visit(field);
  }
}

template <class Function, class Visit>
KILN_INLINE constexpr void visit_fields(Function& function, const Visit& visit) {
  auto each = [&](auto&... fields) { (visit(fields), ...); };
  if constexpr (requires { Function::kiln_field_names; }) function.kiln_visit_fields(each);
}

template <class Function>
KILN_INLINE void copy_fields(Function& function, const void* memory) {
  unsigned long offset = 0;
  auto load_number = [&]<class T>(T& number) {
    offset = (offset + sizeof(T) - 1) / sizeof(T) * sizeof(T);
    number = *reinterpret_cast<const T*>(static_cast<const char*>(memory) + offset);
    offset += sizeof(T);
  };
  visit_fields(function, [&](auto& field) { visit_field(field, load_number); });
}

template <class Function>
KILN_INLINE void load_fields(Function& function, const void* memory) {
  static_assert(!requires { function.kiln_attached; }, "Expressions with tables or inputs need Formulas::filled");
  copy_fields(function, memory);
}

/// The same for a function with tables, which start so many bytes into the memory, or with inputs.
template <class Function>
KILN_INLINE void load_attached(Function& function, const void* context, long tables) {
  const void* memory = memory_of(context);
  copy_fields(function, memory);
  function.kiln_attached = {reinterpret_cast<const double*>(static_cast<const char*>(memory) + tables), context};
}

template <class T, int Count>
KILN_INLINE void bake(T& field, const double (&values)[Count]) {
  int next = 0;
  auto assign = [&]<class Number>(Number& number) { number = static_cast<Number>(values[next++]); };
  visit_field(field, assign);
}

template <class Function>
constexpr Promises promises_of() {
  Promises promises;
  if constexpr (requires { Function::is_linear; }) promises.is_linear = Function::is_linear;
  if constexpr (requires { Function::uses_gradients; }) promises.uses_gradients = Function::uses_gradients;
  if constexpr (requires { Function::is_componentwise; }) promises.is_componentwise = Function::is_componentwise;
  if constexpr (requires { Function::varies_in_time; }) promises.varies_in_time = Function::varies_in_time;
  if constexpr (requires { Function::uses_rate; }) {
    promises.uses_rate = Function::uses_rate;
    promises.states_rate = true;
  }
  if constexpr (requires { Function::kiln_state_size; }) {
    static_assert(Function::kiln_state_size >= 1 && Function::kiln_state_size <= 16,
                  "KILN_STATE takes 1 to 16 numbers");
    promises.state_size = Function::kiln_state_size;
  }
  return promises;
}

template <int Depth, class T>
constexpr void note_extents(const T& field, int* extents) {
  if constexpr (Depth < max_extents && requires { field[0]; }) {
    extents[Depth] = sizeof field / sizeof field[0];
    note_extents<Depth + 1>(field[0], extents);
  }
}

template <class Function>
struct Described {
  static_assert(sizeof(Function) <= max_context_bytes, "A QFunction's fields may take 32 KiB: use PointData for more");
  Description description;
  double defaults[sizeof(Function)] = {};

  constexpr Described() {
    description.promises = promises_of<Function>();
    if constexpr (requires { Function::kiln_field_names; }) {
      for (int i = 0; Function::kiln_field_names[i] != 0; ++i) description.names[i] = Function::kiln_field_names[i];
    }
    Function function{};
    int next = 0;
    auto note_number = [&]<class T>(T& number) {
      description.types[description.fields] = is_same<T, double>  ? FieldType::real
                                              : is_same<T, float> ? FieldType::single
                                              : is_same<T, int>   ? FieldType::integer
                                                                  : FieldType::boolean;
      defaults[next++] = number;
    };
    visit_fields(function, [&]<class T>(T& field) {
      const int before = next;
      visit_field(field, note_number);
      note_extents<0>(field, description.extents[description.fields]);
      description.lengths[description.fields++] = Plain<T> ? 0 : next - before;
    });
  }
};

}  // namespace kiln::kernel
