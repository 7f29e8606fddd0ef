#pragma once

#include <stdexcept>
#include <string>

#include "kiln/deck/deck.hpp"
#include "kiln/deck/evaluator.hpp"
#include "kiln/deck/formulas.hpp"

namespace kiln::testing {

/// Whether the work got by without an InputError.
bool accepts(const auto& work) {
  try {
    work();
    return true;
  } catch (const InputError&) {
    return false;
  }
}

inline void exercise_expression(const std::string& text) {
  const Expression expression = Scope::of_points(1).with_field("T", 1).parse(text);
  std::array<double, 4> point{1, 2, 3, 4};
  Evaluator(std::vector(4, expression), {"x", "t", "T", "T_x"})(point, point);
  expression.is_linear();
  Formulas().factor("f", expression);
}

inline void exercise_values(const DeckValue& value) {
  if (value.is_map() || value.is_list()) {
    for (const DeckValue& part : value.is_map() ? value.entries() : value.items()) exercise_values(part);
  } else {
    accepts([&] { value.integer(0, 100); });
    accepts([&] { exercise_expression(value.text()); });
  }
}

/// Reads any bytes as an expression, an assignment and a deck, and returns whether they are a deck. Anything that
/// escapes is a fault.
inline bool exercise(const std::string& bytes) {
  accepts([&] { exercise_expression(bytes); });
  accepts([&] { Deck::parse("a: {b: [1, 2]}", "d.yaml").with(bytes).resolved(); });
  return accepts([&] {
    const Deck deck = Deck::parse(bytes, "d.yaml");
    exercise_values(deck);
    deck.resolved();
    if (!differences(deck, deck).empty()) throw std::logic_error("A deck differs from itself.");
  });
}

}  // namespace kiln::testing
