// The QOS that a job can choose, and which jobs give way to which.
#include <csignal>
#include <set>

#include "base/text/strings.h"
#include "guide/sections/sections.h"

namespace allot::guide {
namespace {

constexpr std::size_t kMostRules = 8;

using QosUsers = std::map<std::string, Members>;

QosUsers users_of_qos(const Survey& survey) {
  QosUsers users;
  for (const Member& member : survey.audience.ordinary) {
    for (const std::string& qos : survey.qos_of(member)) users[qos].push_back(&member);
  }
  return users;
}

Text users_text(const Survey& survey, const Members& members) {
  if (members.empty()) return "those who are given it";
  const Text whom = survey.whom(members);
  return whom.empty() && !survey.audience.is_whole ? "most accounts" : (whom.empty() ? "everybody" : whom);
}

Names preemptors_of(const Site& site, const Qos& victim) {
  Names names;
  for (const Qos& each : site.qos) {
    if (victim.preempt_mode != PreemptMode::off && core::lists_in_any_case(each.preempts, victim.name))
      names.push_back(each.name);
  }
  return names;
}

Text notes_on(const Site& site, const Qos& qos) {
  const bool is_built_in =
      qos.description == "Normal QOS default" || equals_ignoring_case(qos.description, qos.name);
  const auto is_lower = [&](const Qos& other) { return other.priority < qos.priority; };
  const bool is_weighed = site.priority && site.priority->qos > 0 && std::ranges::any_of(site.qos, is_lower);
  const std::string usage = qos.usage_factor == 0
                                ? "free of charge"
                                : "usage counts " + advice::figure(qos.usage_factor) + " times";
  return joined(
      {is_built_in ? "" : qos.description, preemptors_of(site, qos).empty() ? "" : "may be preempted",
       is_weighed ? "priority " + std::to_string(qos.priority) : "", qos.usage_factor == 1 ? "" : usage,
       qos.over_partition_time ? "may pass a partition's time limit" : "",
       qos.over_partition_nodes ? "may pass a partition's limit on nodes" : ""},
      "; ");
}

// A partition's own QOS is shown with that partition, unless somebody may choose it too.
std::vector<const Qos*> qos_to_choose(const Site& site, const QosUsers& users) {
  std::set<std::string> of_partitions;
  for (const Partition& each : site.partitions) of_partitions.insert(to_lower(each.qos));
  std::vector<const Qos*> all;
  for (const Qos& each : site.qos) {
    if (users.contains(each.name) || !of_partitions.contains(to_lower(each.name))) all.push_back(&each);
  }
  std::ranges::stable_partition(all, [&](const Qos* each) { return users.contains(each->name); });
  return all;
}

void add_qos(Section& section, const Survey& survey, Examples& examples) {
  const Site& site = survey.site();
  QosUsers users = users_of_qos(survey);
  const auto all = qos_to_choose(site, users);
  std::set<std::string> defaults;
  for (const Member& each : survey.audience.ordinary) {
    if (const Names usable = survey.qos_of(each); !usable.empty()) defaults.insert(usable.front());
  }
  section.add(
      say("A QOS (quality of service) is a set of limits that a job chooses. One that names none gets {}.",
          {defaults.size() == 1 ? name(*defaults.begin()) : "its account's default"}));
  Table table{{"QOS", "For", "Limits", "Notes"}};
  for (const Qos* each : all) {
    if (table.rows.size() == kMostRows) break;
    const Text limits = limits_text(each->limits);
    table.rows.push_back({name(each->name), users_text(survey, users[each->name]),
                          limits.empty() ? "none" : limits, notes_on(site, *each)});
  }
  add_first_rows(section, std::move(table), all.size(), "sacctmgr show qos");
  const auto other =
      std::ranges::find_if(all, [&](const Qos* each) { return !defaults.contains(each->name); });
  if (other != all.end()) examples.show(section, "To choose one", examples.sbatch({.qos = (*other)->name}));
  if (std::ranges::all_of(all, [](const Qos* each) { return limits_text(each->limits).empty(); })) return;
  section.add(
      say("A job that is too large or too long for its QOS {} `Job violates accounting/QOS policy`. One that "
          "would pass a limit together with others waits for them.",
          {survey.scheduler.is_allot() ? "is refused with" : "waits for ever, or is refused with"}));
}

Text fate_text(const Site& site, PreemptMode mode, Seconds grace) {
  const Text requeued = site.requeue_by_default
                            ? say("A batch job then goes back to the queue, unless it has `--no-requeue`.")
                            : say("It goes back to the queue only if it is a batch job with `--requeue`.");
  return say("{} {}",
             {grace > Seconds{0} ? "It gets a signal, and is stopped " + length_text(grace) + " later."
                                 : "It is stopped at once.",
              mode == PreemptMode::requeue ? requeued : "It does not go back to the queue."});
}

// The rules, and a job that would be requeued under one of them.
struct Preemption {
  Texts rules;
  std::optional<Wish> requeued;
  bool has_grace = false;

  void add(const Site& site, const Text& rule, PreemptMode mode, Seconds grace, const Wish& wish) {
    rules.push_back(say("{} {}", {rule, fate_text(site, mode, grace)}));
    if (requeued || mode != PreemptMode::requeue) return;
    requeued = wish;
    has_grace = grace > Seconds{0};
  }
};

Preemption preemption_at(const Site& site) {
  Preemption found;
  for (const Qos& each : site.qos) {
    if (found.rules.size() == kMostRules) break;
    const Names above = preemptors_of(site, each);
    if (above.empty()) continue;
    found.add(site,
              say("A job with QOS {} gives way to one with {}.", {name(each.name), some_of(above, " or ")}),
              each.preempt_mode.value_or(PreemptMode::requeue), each.grace, {.qos = each.name});
  }
  for (const Partition& each : site.partitions) {
    if (each.preempt_mode == PreemptMode::off || found.rules.size() == 2 * kMostRules) continue;
    Names above;
    for (const Partition& other : site.partitions) {
      if (other.tier > each.tier) above.push_back(other.name);
    }
    if (above.empty()) continue;
    found.add(site,
              say("A job in partition {} gives way to one in {} that needs its nodes.",
                  {name(each.name), some_of(above, " or ")}),
              each.preempt_mode, each.grace, {.partitions = {{&each}}});
  }
  return found;
}

void add_preemption(Section& section, const Survey& survey, Preemption preemption, Examples& examples) {
  for (Text& rule : preemption.rules) section.add(std::move(rule));
  if (!preemption.requeued) return;
  // Whether Slurm sends a job's own signal depends on a setting that is not read.
  const bool chooses_signal = preemption.has_grace && survey.scheduler.is_allot();
  preemption.requeued->edit = [&](JobRequest& request) {
    request.requeue_left_to_site = false;
    request.files.append = true;
    if (chooses_signal) request.warning = {SIGINT};
  };
  const auto command = examples.sbatch(*preemption.requeued);
  examples.show(section,
                chooses_signal ? "To have your program write a checkpoint on signal 2, and go on later"
                               : "To have such a job start again later",
                command);
  if (command)
    section.add(
        say("The script then runs from its top, with `SLURM_RESTART_COUNT` set, and adds to its output."));
}

}  // namespace

Section qos_and_preemption(const Survey& survey, Examples& examples) {
  const bool has_qos = survey.site().qos.size() > 1;
  Preemption preemption = preemption_at(survey.site());
  Section section{preemption.rules.empty() ? "QOS" : (has_qos ? "QOS and preemption" : "Preemption")};
  if (has_qos) add_qos(section, survey, examples);
  add_preemption(section, survey, std::move(preemption), examples);
  return section;
}

}  // namespace allot::guide
