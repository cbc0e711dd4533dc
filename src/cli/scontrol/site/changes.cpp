#include "cli/scontrol/site/changes.h"

#include <fmt/core.h>

#include <set>

#include "base/text/strings.h"
#include "cli/accounting/amend.h"
#include "cli/common/accounts_of_host.h"
#include "cli/common/console.h"
#include "cli/common/failure_text.h"
#include "cli/listing/partition_facts.h"
#include "cli/scontrol/site/partition_settings.h"
#include "cli/scontrol/site/reservation_edit.h"

namespace allot::cli::scontrol {
namespace {

using Kind = ObjectName::Kind;
using Cluster = const wire::ClusterState&;

constexpr std::string_view kNoSuchPartition = "Invalid partition name specified";

// The message of Slurm's controller, and then any lines of advice.
std::string failure_text(const CallFailure& failure, std::string_view when_in_use) {
  const auto* refusal = std::get_if<Refusal>(&failure);
  if (refusal == nullptr) return slurm_message(failure);
  const Cause cause = refusal->rejections.front().cause;
  if (cause == Cause::access_denied)
    return "Invalid user id\nonly an administrator can change the cluster's rules";
  std::string text(cause == Cause::in_use && !when_in_use.empty() ? when_in_use : slurm_message(cause));
  for (const Rejection& rejection : refusal->rejections) text += '\n' + explain(rejection);
  return text;
}

// Prints "LEAD: MESSAGE" for each lead, and then the advice. Returns the status 1.
int complain_of_change(const std::vector<std::string>& leads, std::string_view text) {
  const auto [message, advice] = cut(text, '\n');
  for (const std::string& lead : leads) complain(fmt::format("{}: {}", lead, message));
  return complain_of_input({std::string(advice.value_or(""))});
}

struct Change {
  Kind kind = Kind::partition;
  std::string_view verb;  // for the audit trail, as are the settings
  Settings settings;
  std::vector<std::string> leads;
};

std::string name_of(const Amendment& amendment) {
  return std::visit(
      [](const auto& each) {
        if constexpr (requires { each.object; }) {
          return each.object.name;
        } else {
          return each.name;
        }
      },
      amendment);
}

// Gives the name of what was changed, or prints why nothing was.
std::optional<std::string> make(const Change& change,
                                const std::function<Result<Amendment>(Cluster)>& work_out) {
  const bool is_partition = change.kind == Kind::partition;
  std::vector<std::string> details;
  details.reserve(change.settings.size());
  for (const Setting& setting : change.settings) details.push_back(setting.text());
  PolicyChange record{.action = fmt::format("{} {}", change.verb, is_partition ? "Partition" : "Reservation"),
                      .details = join(details, " ")};
  const auto done = amend_site([&](Cluster cluster) -> Answer<wire::call::Amend> {
    auto amendment = work_out(cluster);
    ALLOT_TRY(amendment);
    record.objects = name_of(*amendment);
    return wire::call::Amend{.amendments = {std::move(*amendment)}, .record = record};
  });
  if (done) return record.objects;
  complain_of_change(
      change.leads,
      failure_text(done.error(), is_partition ? "Partition is in use" : "Requested reservation is in use"));
  return std::nullopt;
}

// The cluster shows the default that it worked out as if it had been set. Sent back so, it would no longer
// follow the partition's nodes and its limit.
void forget_derived_memory(Partition& partition, const Site& site) {
  const std::set<std::string_view> members(partition.nodes.begin(), partition.nodes.end());
  std::uint64_t derived = partition.max_memory_per_cpu_mib.value_or(UINT64_MAX);
  for (const Node& node : site.nodes) {
    if (members.contains(node.name)) derived = std::min(derived, node.memory_mib / node.cpus());
  }
  if (partition.default_memory_per_cpu_mib == derived) partition.default_memory_per_cpu_mib = 0;
}

Result<Amendment> edited_partition(Partition partition, const Settings& settings, const Site& site) {
  const bool was_default = partition.is_default;
  forget_derived_memory(partition, site);
  ALLOT_TRY(apply_partition_settings(settings, partition));
  if (was_default && !partition.is_default)
    return fail(
        "Invalid partition configuration\na cluster always has a default partition; give another "
        "Default=YES");
  const auto is_state = [](const Setting& setting) { return kPartitionStateKey.matches(setting.key); };
  if (named(site.partitions, partition.name) != nullptr &&
      std::all_of(settings.begin(), settings.end(), is_state))
    return PartitionStateChange{partition.name, partition.state};
  if (partition.all_nodes) partition.nodes = compute_nodes(site);
  return partition;
}

// Slurm finds a bad value before it asks the cluster, and words it differently.
Result<> check_partition_settings(const Settings& settings) {
  Partition scratch;
  return apply_partition_settings(settings, scratch);
}

int create_partition(const std::string& name, const Settings& settings) {
  if (name.empty()) return complain_of_input({"PartitionName must be given."});
  if (equals_ignoring_case(name, "DEFAULT"))
    return complain_of_input({"PartitionName cannot be \"DEFAULT\"."});
  if (const auto valid = check_partition_settings(settings); !valid) return complain_of_input(valid.error());
  const auto made = make({Kind::partition, "Create", settings, {"Error creating the partition"}},
                         [&](Cluster cluster) -> Result<Amendment> {
                           if (named(cluster.site.partitions, name) != nullptr)
                             return fail(fmt::format("{}\npartition {} exists; scontrol update changes it",
                                                     kNoSuchPartition, printable(name)));
                           return edited_partition({.name = name, .min_nodes = 1}, settings, cluster.site);
                         });
  return made ? 0 : 1;
}

Result<Amendment> as_amendment(Result<Reservation> reservation, const ReservationEdit& edit) {
  ALLOT_TRY(reservation);
  const bool names_people = !reservation->users.empty() || !reservation->groups.empty();
  if ((edit.users || edit.groups || edit.accounts) && names_people && !reservation->accounts.empty())
    print_warning("a job is let in by its user or by its account; Slurm would ask for both");
  return std::move(*reservation);
}

int create_reservation(const Style& style, const std::string& name, const Settings& settings) {
  const Instant now = wall_clock();
  const auto edit = read_reservation_settings(settings, Occasion::creation, now);
  if (!edit) return complain_of_input(edit.error());
  const auto made = make(
      {Kind::reservation, "Create", settings, {"Error creating the reservation"}},
      [&](Cluster cluster) { return as_amendment(new_reservation(name, *edit, cluster.site, now), *edit); });
  if (made && !style.quiet) print("Reservation created: " + printable(*made) + '\n');
  return made ? 0 : 1;
}

}  // namespace

int update_partition(const std::string& name, const Settings& settings) {
  if (settings.empty()) return complain_of_input({"No changes specified"});
  if (const auto valid = check_partition_settings(settings); !valid) return complain_of_input(valid.error());
  const auto made = make({Kind::partition, "Update", settings, {"slurm_update error"}},
                         [&](Cluster cluster) -> Result<Amendment> {
                           const Partition* partition = named(cluster.site.partitions, name);
                           if (partition == nullptr) return fail(std::string(kNoSuchPartition));
                           return edited_partition(*partition, settings, cluster.site);
                         });
  return made ? 0 : 1;
}

int update_reservation(const Style& style, const std::string& name, const Settings& settings) {
  const Instant now = wall_clock();
  const auto edit = read_reservation_settings(settings, Occasion::update, now);
  if (!edit) return complain_of_input(edit.error());
  const auto made = make(
      {Kind::reservation, "Update", settings, {"Error updating the reservation", "slurm_update error"}},
      [&](Cluster cluster) { return as_amendment(edited_reservation(name, *edit, cluster, now), *edit); });
  if (made && !style.quiet) print("Reservation updated.\n");
  return made ? 0 : 1;
}

int create(const Style& style, Words words) {
  if (words.empty()) return complain("too few arguments for create keyword");
  // A reservation may go without a name, and so without '='.
  std::vector<std::string> rest(words.begin(), words.end());
  const bool unnamed =
      std::erase_if(rest, [](const std::string& word) { return kReservationKey.matches(word); }) != 0;
  const auto names = [&](Keyword key) {
    return std::any_of(words.begin(), words.end(),
                       [&](const std::string& word) { return key.matches(cut(word, '=').first); });
  };
  if (!names(kReservationKey) && !names(kPartitionKey)) {
    return complain_of_input({names({"NodeName", 4})
                                  ? "nodes are declared in the site file; scontrol reconfigure reads it again"
                                  : "Invalid creation entity: " + printable(words.front())});
  }
  for (const std::string& word : rest) {
    if (word.find('=') == std::string::npos)
      return complain_of_input({"Invalid input: " + printable(word) + "  Request aborted"});
  }
  Settings settings = parse_settings(rest).value();
  if (const auto name = take(settings, kReservationKey); name || unnamed)
    return create_reservation(style, name.value_or(""), settings);
  const std::string name = take(settings, kPartitionKey).value_or("");
  return create_partition(name, settings);
}

int delete_object(const Style& /*style*/, Words words) {
  if (words.empty()) return complain("too few arguments for delete keyword");
  const auto settings = parse_settings(words);
  if (!settings || settings->size() != 1)
    return complain_of_input({"Proper format is 'delete <ENTITY>=<ID>' or 'delete <ENTITY> <ID>'"});
  const std::string& key = settings->front().key;
  const std::string& name = settings->front().value;
  const bool is_partition = kPartitionKey.matches(key);
  if (!is_partition && !kReservationKey.matches(key))
    return complain("Invalid deletion entity: " + printable(words.front()));
  const Kind kind = is_partition ? Kind::partition : Kind::reservation;
  const std::string lead =
      fmt::format("delete_{} {}", is_partition ? "partition" : "reservation", printable(words.front()));
  const auto made = make({kind, "Delete", {}, {lead}}, [&](Cluster cluster) -> Result<Amendment> {
    if (is_partition && named(cluster.site.partitions, name) == nullptr)
      return fail(std::string(kNoSuchPartition));
    if (!is_partition && named(cluster.site.reservations, name) == nullptr)
      return fail("Requested reservation is invalid");
    return Removal{{kind, name}};
  });
  return made ? 0 : 1;
}

int reconfigure(const Style& style, Words /*words*/) {
  const auto cluster = ask<wire::ClusterState>(wire::call::QueryCluster{});
  if (!cluster) return complain_of_call(style, "slurm_reconfigure", cluster.error());
  if (cluster->site.file.empty() && cluster->site.is_administrator(calling_user())) {
    print_warning("reconfigure has no effect: this cluster has no site file");
    return 0;
  }
  const auto done = ask<wire::Done>(wire::call::Reconfigure{});
  if (done) return 0;
  const auto* refusal = std::get_if<Refusal>(&done.error());
  if (refusal == nullptr || refusal->rejections.front().cause == Cause::access_denied)
    return complain_of_change({"slurm_reconfigure error"}, failure_text(done.error(), ""));
  if (const Rejection& first = refusal->rejections.front(); first.cause == Cause::bad_site_file) {
    // Bare, so that an editor can go to each place.
    for (const std::string_view line : split(first.subject, '\n')) complain(printable(line));
  } else {
    complain_of_change({"slurm_reconfigure error"}, failure_text(done.error(), ""));
  }
  return complain_of_input({printable(cluster->site.file) + " was not applied; the old file stays in force"});
}

}  // namespace allot::cli::scontrol
