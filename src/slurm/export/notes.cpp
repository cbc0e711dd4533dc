#include "slurm/export/notes.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/text/hostlist.h"
#include "base/text/strings.h"
#include "site/text/document.h"

namespace allot::slurm::exporting {
namespace {

using site::Value;

constexpr auto kTopicNames = std::to_array<std::string_view>({"group_members",
                                                              "open_access",
                                                              "expiry",
                                                              "blocked_user",
                                                              "exception",
                                                              "administrators",
                                                              "user_name",
                                                              "licence_accounts",
                                                              "per_user_resources",
                                                              "overlapping_totals",
                                                              "gpu_models",
                                                              "default_time",
                                                              "partition_qos",
                                                              "partition_accounts",
                                                              "memory_per_node",
                                                              "preemption",
                                                              "preemption_signal",
                                                              "weekly_hours",
                                                              "reservation_dates",
                                                              "reservation_users",
                                                              "time_zone",
                                                              "node_role",
                                                              "node_trust",
                                                              "gpu_devices",
                                                              "switches",
                                                              "site_command",
                                                              "fence",
                                                              "failing_nodes",
                                                              "boot_time",
                                                              "host_rule",
                                                              "scheduling_policy",
                                                              "mpi",
                                                              "variables",
                                                              "mail",
                                                              "known_problems",
                                                              "description",
                                                              "value_range",
                                                              "submission"});
static_assert(kTopicNames.size() == static_cast<std::size_t>(Topic::submission) + 1);

// Finds the entries of tables by key, and the items of [[nodes]] by the name of any of their nodes.
class Index {
 public:
  const Value* find(const Value& parent, const std::string& key) {
    const auto [children, is_new] = children_.try_emplace(&parent);
    if (is_new) {
      for (const Value& item : parent.items) {
        for (const std::string& name : names_of(parent, item))
          children->second.emplace(to_lower(name), &item);
      }
    }
    const auto found = children->second.find(to_lower(key));
    return found == children->second.end() ? nullptr : found->second;
  }

 private:
  std::vector<std::string> names_of(const Value& parent, const Value& item) {
    if (parent.kind == Value::Kind::table) return {item.key};
    const Value* names = find(item, "names");
    if (names == nullptr) return {};
    std::string list = names->text;
    for (const Value& part : names->items) list += (list.empty() ? "" : ",") + part.text;
    return expand_hostlist(list).value_or(std::vector<std::string>{});
  }

  std::map<const Value*, std::map<std::string, const Value*>> children_;
};

}  // namespace

std::string_view name_of(Topic topic) { return kTopicNames.at(static_cast<std::size_t>(topic)); }

void place_notes(Notes& notes, std::string_view text) {
  site::Findings ignored;
  const Value root = site::parse_document(text, ignored).value_or(Value{});
  Index index;
  for (Note& note : notes) {
    if (note.line != 0) continue;
    const Value* value = &root;
    for (const std::string& key : note.key) {
      value = index.find(*value, key);
      if (value == nullptr) break;
      note.line = value->place.line;
    }
  }
  std::ranges::stable_sort(notes, {},
                           [](const Note& note) { return note.line == 0 ? UINT32_MAX : note.line; });
}

std::string some_of(std::vector<std::string> names) {
  constexpr std::size_t kMost = 6;
  if (names.size() <= 1) return join(names, "");
  std::string last = names.back();
  if (names.size() > kMost) last = std::to_string(names.size() - kMost + 1) + " more";
  names.resize(std::min(names.size(), kMost) - 1);
  return join(names, ", ") + " and " + last;
}

}  // namespace allot::slurm::exporting
