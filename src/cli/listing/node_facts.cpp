#include "cli/listing/node_facts.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/text/sizes.h"
#include "base/text/strings.h"
#include "cli/listing/reservation_facts.h"

namespace allot::cli {
namespace {

// By NodeCondition.
constexpr auto kLongNames = std::to_array<std::string_view>(
    {"down", "idle", "allocated", "mixed", "drained", "draining", "completing"});
constexpr auto kShortNames =
    std::to_array<std::string_view>({"down", "idle", "alloc", "mix", "drain", "drng", "comp"});
// By NodeRole.
constexpr auto kRoleNames = std::to_array<std::string_view>({"compute", "login", "interactive", "transfer"});

std::string marked_state(const NodeView& view, std::string_view condition, std::string_view reserved) {
  if (view.condition() != NodeCondition::idle) return std::string(condition) + (view.maintenance ? "$" : "");
  if (view.maintenance) return "maint";
  return std::string(view.reserved ? reserved : condition);
}

std::string gpus_text(std::string_view model, std::uint32_t count) {
  return fmt::format("gpu:{}{}{}", model, model.empty() ? "" : ":", count);
}

std::uint64_t amount_of(const Resource& resource, const Node& node) {
  switch (resource.kind) {
    case Resource::Kind::cpu: return node.cpus();
    case Resource::Kind::memory: return node.memory_mib;
    case Resource::Kind::node: return 1;
    case Resource::Kind::gpu:
      if (resource.name.empty()) return node.gpus.size();
      return static_cast<std::uint64_t>(std::count(node.gpus.begin(), node.gpus.end(), resource.name));
    case Resource::Kind::billing:
    case Resource::Kind::licence: break;
  }
  return 0;
}

}  // namespace

NodeCondition NodeView::occupancy() const {
  if (state->allocated_cpus == 0) return NodeCondition::idle;
  return state->allocated_cpus < node->cpus() ? NodeCondition::mixed : NodeCondition::allocated;
}

NodeCondition NodeView::condition() const {
  if (state->status.availability == Availability::down) return NodeCondition::down;
  if (!is_up()) return is_busy() ? NodeCondition::draining : NodeCondition::drained;
  return state->completing ? NodeCondition::completing : occupancy();
}

NodeIndex::NodeIndex(const wire::ClusterState& cluster, Instant now) {
  for (std::size_t i = 0; i < std::min(cluster.site.nodes.size(), cluster.nodes.size()); ++i) {
    views_.push_back({&cluster.site.nodes[i], &cluster.nodes[i]});
    places_.emplace(cluster.site.nodes[i].name, i);
  }
  for (const ReservationView& each : reservation_views(cluster, now)) {
    if (!each.active) continue;
    for (const std::string& name : each.reservation->nodes) {
      const auto place = places_.find(name);
      if (place == places_.end()) continue;
      views_[place->second].reserved = true;
      views_[place->second].maintenance |= each.reservation->maintenance;
    }
  }
}

std::vector<NodeView> NodeIndex::among(const std::vector<std::string>& names) const {
  std::vector<NodeView> views;
  for (const std::string& name : names) {
    if (const NodeView* view = find(name)) views.push_back(*view);
  }
  std::sort(views.begin(), views.end(), [](const NodeView& a, const NodeView& b) { return a.node < b.node; });
  const auto same = [](const NodeView& a, const NodeView& b) { return a.node == b.node; };
  views.erase(std::unique(views.begin(), views.end(), same), views.end());
  return views;
}

const NodeView* NodeIndex::find(std::string_view name) const {
  const auto place = places_.find(name);
  return place == places_.end() ? nullptr : &views_[place->second];
}

std::string long_state(const NodeView& view) {
  return marked_state(view, kLongNames.at(number(view.condition())), "reserved");
}

std::string short_state(const NodeView& view) {
  return marked_state(view, kShortNames.at(number(view.condition())), "resv");
}

std::string complete_state(const NodeView& view) {
  const Availability availability = view.state->status.availability;
  std::string text(
      kLongNames.at(number(availability == Availability::down ? NodeCondition::down : view.occupancy())));
  if (view.state->completing) text += "+completing";
  if (availability == Availability::drained) text += "+drain";
  if (view.maintenance) text += "+maintenance";
  if (view.reserved) text += "+reserved";
  return text;
}

std::string gres_text(const Node& node) {
  std::map<std::string_view, std::uint32_t> counts;
  for (const std::string& model : node.gpus) ++counts[model];
  std::vector<std::string> words;
  words.reserve(counts.size());
  for (const auto& [model, count] : counts) words.push_back(gpus_text(model, count));
  return join(words, ",");
}

std::string gres_used_text(const NodeView& view) {
  const std::vector<std::string>& models = view.node->gpus;
  if (models.empty()) return "";
  const bool alike = std::equal(models.begin() + 1, models.end(), models.begin());
  return gpus_text(alike ? models.front() : "", view.state->allocated_gpus);
}

std::string extra_text(const Node& node) {
  std::vector<std::string> words;
  if (node.installed_memory_mib)
    words.push_back("installed_memory=" + format_size(*node.installed_memory_mib));
  if (node.clock_mhz) words.push_back(fmt::format("clock={}MHz", *node.clock_mhz));
  if (node.role != NodeRole::compute)
    words.push_back(fmt::format("role={}", kRoleNames.at(number(node.role))));
  return join(words, ",");
}

Totals capacity(const std::vector<NodeView>& views, const std::vector<Weight>& weights) {
  constexpr double kMostBilling = 1e18;  // fits the integer, whatever the weights
  Totals all{.nodes = static_cast<std::uint32_t>(views.size())};
  for (const NodeView& view : views) {
    all.cpus += view.node->cpus();
    all.memory_mib += view.node->memory_mib;
    all.gpus += static_cast<std::uint32_t>(view.node->gpus.size());
  }
  double billing = 0;
  for (const Weight& weight : weights) {
    std::uint64_t amount = 0;
    for (const NodeView& view : views) amount += amount_of(weight.resource, *view.node);
    billing += weight.each * static_cast<double>(amount);
  }
  all.billing = weights.empty() ? all.cpus : static_cast<std::uint64_t>(std::min(billing, kMostBilling));
  return all;
}

std::string load_text(std::uint64_t hundredths) {
  return fmt::format("{}.{:02}", hundredths / 100, hundredths % 100);
}

}  // namespace allot::cli
