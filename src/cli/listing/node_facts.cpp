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
    {"unknown", "down", "idle", "allocated", "mixed", "drained", "draining", "completing"});
constexpr auto kShortNames =
    std::to_array<std::string_view>({"unk", "down", "idle", "alloc", "mix", "drain", "drng", "comp"});
// By NodeRole.
constexpr auto kRoleNames = std::to_array<std::string_view>({"compute", "login", "interactive", "transfer"});

std::string_view suffix(const NodeView& view) {
  if (view.maintenance) return "$";
  if (view.status().reboot) return view.is_rebooting() ? "^" : "@";
  switch (view.status().power) {
    case Power::coming_on: return "#";
    case Power::going_off: return "%";
    case Power::off: return "~";
    case Power::on: break;
  }
  if (view.status().off_wanted) return "!";
  return view.is_silent() ? "*" : "";
}

struct StateNames {
  std::string_view condition;
  std::string_view reserved;
  std::string_view reboot;
};

std::string marked_state(const NodeView& view, const StateNames& names) {
  const bool is_idle = view.condition() == NodeCondition::idle;
  if (view.status().mark(NodeMark::Kind::hardware) != nullptr && suffix(view).empty()) return "inval";
  if (is_idle && view.maintenance) return view.is_silent() ? "maint*" : "maint";
  if (view.status().reboot && !view.is_busy() && !view.maintenance)
    return std::string(names.reboot) + (view.is_rebooting() ? "^" : "");
  if (is_idle && view.reserved && suffix(view).empty()) return std::string(names.reserved);
  return std::string(names.condition).append(suffix(view));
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

bool NodeView::is_drain() const {
  const auto drains = [](const NodeMark& mark) { return mark.availability == Availability::drained; };
  return status().availability == Availability::drained ||
         std::any_of(status().marks.begin(), status().marks.end(), drains);
}

bool NodeView::is_silent() const {
  const bool is_off = status().power == Power::off || status().power == Power::going_off;
  return status().silent_since && (!is_off || is_down());
}

NodeCondition NodeView::occupancy() const {
  const bool is_stranger = status().boot_id.empty() && status().silent_since && status().power == Power::on;
  if (state->allocated_cpus == 0) return is_stranger ? NodeCondition::unknown : NodeCondition::idle;
  return state->allocated_cpus < node->cpus() ? NodeCondition::mixed : NodeCondition::allocated;
}

NodeCondition NodeView::condition() const {
  if (is_down() && !is_drain()) return NodeCondition::down;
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
  return marked_state(view, {kLongNames.at(number(view.condition())), "reserved", "reboot"});
}

std::string short_state(const NodeView& view) {
  return marked_state(view, {kShortNames.at(number(view.condition())), "resv", "boot"});
}

std::string complete_state(const NodeView& view) {
  const NodeStatus& status = view.status();
  std::string text(kLongNames.at(number(view.is_down() ? NodeCondition::down : view.occupancy())));
  const auto flags = std::to_array<std::pair<bool, std::string_view>>({
      {view.state->completing, "completing"},
      {view.is_drain(), "drain"},
      {status.mark(NodeMark::Kind::hardware) != nullptr, "invalid_reg"},
      {view.maintenance, "maintenance"},
      {status.off_wanted, "power_down"},
      {status.power == Power::off, "powered_down"},
      {view.awaits_reboot(), "reboot_requested"},
      {view.is_rebooting(), "reboot_issued"},
      {view.reserved, "reserved"},
      {view.is_silent(), "not_responding"},
      {status.power == Power::coming_on, "powering_up"},
      {status.power == Power::going_off, "powering_down"},
  });
  for (const auto& [is_set, name] : flags) {
    if (is_set) text.append("+").append(name);
  }
  return text;
}

std::optional<NodeMark> shown_reason(const NodeView& view) {
  const NodeStatus& status = view.status();
  if (!view.is_up())
    return NodeMark{.reason = status.reason, .user = status.reason_user, .time = status.reason_time};
  if (!status.reboot) return std::nullopt;
  return NodeMark{.reason = status.reboot->reason, .user = status.reboot->user, .time = status.reboot->asked};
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
