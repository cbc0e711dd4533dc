// The partitions, and the limits on a job's time and memory.
#include "guide/sections/sections.h"

namespace allot::guide {
namespace {

// The first of a long list, and the default among them.
Partitions shown_partitions(const Site& site) {
  Partitions shown{&site.default_partition()};
  for (const Partition& each : site.partitions) {
    if (!each.is_default && shown.size() < kMostRows) shown.push_back(&each);
  }
  return shown;
}

Text access_text(const Partition& partition) {
  const auto rule = [](const char* lead, const char* noun, const Names& names) {
    return names.empty() ? Text{} : say("{} {} {}", {lead, noun, some_of(names, " or ")});
  };
  return joined({rule("only for", "group", partition.allow_groups),
                 rule("only for", "account", partition.allow_accounts),
                 rule("not for", "account", partition.deny_accounts),
                 rule("only with", "QOS", partition.allow_qos), rule("not with", "QOS", partition.deny_qos)},
                "; ");
}

const char* state_text(PartitionState state) {
  switch (state) {
    case PartitionState::down: return "it takes jobs, but starts none for now";
    case PartitionState::drain:
    case PartitionState::inactive: return "it takes no new jobs for now";
    case PartitionState::up: break;
  }
  return "";
}

Text size_rule(const Partition& partition) {
  const auto most = partition.max_nodes;
  if (partition.min_nodes > 1 && most)
    return say("a job has {} to {}", {std::to_string(partition.min_nodes), counted(*most, "node")});
  if (partition.min_nodes > 1) return "a job has at least " + counted(partition.min_nodes, "node");
  return most ? "a job has at most " + counted(*most, "node") : "";
}

Text notes_on(const Survey& survey, const Partition& partition, bool is_reserved) {
  const Qos* qos = survey.rules->qos(partition.qos);
  Text description = partition.description;
  if (partition.description.ends_with('.'))
    description = partition.description.substr(0, partition.description.size() - 1);
  const Text notes = joined({description, state_text(partition.state), access_text(partition),
                             size_rule(partition), partition.exclusive ? "every job gets whole nodes" : "",
                             qos != nullptr ? limits_text(qos->limits) : Text{},
                             is_reserved ? "its nodes are reserved at the times given below" : ""},
                            "; ");
  return notes.empty() ? notes : say("{}: {}.", {name(partition.name), notes});
}

Text default_memory_text(const Partition& partition) {
  if (const auto each = partition.default_memory_per_node_mib)
    return *each == 0 ? "all of a node's" : size_text(*each) + "/node";
  return partition.default_memory_per_cpu_mib > 0 ? size_text(partition.default_memory_per_cpu_mib) + "/CPU"
                                                  : "";
}

Text most_memory_text(const Partition& partition) {
  const auto per_cpu = partition.max_memory_per_cpu_mib;
  const auto per_node = partition.max_memory_per_node_mib;
  return joined({per_cpu ? size_text(*per_cpu) + "/CPU" : "", per_node ? size_text(*per_node) + "/node" : ""},
                ", ");
}

void add_time(Section& section, const Survey& survey, Examples& examples) {
  section.add(
      say("A job is stopped when its `--time` is up, and killed if it is still there {} later.{}",
          {length_text(survey.site().kill_wait),
           fills_gaps(survey) ? " Ask for little more than it needs: a shorter job fits into more gaps, and "
                                "so starts sooner."
                              : ""}));
  if (examples.submissions().empty()) return;
  const JobRequest& script = examples.submissions().front().fit.request;
  const Partition* partition = survey.rules->partition(script.partitions.front());
  for (const Minutes time : {Minutes{36 * 60}, Minutes{90}, Minutes{30}}) {
    const auto command = examples.sbatch(
        {.partitions = {{partition}}, .qos = script.qos, .time = time, .is_time_fixed = true});
    if (command && command->whom.empty())
      return examples.show(section, "To ask for " + length_text(time), command);
  }
}

void add_memory(Section& section, const Survey& survey, Examples& examples) {
  if (!survey.scheduler.counts_memory) return;
  section.add(
      say("A job that takes more than its `--mem` {} killed. If you do not know what it needs, run it once "
          "with plenty; `allot fit JOB` then says what to ask for.",
          {survey.scheduler.is_allot() ? "is" : "may be"}));
  const auto& all = survey.site().partitions;
  const auto capped = std::ranges::find_if(
      all, [](const Partition& each) { return each.max_memory_per_cpu_mib.has_value(); });
  if (capped == all.end()) return;
  section.add(say(
      "A job that wants more memory for each CPU than its partition allows is given more CPUs, and is "
      "billed for them. `scontrol show partition {}` has the limits as `MaxMemPerCPU` and `MaxMemPerNode`.",
      {shell_word(capped->name)}));
  for (const std::uint32_t cpus : {4U, 1U}) {
    const auto command =
        examples.sbatch({.partitions = {{&*capped}},
                         .memory_mib = *capped->max_memory_per_cpu_mib * 2 * cpus,
                         .is_memory_fixed = true,
                         .edit = [&](JobRequest& request) { request.resources.cpus_per_task = cpus; }});
    if (!command || !command->fit.admitted.cpus_raised) continue;
    const CpusRaised& raised = *command->fit.admitted.cpus_raised;
    return examples.show(
        section,
        say("This gets {}, and not {}", {counted(raised.given, "CPU"), std::to_string(raised.asked)}),
        command);
  }
}

// Those of the only QOS, and of the account above all others.
Bullets limits_for_all(const Survey& survey) {
  const auto said = [](const Limits& given) {
    const Text text = limits_text(given);
    return text.empty() ? text : say("In every partition, {}.", {text});
  };
  const Site& site = survey.site();
  return {{site.qos.size() == 1 ? said(site.qos.front().limits) : Text{},
           said(survey.rules->account(kRootAccount)->entitlement.limits)}};
}

}  // namespace

Section partitions(const Survey& survey, Examples& examples) {
  Section section{"Partitions"};
  const Site& site = survey.site();
  const Partition& usual = site.default_partition();
  section.add(
      site.partitions.size() > 1
          ? say("A partition is a set of nodes with rules of its own. A job that names none goes to {}. "
                "`sinfo` shows how busy each is.",
                {name(usual.name)})
          : say("Every job runs in partition {}. `sinfo` shows how busy it is.", {name(usual.name)}));
  const auto reserved = survey.reserved_by(Instant::max());
  const bool has_memory = survey.scheduler.counts_memory;
  Table table{{"Partition", "Nodes", "Longest time", "Default time", "Default memory", "Most memory"}};
  Bullets notes;
  for (const Partition* each : shown_partitions(site)) {
    table.rows.push_back({name(each->name), each->nodes.empty() ? "none" : hosts_text(each->nodes),
                          each->max_time ? length_text(*each->max_time) : "no limit",
                          each->default_time ? length_text(*each->default_time) : "the longest",
                          has_memory ? default_memory_text(*each) : Text{},
                          has_memory ? most_memory_text(*each) : Text{}});
    notes.items.push_back(notes_on(survey, *each, reserved.contains(each)));
  }
  add_first_rows(section, std::move(table), site.partitions.size(), "scontrol show partition");
  section.add(std::move(notes));
  if (examples.submissions().empty()) return section;
  // GPUs and reserved nodes have examples of their own.
  Partitions others = survey.partitions_with([](const Node& node) { return node.gpus.empty(); });
  std::erase_if(others, [&](const Partition* each) {
    return reserved.contains(each) ||
           each->name == examples.submissions().front().fit.request.partitions.front();
  });
  examples.show(section, "To choose another", examples.sbatch({.partitions = others}));
  return section;
}

Section limits(const Survey& survey, Examples& examples) {
  Section section{"Time, memory and other limits"};
  section.add(
      say("Options go after `#SBATCH` at the top of a script. Those on the command line take their place."));
  add_time(section, survey, examples);
  add_memory(section, survey, examples);
  section.add(limits_for_all(survey));
  section.add(
      survey.scheduler.is_allot()
          ? say("A job that could never run, such as one with more CPUs than there are, is refused at once, "
                "with the reason and a request that would fit.")
          : say("A job that could never run is refused, or else waits for ever. `allot check job.sh` tells "
                "you beforehand."));
  const auto has_limit = [](const Partition& each) { return each.max_time.has_value(); };
  if (has_staff(survey) && std::ranges::any_of(survey.site().partitions, has_limit))
    section.add(
        say("If a job needs more time than its partition allows, an administrator can grant that. Ask {}.",
            {survey.site().support.empty() ? "before its time is up" : survey.site().support}));
  return section;
}

}  // namespace allot::guide
