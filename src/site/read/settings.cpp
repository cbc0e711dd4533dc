// What holds for the whole site: its name, clock, administrators, jobs, priority and variables.
#include <fmt/core.h>

#include "base/text/strings.h"
#include "site/bounds.h"
#include "site/read/parts.h"
#include "site/text/amounts.h"
#include "site/text/names.h"

namespace allot::site {
namespace {

Parsed<std::string> zone_name(std::string_view text) {
  std::string name{trim(text)};
  if (!name.empty() && name == printable(name) && Calendar::of(name)) return name;
  return mistake(in_quotes(text) + " is not in the zone database",
                 R"(write a name from /usr/share/zoneinfo, as in "Europe/Berlin" or "UTC")");
}

Parsed<Seconds> never_or_duration(std::string_view text) {
  return plain(text) == "never" ? Seconds{0} : duration(text);
}

Parsed<Seconds> positive_duration(std::string_view text) {
  auto time = duration(text);
  if (time && *time == Seconds{0}) return mistake("it cannot be 0", "to ignore waiting, write age = 0");
  return time;
}

Parsed<Seconds> history_span(std::string_view text) {
  auto time = duration(text);
  if (time && *time == Seconds{0})
    return mistake("it cannot be 0", R"(to keep every job, write "unlimited")");
  // "6m" would otherwise cost a site that meant months its whole history.
  if (time && trim(text).ends_with('m') && text.find_first_of("hHdDwW") == text.npos)
    return mistake(in_quotes(text) + " could be minutes or months",
                   R"(write minutes as "6 min", and months in days)");
  return time;
}

void read_keep_history(Section& jobs) {
  auto& span = jobs.draft().site.keep_history;
  if (jobs.read("keep_history", span, or_unlimited<history_span>) && span && *span < std::chrono::days{1}) {
    jobs.draft().findings.warning(jobs.place("keep_history"),
                                  "a job is deleted " + spell_duration(*span) +
                                      " after its end, and sacct and dependencies then lack it",
                                  R"(write days if you meant longer, as in "180d")");
  }
}

Parsed<MpiSupport> mpi_support(std::string_view text) {
  return one_of(text, {"none", "pmix", "pmi2", "both"}).map([](std::size_t index) {
    return static_cast<MpiSupport>(index);
  });
}

void read_priority(Section& section) {
  Site& site = section.draft().site;
  PriorityWeights& weights = site.priority.emplace(usual_weights(site.policy));
  section.read("age", weights.age, count);
  section.draft().states_age = section.find("age") != nullptr;
  section.read("fair_share", weights.fair_share, count);
  section.read("size", weights.size, count);
  section.read("partition", weights.partition, count);
  section.read("qos", weights.qos, count);
  section.read("max_age", weights.max_age, positive_duration);
  if (const Value* given = section.find("max_age");
      given != nullptr && site.policy == SchedulingPolicy::predictive)
    section.draft().findings.warning(given->place, "max_age has no effect under the predictive policy",
                                     "remove it");
  section.read("favour_small", weights.favour_small, flag);
  section.read("half_life", site.half_life, never_or_duration);
  if (std::uint64_t{weights.age} + weights.fair_share + weights.size + weights.partition + weights.qos >
      INT32_MAX) {
    section.draft().findings.error(section.place(),
                                   fmt::format("the weights add up to more than {}", INT32_MAX),
                                   "divide them all by ten: only their proportions count");
  }
}

std::optional<Mistake> fault_of_variable(const Value& entry) {
  const std::string name = to_lower(entry.key);
  if (name.empty() || name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos ||
      (name.front() >= '0' && name.front() <= '9')) {
    return Mistake{"this cannot be a variable's name", "use letters, digits and _, and no digit first"};
  }
  if (entry.kind != Value::Kind::string && entry.kind != Value::Kind::integer)
    return Mistake{"a variable's value is text", "put it in quotes"};
  if (entry.text.find('\0') != std::string::npos)
    return Mistake{"the value has a NUL character", "remove it"};
  if (name.size() + entry.text.size() <= bounds::kVariableBytes) return std::nullopt;
  return Mistake{fmt::format("the variable is over {} bytes", bounds::kVariableBytes), "shorten it"};
}

void read_variables(Section& top) {
  const Value* table = top.find("variables");
  if (table == nullptr || !top.is_table(*table, "[variables]")) return;
  if (table->items.size() > bounds::kRules)
    return top.refuse(*table, {fmt::format("there are more than {}", bounds::kRules), "set fewer"});
  for (const Value& entry : table->items) {
    if (entry.kind == Value::Kind::spoilt) continue;
    if (const auto fault = fault_of_variable(entry)) top.refuse(entry, *fault);
    if (entry.key == "name" || entry.key == "time_zone" || entry.key == "administrators")
      top.refuse(entry, {"under [variables] this would be a variable", "move it above every [heading]"});
    if (entry.text.find('$') != std::string::npos) {
      top.draft().findings.warning(entry.place, "jobs get this value as it is, with its $ not expanded",
                                   "write it out, or set it in the users' profile");
    }
    top.draft().site.variables.push_back(entry.key + '=' + entry.text);
  }
}

}  // namespace

void read_settings(Section& top) {
  Site& site = top.draft().site;
  site.name = "allot";
  top.read_name("name", site.name, simple_name);
  top.read("time_zone", site.time_zone, zone_name);
  top.draft().calendar = Calendar::of(site.time_zone).value_or(Calendar::utc());
  top.read_names("administrators", site.administrator_names, unix_name);
  top.read("support", site.support, prose);
  top.read("policy", site.policy, scheduling_policy);
  top.read_table("jobs", [&](Section& jobs) {
    jobs.read("requeue", site.requeue_by_default, flag);
    jobs.read("kill_wait", site.kill_wait, duration);
    jobs.read("keep_listed", site.min_job_age, duration);
    read_keep_history(jobs);
    jobs.read("mpi", site.mpi, mpi_support);
  });
  top.read_table("priority", read_priority);
  read_variables(top);
}

}  // namespace allot::site
