#include "cli/scontrol/vocabulary.h"

#include <algorithm>
#include <array>

#include "base/text/strings.h"

namespace allot::cli::scontrol {
namespace {

using manual::Command;
using manual::Names;

struct Following {
  std::string_view words;
  Offer offer = Offer::nothing;
  std::string_view values;
};

constexpr auto kFollowing = std::to_array<Following>({
    {"hold uhold holdu release suspend resume jobs jobid steps JobId", Offer::jobs},
    {"requeue requeuehold batch_script", Offer::recent_jobs},
    {"reboot cancel_reboot nodes topology hostnames hostlist hostlistsorted NodeName Nodes ReqNodeList "
     "ExcNodeList",
     Offer::nodes},
    {"partitions partitionname Partition PartitionName", Offer::partitions},
    {"reservations reservationname ReservationName", Offer::reservations},
    {"licenses Licenses", Offer::licenses},
    {"Account Accounts AllowAccounts DenyAccounts", Offer::accounts},
    {"QOS QoS AllowQos DenyQos", Offer::qos},
    {"Features Prefer", Offer::features},
    {"Users", Offer::users},
    {"Groups AllowGroups", Offer::groups},
    {"StdOut StdErr", Offer::files},
    {"WorkDir", Offer::folders},
    {"Default", Offer::nothing, "YES NO"},
    {"OverSubscribe", Offer::nothing, "NO EXCLUSIVE"},
    {"PreemptMode", Offer::nothing, "OFF CANCEL REQUEUE"},
    {"State", Offer::nothing, "UP DOWN DRAIN INACTIVE"},
});

Following following(std::string_view word) {
  const auto* found = std::ranges::find_if(
      kFollowing, [&](const Following& row) { return std::ranges::count(split(row.words, ' '), word) > 0; });
  return found != kFollowing.end() ? *found : Following{};
}

Command keyword(std::string_view name) { return manual::keyword(name, following(name).offer); }

Command key(std::string_view name) {
  const Following value = following(name);
  return manual::key(name, value.offer, name == "Flags" ? reservation_flags() : split(value.values, ' '));
}

// "JobId=", which decides the keys that follow.
Command subject(std::string_view name, const Names& keys = {}) {
  Command word = key(name);
  word.is_setting = false;
  for (const std::string_view each : keys) word.children.push_back(key(each));
  return word;
}

std::vector<Command> words_after(std::string_view command) {
  const Command partition = subject("PartitionName", partition_keys());
  const Command reservation = subject("ReservationName", reservation_keys());
  if (command == "update") {
    Command node = subject("NodeName", {"Reason"});
    node.children.push_back(manual::key("State", Offer::nothing, node_state_names()));
    return {subject("JobId", job_keys()), node, partition, reservation};
  }
  if (command == "create") return {partition, reservation};
  if (command == "delete") return {subject("PartitionName"), subject("ReservationName")};
  if (command == "write") return {keyword("batch_script")};
  if (command == "reboot")
    return {manual::bare_setting("ASAP"), manual::key("nextstate", Offer::nothing, {"RESUME", "DOWN"}),
            key("reason")};
  std::vector<Command> entities;
  if (command == "show") std::ranges::transform(entity_names(), std::back_inserter(entities), keyword);
  return entities;
}

}  // namespace

void add_vocabulary(Command& scontrol, const Names& commands) {
  using manual::terms_of;
  for (const std::string_view name : commands) {
    scontrol.children.push_back(keyword(name));
    scontrol.children.back().children = words_after(name);
  }
  scontrol.tables = {{"commands", terms_of(commands)},
                     {"entities", terms_of(entity_names())},
                     {"job-keys", terms_of(job_keys())},
                     {manual::kNodeStates, terms_of(node_state_names())},
                     {"partition-keys", terms_of(partition_keys())},
                     {"reservation-keys", terms_of(reservation_keys())},
                     {"reservation-flags", terms_of(reservation_flags())}};
}

}  // namespace allot::cli::scontrol
