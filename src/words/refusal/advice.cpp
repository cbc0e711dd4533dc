#include <fmt/core.h>

#include <algorithm>

#include "base/text/strings.h"
#include "words/option_words.h"
#include "words/refusal/parts.h"

namespace allot::wording {
namespace {

bool is_a_mistake(const Rejection& rejection) {
  switch (rejection.cause) {
    case Cause::unknown_partition:
    case Cause::unknown_node:
    case Cause::unknown_feature:
    case Cause::unknown_reservation:
    case Cause::unknown_licence:
    case Cause::unknown_account:
    case Cause::unknown_qos:
    case Cause::unknown_job:
    case Cause::dependency:
    case Cause::circular_dependency:
    case Cause::bad_constraint:
    case Cause::bad_licences:
    case Cause::over_limit:
    case Cause::malformed:
    case Cause::access_denied: return true;
    default: return false;
  }
}

}  // namespace

std::string outlook_text(const Refusal& refusal) {
  const auto& all = refusal.rejections;
  if (std::ranges::all_of(all, is_a_mistake)) return "";
  if (std::ranges::count(all, Outlook::never, &Rejection::outlook) > 0) return "waiting will not help";
  return all.front().cause == Cause::policy_limit
             ? "waiting helps: submit it again when some of those jobs have ended"
             : "waiting may help: submit it again later";
}

std::string narrowing_text(const Refusal& refusal, const JobRequest& asked) {
  const Cause cause = refusal.rejections.back().cause;
  if (cause < Cause::node_count || cause > Cause::tmp_disk) return "";
  std::vector<std::string> options;
  if (!asked.resources.constraint.empty()) options.emplace_back("--constraint");
  if (!asked.resources.required_nodes.empty()) options.emplace_back("--nodelist");
  if (!asked.resources.excluded_nodes.empty()) options.emplace_back("--exclude");
  if (!asked.reservation.empty()) options.emplace_back("--reservation");
  return options.empty() ? "" : "that is with the job's " + join(options, " and ");
}

std::string alternatives_text(const std::vector<Alternative>& alternatives) {
  std::vector<std::string> ways;
  for (const Alternative& each : alternatives) {
    std::vector<std::string> options;
    if (!each.partition.empty()) options.push_back("--partition=" + each.partition);
    if (!each.qos.empty()) options.push_back("--qos=" + each.qos);
    if (!each.account.empty()) options.push_back("--account=" + each.account);
    if (!options.empty()) ways.push_back(join(options, " "));
  }
  return printable(join(ways, ", or "));
}

// Options that were not given are left out, since the controller fills in defaults, unless the refusal is
// about a default.
std::string nearest_text(const JobRequest& asked, const JobRequest& nearest) {
  const auto before = size_options(asked);
  const auto after = size_options(nearest);
  std::vector<std::string> changed;
  std::vector<std::string> dropped;
  std::vector<std::string> added;
  for (std::size_t at = 0; at < before.size(); ++at) {
    if (before[at] == after[at]) continue;
    if (after[at].empty()) {
      dropped.push_back(before[at]);
    } else {
      (before[at].empty() ? added : changed).push_back(after[at]);
    }
  }
  if (changed.empty() && dropped.empty()) changed = added;
  std::vector<std::string> parts;
  if (!changed.empty()) parts.push_back(join(changed, " "));
  if (!dropped.empty()) parts.push_back("without " + join(dropped, " "));
  return printable(join(parts, ", "));
}

}  // namespace allot::wording
