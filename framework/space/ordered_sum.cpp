#include "kiln/space/ordered_sum.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace kiln::internal {

struct OrderedSum::Plan {
  std::shared_ptr<Nodes> subject;  ///< Keeps alive what the plan's key in the cache names.
  TermLists lists;
  Array<Index> sent;  ///< The places of the results that go to other ranks.
  Exchange<std::byte>::Peers send_to, receive_from;
};

namespace {

struct Term {
  GlobalIndex order;  ///< The same on any partition.
  Index node, place;
};

template <class Visit>
void visit_results(const Domain& domain, const Space& space, int interleave, const Visit& visit) {
  const Nodes& nodes = *space.shared_nodes();
  const auto orders = domain.node_orders(nodes.basis.size());
  const Size count = nodes.per_element();
  for (Index item = 0; item < domain.padded_items(); ++item) {
    if (domain.is_padding(item)) continue;
    const auto [element, entity] = domain.part(item);
    const GlobalIndex id = nodes.mesh ? nodes.mesh->element_ids()[element] : element;
    const Size start = item_start(item, count * space.components(), interleave);
    const Index* element_nodes = nodes.of_element(element);
    for (Size n = 0; n < count; ++n) {
      visit(Term{(id * std::ssize(orders) + entity) * count + n, element_nodes[orders[entity][n]],
                 static_cast<Index>(start + n * interleave)});
    }
  }
}

/// Tells the owners of ghosts which terms will come, and returns those that will come here.
std::vector<Term> announce(const Space& space, std::vector<Term> for_ghosts, OrderedSum::Plan& plan) {
  const Communicator& ranks = space.runtime().communicator();
  const HaloPlan& halo = space.numbering().halo;
  std::ranges::stable_sort(for_ghosts, {}, &Term::node);
  std::vector<std::vector<Term>> outgoing(ranks.size());
  std::vector<Index> sent;
  auto next = for_ghosts.begin();
  Index first = space.nodes();
  for (const auto& [rank, count] : halo.owners) {
    for (; next != for_ghosts.end() && next->node < first + count; ++next) {
      outgoing[rank].push_back({next->order, next->node - first});
      sent.push_back(next->place);
    }
    if (!outgoing[rank].empty()) plan.send_to.push_back({rank, static_cast<Index>(outgoing[rank].size())});
    first += count;
  }
  plan.sent = {space.runtime().device(), sent, "ordered sum"};

  const auto incoming = ranks.all_to_all(outgoing);
  std::vector<Term> received;
  first = 0;
  for (const auto& [rank, count] : halo.readers) {
    for (const Term& term : incoming[rank]) {
      received.push_back({term.order, halo.shared[first + term.node], ~static_cast<Index>(received.size())});
    }
    if (!incoming[rank].empty()) plan.receive_from.push_back({rank, static_cast<Index>(incoming[rank].size())});
    first += count;
  }
  return received;
}

OrderedSum::Plan make_plan(const Domain& domain, const Space& space, int interleave) {
  const Size results = domain.padded_items() * space.shared_nodes()->per_element() * space.components();
  if (space.runtime().communicator().max(results) > std::numeric_limits<Index>::max()) {
    throw InputError("Reproducible mode takes 2^31 - 1 element values on a rank at most. Use more ranks.");
  }
  const Index owned = space.shared_nodes()->node_limit;
  OrderedSum::Plan plan{space.shared_nodes()};
  std::vector<Index> ends(owned + 1);
  std::vector<Term> for_ghosts;
  visit_results(domain, space, interleave, [&](const Term& term) {
    if (term.node < owned) {
      ++ends[term.node];
    } else {
      for_ghosts.push_back(term);
    }
  });
  const std::vector<Term> received = announce(space, std::move(for_ghosts), plan);
  for (const Term& term : received) ++ends[term.node];

  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0);
  std::vector<Term> terms(ends.back());
  const auto file = [&](const Term& term) {
    if (term.node < owned) terms[ends[term.node]++] = term;
  };
  visit_results(domain, space, interleave, file);
  std::ranges::for_each(received, file);

  std::vector<Index> nodes, starts{0}, places(terms.size());
  for (Index node = 0; node < owned; ++node) {
    if (ends[node] == starts.back()) continue;
    std::ranges::sort(terms.begin() + starts.back(), terms.begin() + ends[node], {}, &Term::order);
    nodes.push_back(node);
    starts.push_back(ends[node]);
  }
  if (std::ssize(nodes) == owned) nodes.clear();
  std::ranges::transform(terms, places.begin(), &Term::place);
  const Device& device = space.runtime().device();
  plan.lists = {{device, nodes, "ordered sum"}, {device, starts, "ordered sum"}, {device, places, "ordered sum"}};
  return plan;
}

}  // namespace

OrderedSum::OrderedSum(Domain& domain, const Space& space, Precision precision, int interleave)
    : space_(space),
      precision_(precision),
      component_stride_(space.shared_nodes()->per_element() * interleave),
      plan_(domain.cached<Plan>(fmt::format("sum {} {} {}", static_cast<const void*>(space.shared_nodes().get()),
                                            space.components(), interleave),
                                [&] { return make_plan(domain, space, interleave); })),
      exchange_(space.runtime(), plan_->send_to, plan_->receive_from,
                static_cast<int>(space.components() * bytes_of(precision))) {
  const Size bytes =
      domain.padded_items() * space.shared_nodes()->per_element() * space.components() * bytes_of(precision);
  const Device& device = space.runtime().device();
  space.runtime().communicator().agree([&] { results_ = device.allocate(bytes, "element results"); });
  // A kernel whose QFunction returns Zero stores nothing.
  device.zero(results(), bytes);
}

void OrderedSum::start() {
  const NodeMoves moves(space_, precision_);
  moves.copy(plan_->sent.size(), {results(), plan_->sent.read(Side::device).data(), 1, component_stride_},
             moves.message(exchange_.outgoing()));
  exchange_.start();
}

void OrderedSum::finish(void* y) {
  const NodeMoves moves(space_, precision_);
  exchange_.finish();
  moves.add_lists(plan_->lists, {results(), nullptr, 1, component_stride_}, moves.message(exchange_.incoming()), y);
}

}  // namespace kiln::internal
