// QFunctions that are made of others: see QFunction::derivative. The number that says what a derivative is by lies
// Offset bytes into the context's memory, so that one kernel serves all of a function's parameters.
#pragma once

#include "kiln/kernel/adaptors/differences.hpp"
#include "kiln/kernel/context.hpp"

namespace kiln::kernel {

KILN_INLINE long chosen_number(const void* context, long offset) {
  return static_cast<long>(*reinterpret_cast<const double*>(static_cast<const char*>(memory_of(context)) + offset));
}

template <class Function>
struct Squared : Function {
  KILN_INLINE explicit Squared(const void* context) : Function(context) {}

  KILN_INLINE auto operator()(const auto& at) const {
    const auto value = Function::operator()(at);
    return value * value;
  }
};

/// By one of the deck's parameters that the function's expressions use, which are dual numbers here.
template <class Function, long Offset>
struct ByParameter : Function {
  KILN_INLINE explicit ByParameter(const void* context) : Function(context) {
    if constexpr (requires { this->kiln_parameters; }) this->kiln_parameters.chosen = chosen_number(context, Offset);
  }

  KILN_INLINE auto operator()(const auto&... arguments) const {
    return map_terms(Function::operator()(arguments...), []<class T>(const T& number) {
      if constexpr (is_dual<T>) {
        return number.slope;
      } else {
        return T(0);
      }
    });
  }
};

#ifdef KILN_SCALAR
using DifferencedReal = Pack<KILN_SCALAR, KILN_LANES>;
#else
using DifferencedReal = Pack<double, 1>;
#endif

/// By one number of the function's fields, which are counted in order.
template <class Function, long Offset>
struct ByField : Function {
  long kiln_place;

  KILN_INLINE explicit ByField(const void* context) : Function(context), kiln_place(chosen_number(context, Offset)) {}

  KILN_INLINE auto operator()(const auto&... arguments) const {
    Function changed = *this;
    const auto with_number = [&](const auto& use) {
      long place = 0;
      auto visit = [&]<class T>(T& number) {
        if constexpr (is_same<T, double>) {
          if (place == kiln_place) use(number);
        }
        ++place;
      };
      visit_fields(changed, [&](auto& field) { visit_field(field, visit); });
    };
    double middle = 0;
    with_number([&](double number) { middle = number; });
    const auto call = [&](double value) {
      with_number([&](double& number) { number = value; });
      return changed(arguments...);
    };
    return central_slope<DifferencedReal>(call, middle);
  }
};

}  // namespace kiln::kernel
