#include "kiln/deck/evaluator.hpp"

#include <algorithm>
#include <bit>
#include <tuple>

#include "kiln/deck/operations.hpp"
#include "kiln/deck/parser.hpp"
#include "kiln/deck/tables.hpp"

namespace kiln {

Evaluator::Evaluator(const std::vector<Expression>& expressions, const std::vector<std::string>& variables)
    : variables_(static_cast<int>(variables.size())) {
  using Identity = std::tuple<std::uint64_t, std::string, const internal::Operation*, std::array<int, 3>,
                              const internal::LookupTable*>;
  std::map<Identity, int> known;
  const auto place = [&](const Expression::Term& term) {
    const Identity identity{std::bit_cast<std::uint64_t>(term.number), term.variable.name, term.operation,
                            term.arguments, term.table.get()};
    const auto [entry, is_new] = known.emplace(identity, terms_.size());
    if (is_new) terms_.push_back(term);
    return entry->second;
  };

  for (const std::string& name : variables) place({.variable = {name}});
  for (const Expression& expression : expressions) {
    std::vector<int> places;
    for (Expression::Term term : expression.terms()) {
      if (term.variable.kind == Variable::Kind::parameter)
        throw InputError(internal::cannot_follow(term.variable.name));
      const int arity = term.operation == nullptr ? 0 : term.operation->arity;
      for (int k = 0; k < arity; ++k) term.arguments[k] = places[term.arguments[k]];
      places.push_back(place(term));
      if (!term.variable.name.empty() && places.back() >= variables_) {
        throw InputError("'{}' has no value here.", term.variable.name);
      }
    }
    results_.push_back(places.back());
  }
}

void Evaluator::operator()(std::span<const double> points, std::span<double> results) const {
  const Size width = std::ssize(results_), count = std::ssize(results) / width, block = std::min<Size>(count, 128);
  std::vector<double> values(terms_.size() * block);  // [term][point]
  const auto row = [&](Size term) { return values.data() + term * block; };
  for (Size t = 0; t < std::ssize(terms_); ++t) std::fill_n(row(t), block, terms_[t].number);

  for (Size start = 0; start < count; start += block) {
    const int length = static_cast<int>(std::min(block, count - start));
    for (int v = 0; v < variables_; ++v) {
      for (int i = 0; i < length; ++i) row(v)[i] = points[(start + i) * variables_ + v];
    }
    for (Size t = variables_; t < std::ssize(terms_); ++t) {
      const auto [a, b, c] = terms_[t].arguments;
      if (terms_[t].table) {
        std::transform(row(a), row(a) + length, row(t), std::cref(*terms_[t].table));
      } else if (terms_[t].operation != nullptr) {
        terms_[t].operation->apply(length, {row(a), row(b), row(c)}, row(t));
      }
    }
    for (int r = 0; r < width; ++r) {
      for (int i = 0; i < length; ++i) results[(start + i) * width + r] = row(results_[r])[i];
    }
  }
}

}  // namespace kiln
