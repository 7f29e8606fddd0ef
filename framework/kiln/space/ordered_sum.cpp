#include "kiln/space/ordered_sum.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "kiln/space/node_turns.hpp"

namespace kiln::internal {

struct OrderedSum::Plan {
  TermLists lists;
  Array<Index> sent;  ///< The places of the results that go to other ranks.
  Exchange<std::byte>::Peers send_to, receive_from;
  NodeTurns turns;
};

namespace {

struct PlanKey {
  using Value = OrderedSum::Plan;
  Space space;
  int interleave;
  bool operator==(const PlanKey&) const = default;
};

/// What one item adds to one node.
struct Summand {
  GlobalIndex order;  ///< The same on any partition.
  Index node, place;
};

/// Pairs of a number that is the same on any partition and an item, in ascending order.
using RankedItems = std::vector<std::pair<GlobalIndex, Index>>;

RankedItems ranked_items(const Domain& domain) {
  RankedItems items;
  for (Index item = 0; item < domain.padded_items(); ++item) {
    if (domain.is_padding(item)) continue;
    const auto [element, entity] = domain.part(item);
    const GlobalIndex id = domain.mesh() != nullptr ? domain.mesh()->element_ids()[element] : element;
    items.emplace_back(id * domain.cell().entity_count() + entity, item);
  }
  std::ranges::sort(items);
  return items;
}

/// In the order of the terms.
template <class Visit>
void visit_results(const Domain& domain, const RankedItems& items, const Space& space, int interleave,
                   const Visit& visit) {
  const Nodes& nodes = *space.shared_nodes();
  const auto orders = domain.node_orders(domain.element(space));
  const Size count = domain.element(space).size();
  for (const auto& [number, item] : items) {
    const auto [element, entity] = domain.part(item);
    const Size start = item_start(item, count * space.components(), interleave);
    const Index* element_nodes = nodes.of_element(element);
    for (Size n = 0; n < count; ++n) {
      visit(Summand{number * count + n, element_nodes[orders[entity][n]], static_cast<Index>(start + n * interleave)});
    }
  }
}

/// Tells the owners of ghosts which terms will come, and returns those that will come here, in their order.
std::vector<Summand> announce(const Space& space, std::vector<Summand> for_ghosts, OrderedSum::Plan& plan) {
  const Communicator& ranks = space.runtime().communicator();
  const HaloPlan& halo = space.numbering().halo;
  std::ranges::stable_sort(for_ghosts, {}, &Summand::node);
  std::vector<std::vector<Summand>> outgoing(ranks.size());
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
  std::vector<Summand> received;
  first = 0;
  for (const auto& [rank, count] : halo.readers) {
    for (const Summand& term : incoming[rank]) {
      received.push_back({term.order, halo.shared[first + term.node], ~static_cast<Index>(received.size())});
    }
    if (!incoming[rank].empty()) plan.receive_from.push_back({rank, static_cast<Index>(incoming[rank].size())});
    first += count;
  }
  std::ranges::sort(received, {}, &Summand::order);
  return received;
}

/// Returns the nodes whose lists are left, or nothing if all are.
std::vector<Index> drop_empty_lists(std::vector<Index>& starts) {
  std::vector<Index> nodes;
  if (std::ranges::adjacent_find(starts) == starts.end()) return nodes;
  for (Index node = 0; node + 1 < std::ssize(starts); ++node) {
    if (starts[node] < starts[node + 1]) nodes.push_back(node);
  }
  starts.erase(std::unique(starts.begin(), starts.end()), starts.end());
  return nodes;
}

OrderedSum::Plan make_plan(const Domain& domain, const Space& space, int interleave) {
  const Size results = domain.padded_items() * domain.element(space).size() * space.components();
  if (space.runtime().communicator().max(results) > std::numeric_limits<Index>::max()) {
    throw InputError("Reproducible mode takes 2^31 - 1 element values on a rank at most. Use more ranks.");
  }
  const Index owned = space.shared_nodes()->node_limit;
  OrderedSum::Plan plan;
  const RankedItems items = ranked_items(domain);
  // starts[node + 1] is first the node's count, then its next free entry, and so at last the next node's start.
  std::vector<Index> starts(owned + 1);
  std::vector<Summand> for_ghosts;
  std::vector<TurnedNode> turned;
  visit_results(domain, items, space, interleave, [&](const Summand& term) {
    if (const int turn = space.turns() ? space.numbering().turn_of(term.node) : 0) turned.push_back({term.place, turn});
    if (term.node < owned) {
      ++starts[term.node + 1];
    } else {
      for_ghosts.push_back(term);
    }
  });
  if (space.turns()) plan.turns = NodeTurns(space, turned);
  const std::vector<Summand> received = announce(space, std::move(for_ghosts), plan);
  for (const Summand& term : received) ++starts[term.node + 1];

  std::vector<Index> places(std::reduce(starts.begin(), starts.end()));
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0);
  const auto file = [&](const Summand& term) { places[starts[term.node + 1]++] = term.place; };
  auto next = received.begin();
  visit_results(domain, items, space, interleave, [&](const Summand& term) {
    while (next != received.end() && next->order < term.order) file(*next++);
    if (term.node < owned) file(term);
  });
  std::for_each(next, received.end(), file);

  const std::vector<Index> nodes = drop_empty_lists(starts);
  const Device& device = space.runtime().device();
  plan.lists = {{device, nodes, "ordered sum"}, {device, starts, "ordered sum"}, {device, places, "ordered sum"}};
  return plan;
}

}  // namespace

OrderedSum::OrderedSum(Domain& domain, const Space& space, Precision precision, int interleave)
    : space_(space),
      precision_(precision),
      component_stride_(static_cast<Index>(domain.element(space).size() * interleave)),
      plan_(domain.cache().get(PlanKey{space, interleave}, [&] { return make_plan(domain, space, interleave); })),
      exchange_(space.runtime(), plan_->send_to, plan_->receive_from,
                static_cast<int>(space.components() * bytes_of(precision))) {
  const Size bytes = domain.padded_items() * domain.element(space).size() * space.components() * bytes_of(precision);
  const Device& device = space.runtime().device();
  space.runtime().communicator().agree([&] { results_ = device.allocate(bytes, "element results"); });
  // A kernel whose QFunction returns Zero stores nothing.
  device.zero(results(), bytes);
}

void OrderedSum::start() {
  plan_->turns.apply_transpose(precision_, results(), component_stride_);
  const NodeMoves moves(space_, precision_);
  moves.copy({plan_->sent.size(),
              {results(), plan_->sent.read(Side::device).data(), 1, component_stride_},
              moves.message(exchange_.outgoing())});
  exchange_.start();
}

void OrderedSum::finish(void* y) {
  const NodeMoves moves(space_, precision_);
  exchange_.finish();
  moves.add_lists(plan_->lists, y, exchange_.incoming(), results(), component_stride_);
}

}  // namespace kiln::internal
