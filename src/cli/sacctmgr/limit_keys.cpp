#include "cli/sacctmgr/limit_keys.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text/sizes.h"
#include "base/text/strings.h"
#include "base/text/times.h"
#include "cli/accounting/arguments.h"
#include "cli/sacctmgr/keywords.h"
#include "cli/sacctmgr/vocabulary.h"
#include "words/job_spelling.h"

namespace allot::cli::sacctmgr {
namespace {

using Kind = Resource::Kind;
using Measure = LimitName::Measure;
using enum LimitName::Scope;

constexpr LimitPlace running(LimitName::Scope scope) { return {scope, Measure::running_jobs}; }
constexpr LimitPlace submitted(LimitName::Scope scope) { return {scope, Measure::submitted_jobs}; }
constexpr LimitPlace tres(LimitName::Scope scope, std::optional<Kind> kind = {}) {
  return {scope, Measure::resource, kind};
}

// The first that a word abbreviates is taken.
constexpr auto kLimits = std::to_array<LimitKey>({
    {"GrpCPUs", 6, {"GrpCPUs", 8}, tres(total, Kind::cpu)},
    {"GrpCPUMins", 7, {"GrpCPUMins", 11}},
    {"GrpCPURunMins", 7, {"GrpCPURunMins", 13}},
    {"GrpJobs", 4, {"GrpJobs", 7}, running(total)},
    {"GrpJobsAccrue", 8, {"GrpJobsAccrue", 13}},
    {"GrpMemory", 4, {"GrpMem", 7}, tres(total, Kind::memory)},
    {"GrpNodes", 4, {"GrpNodes", 8}, tres(total, Kind::node)},
    {"GrpSubmitJobs", 4, {"GrpSubmit", 9}, submitted(total)},
    {"GrpTRES", 7, {"GrpTRES", 13}, tres(total)},
    {"GrpTRESMins", 8, {"GrpTRESMins", 13}},
    {"GrpTRESRunMins", 8, {"GrpTRESRunMins", 13}},
    {"GrpWall", 4, {"GrpWall", 11}},
    {"MaxCPUsPerJob", 6, {"MaxCPUs", 8}, tres(per_job, Kind::cpu)},
    {"MaxCPUMinsPerJob", 7, {"MaxCPUMins", 11}},
    {"MaxCPUsPerUser", 11, {"MaxCPUsPU", 9}, tres(per_user, Kind::cpu)},
    {"MaxCPUsPU", 9, {"MaxCPUsPU", 9}, tres(per_user, Kind::cpu)},
    {"MaxJobs", 4, {"MaxJobs", 7}, running(per_user)},
    {"MaxJobsAccrue", 8, {"MaxJobsAccrue", 13}},
    {"MaxJobsAccruePerAccount", 17, {"MaxJobsAccruePA", 15}},
    {"MaxJobsAccruePA", 15, {"MaxJobsAccruePA", 15}},
    {"MaxJobsAccruePerUser", 17, {"MaxJobsAccruePU", 15}},
    {"MaxJobsAccruePU", 15, {"MaxJobsAccruePU", 15}},
    {"MaxJobsPerAccount", 11, {"MaxJobsPA", 9}, running(per_account)},
    {"MaxJobsPA", 9, {"MaxJobsPA", 9}, running(per_account)},
    {"MaxJobsPerUser", 11, {"MaxJobsPU", 9}, running(per_user)},
    {"MaxJobsPU", 9, {"MaxJobsPU", 9}, running(per_user)},
    {"MaxNodesPerJob", 4, {"MaxNodes", 8}, tres(per_job, Kind::node)},
    {"MaxNodesPerUser", 12, {"MaxNodesPU", 10}, tres(per_user, Kind::node)},
    {"MaxNodesPU", 10, {"MaxNodesPU", 10}, tres(per_user, Kind::node)},
    {"MaxSubmitJobs", 4, {"MaxSubmit", 9}, submitted(per_user)},
    {"MaxSubmitJobsPerAccount", 17, {"MaxSubmitPA", 11}, submitted(per_account)},
    {"MaxSubmitJobsPA", 15, {"MaxSubmitPA", 11}, submitted(per_account)},
    {"MaxSubmitPA", 11, {"MaxSubmitPA", 11}, submitted(per_account)},
    {"MaxSubmitJobsPerUser", 17, {"MaxSubmitPU", 11}, submitted(per_user)},
    {"MaxSubmitJobsPU", 15, {"MaxSubmitPU", 11}, submitted(per_user)},
    {"MaxSubmitPU", 11, {"MaxSubmitPU", 11}, submitted(per_user)},
    {"MaxTRESPerJob", 7, {"MaxTRES", 13}, tres(per_job)},
    {"MaxTRESPJ", 9, {"MaxTRES", 13}, tres(per_job)},
    {"MaxTRESMinsPerJob", 8, {"MaxTRESMins", 13}},
    {"MaxTRESPerAccount", 11, {"MaxTRESPA", 13}, tres(per_account)},
    {"MaxTRESPA", 9, {"MaxTRESPA", 13}, tres(per_account)},
    {"MaxTRESPerNode", 11, {"MaxTRESPerNode", 14}},
    {"MaxTRESPerUser", 11, {"MaxTRESPU", 13}, tres(per_user)},
    {"MaxTRESPU", 9, {"MaxTRESPU", 13}, tres(per_user)},
    {"MaxWallDurationPerJob", 4, {"MaxWall", 11}, LimitPlace{per_job, Measure::time}},
    {"MinCPUsPerJob", 7, {"MinCPUs", 8}},
    {"MinPrioThreshold", 4, {"MinPrioThres", 12}},
    {"MinTRESPerJob", 7, {"MinTRES", 13}},
    {"PreemptExemptTime", 8, {"PreemptExemptTime", 19}},
    {"UsageThreshold", 6, {"UsageThres", 10}},
});

// These three serve a Limits that is const and one that is not.
auto& allowance_at(auto& limits, const LimitPlace& place) {
  if (place.scope == per_user) return limits.per_user;
  return place.scope == per_account ? limits.per_account : limits.total;
}

auto& resources_at(auto& limits, const LimitPlace& place) {
  return place.scope == per_job ? limits.per_job : allowance_at(limits, place).resources;
}

auto& jobs_at(auto& limits, const LimitPlace& place) {
  auto& allowance = allowance_at(limits, place);
  return place.measure == Measure::running_jobs ? allowance.running_jobs : allowance.submitted_jobs;
}

std::string count_text(std::optional<std::uint64_t> count) { return count ? std::to_string(*count) : ""; }

std::string resources_text(const Quantities& list) {
  std::vector<std::pair<std::string, std::string>> named;
  for (const auto& [resource, count] : list) {
    named.emplace_back(tres_name(resource),
                       resource.kind == Kind::memory ? format_size(count) : std::to_string(count));
  }
  std::sort(named.begin(), named.end());
  std::string text;
  for (const auto& [name, count] : named)
    text += fmt::format("{}{}={}", text.empty() ? "" : ",", name, count);
  return text;
}

Result<std::uint64_t> parse_minutes(std::string_view text) {
  const auto limit = parse_time_limit(text);
  ALLOT_TRY(limit);
  if (!*limit) return fail("no job fits in no time; -1 lifts the limit, and MaxSubmit=0 keeps jobs out");
  return (*limit)->count();
}

Result<std::uint64_t> parse_amount(const LimitEdit& edit, std::string_view text) {
  if (edit.place.measure == Measure::time) return parse_minutes(text);
  if (edit.resource && edit.resource->kind == Kind::memory) return parse_size_mib(text);
  if (const auto count = parse_count(text)) return *count;
  return fail(fmt::format("'{}' is not a count; write a whole number, or -1 for no limit", printable(text)));
}

Result<LimitEdit> with_value(LimitEdit edit, std::string_view text) {
  if (clears(text)) return edit;
  const auto amount = parse_amount(edit, trim(text));
  ALLOT_TRY(amount);
  edit.value = *amount;
  return edit;
}

Result<LimitEdit> parse_resource_limit(const LimitPlace& place, std::string_view item) {
  const auto [name, amount] = cut(item, '=');
  const auto resource = parse_tres_name(trim(name));
  if (!resource || trim(amount.value_or("")).empty()) {
    return fail(
        fmt::format("'{}' is not RESOURCE=COUNT; the resources are cpu, mem, node, billing, gres/gpu, "
                    "gres/gpu:MODEL and license/NAME",
                    printable(item)));
  }
  return with_value({place, resource}, *amount);
}

}  // namespace

const LimitKey* find_limit(std::string_view word) { return find_entry(word, kLimits); }

std::string limit_text(const Limits& limits, const LimitKey& key) {
  if (!key.place) return {};
  const LimitPlace& place = *key.place;
  if (place.measure == Measure::time) return limits.time ? format_duration(*limits.time) : "";
  if (place.measure != Measure::resource) return count_text(jobs_at(limits, place));
  const Quantities& list = resources_at(limits, place);
  return place.kind ? count_text(count_of(list, {*place.kind})) : resources_text(list);
}

void LimitEdit::apply(Limits& limits) const {
  if (place.measure == Measure::time) {
    limits.time = value ? std::optional{Minutes(*value)} : std::nullopt;
  } else if (place.measure != Measure::resource) {
    jobs_at(limits, place) = value;
  } else if (resource) {
    set_count(resources_at(limits, place), *resource, value);
  } else {
    resources_at(limits, place).clear();
  }
}

bool clears(std::string_view value) {
  const std::string word = to_lower(trim(value));
  return word.empty() || word == "-1" || word == "none" || word == "unlimited" || word == "infinite";
}

Result<std::vector<LimitEdit>> parse_limit(const LimitPlace& place, std::string_view value) {
  if (place.measure != Measure::resource || place.kind || clears(value)) {
    const auto resource = place.kind ? std::optional{Resource{*place.kind}} : std::nullopt;
    const auto edit = with_value({place, resource}, value);
    ALLOT_TRY(edit);
    return std::vector{*edit};
  }
  std::vector<LimitEdit> edits;
  for (const std::string& item : accounting::unquoted_list(value)) {
    const auto edit = parse_resource_limit(place, item);
    ALLOT_TRY(edit);
    edits.push_back(*edit);
  }
  return edits;
}

manual::Names limit_keys() { return manual::names_of(kLimits, &LimitKey::name, &LimitKey::place); }

}  // namespace allot::cli::sacctmgr
