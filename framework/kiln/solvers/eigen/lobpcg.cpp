#include "kiln/solvers/eigen/lobpcg.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "kiln/solvers/eigen/rayleigh_ritz.hpp"

namespace kiln::internal {
namespace {

Size triangle(Size size) { return size * (size + 1) / 2; }

// The memory is taken at once, so that a forecast sees it, and a run that lacks it ends early.
void grow(std::vector<Vector>& block, int size, const Runtime& runtime, Size length) {
  while (std::ssize(block) < size) block.emplace_back(runtime, length, "eigensolver basis").zero();
}

}  // namespace

Lobpcg::Lobpcg(std::vector<Vector> guesses, int wanted)
    : count_(static_cast<int>(guesses.size())),
      wanted_(wanted),
      basis_(std::move(guesses)),
      products_(basis_.front().runtime(), count_ + 2 * triangle(Size{3} * count_)) {
  const Runtime runtime = basis_.front().runtime();
  const Size length = basis_.front().size();
  for (std::vector<Vector>* block : {&basis_, &a_basis_, &m_basis_}) grow(*block, 3 * count_, runtime, length);
  grow(spare_, 2 * count_, runtime, length);
}

bool Lobpcg::restart(const Problem& problem) {
  size_ = count_;
  find_images(problem, 0, size_);
  return improve({}).has_value();
}

std::optional<Lobpcg::Round> Lobpcg::iterate(const Problem& problem, double tolerance, int most_iterations) {
  // Images that are combined along with their vectors drift away from them.
  find_images(problem, 0, size_);
  const std::vector<double> scales = residual_scales(problem);
  // A pair that has converged stays in the basis, but costs no more directions.
  std::vector<int> active(count_);
  std::iota(active.begin(), active.end(), 0);
  Round round;
  while (round.iterations < most_iterations && !active.empty() && active.front() < wanted_) {
    add_directions(problem, active);
    const std::optional<std::vector<double>> squares = improve(active);
    if (!squares) return {};
    std::vector<int> unfinished;
    round.last_error = 0;
    for (std::size_t k = 0; k < active.size(); ++k) {
      const double error = std::abs((*squares)[k] / scales[std::min(active[k], wanted_ - 1)]);
      if (std::isnan(error)) return {};
      if (error > tolerance) unfinished.push_back(active[k]);
      if (active[k] < wanted_) round.last_error = std::max(round.last_error, error);
    }
    active = std::move(unfinished);
    if (round.iterations++ == 0) round.error = round.last_error;
  }
  return round;
}

void Lobpcg::find_images(const Problem& problem, int first, int last) {
  for (int k = first; k < last; ++k) {
    problem.a.apply(basis_[k], a_basis_[k]);
    problem.m.apply(basis_[k], m_basis_[k]);
  }
}

// [wanted pair]: the square of value M x in the preconditioner's norm. For an eigenvector and the inverse of A it is 1.
std::vector<double> Lobpcg::residual_scales(const Problem& problem) {
  for (int k = 0; k < wanted_; ++k) {
    axpby(values_[k], m_basis_[k], 0, spare_[0]);
    problem.preconditioner.apply(spare_[0], spare_[1]);
    products_.add(std::span(spare_).first(1), spare_[1]);
  }
  return products_.take();
}

// It also queues the square of each residual in the preconditioner's norm.
void Lobpcg::add_directions(const Problem& problem, const std::vector<int>& active) {
  const int first = size_;
  Vector& residual = spare_[0];
  for (const int k : active) {
    combine(1, a_basis_[k], -values_[k], m_basis_[k], residual);
    problem.preconditioner.apply(residual, basis_[size_]);
    products_.add(std::span(&residual, 1), basis_[size_++]);
  }
  find_images(problem, first, size_);
}

std::optional<std::vector<double>> Lobpcg::improve(const std::vector<int>& active) {
  for (const std::vector<Vector>* images : {&a_basis_, &m_basis_}) {
    for (int k = 0; k < size_; ++k) products_.add(std::span(basis_).first(k + 1), (*images)[k]);
  }
  std::vector<double> sums = products_.take();
  const Size entries = triangle(size_);
  const std::span<const double> both = std::span(sums).last(2 * entries);
  std::optional<RitzPairs> pairs = rayleigh_ritz(both.first(entries), both.last(entries), size_, count_, active);
  if (!pairs) return {};

  values_ = std::move(pairs->values);
  const std::span<Vector> next = std::span(spare_).first(pairs->factors.size() / size_);
  for (std::vector<Vector>* block : {&basis_, &a_basis_, &m_basis_}) {
    multiply(std::span(*block).first(size_), pairs->factors, next);
    std::swap_ranges(next.begin(), next.end(), block->begin());
  }
  size_ = static_cast<int>(next.size());
  sums.resize(sums.size() - both.size());
  return sums;
}

}  // namespace kiln::internal
