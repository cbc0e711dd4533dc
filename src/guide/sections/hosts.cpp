// The hosts' rules, as they concern a user.
#include "base/text/counts.h"
#include "base/text/hostlist.h"
#include "base/text/strings.h"
#include "guide/sections/sections.h"

namespace allot::guide {
namespace {

const char* use_of(NodeRole role) {
  switch (role) {
    case NodeRole::login: return "logging in, editing, submitting";
    case NodeRole::interactive: return "interactive work";
    case NodeRole::transfer: return "copying data in and out";
    case NodeRole::compute: break;
  }
  return "jobs";
}

void add_guard(Section& section, const Survey& survey) {
  const auto& guard = survey.hosts().guard;
  if (!guard || guard->report_only) return;
  section.add(say("If your programs on a login node keep using more than {} or {} of memory:",
                  {cpus_text(guard->cpu_percent), size_text(guard->memory_mib)}));
  const Text block = say(
      "If you are slowed {} within {}, you cannot log in until an administrator lifts the block. Your jobs "
      "go on.",
      {guard->block_after == 1 ? "once" : counted(guard->block_after, "time"), length_text(guard->remember)});
  section.add(Bullets{{say("After {} you are warned on your terminal.", {length_text(guard->warn_after)}),
                       say("After {} more, all that you run there is slowed to {}, until {} after you stop.",
                           {length_text(guard->throttle_after), cpus_text(guard->throttle_percent),
                            length_text(guard->release_after)}),
                       guard->block_after > 0 ? block : Text{}}});
  Names exempt;
  std::ranges::copy_if(guard->programs, std::back_inserter(exempt),
                       [](const std::string& each) { return each.find('/') == std::string::npos; });
  section.add(say("Short bursts do not count{}. `allot guard` shows your own record.",
                  {exempt.empty() ? Text{} : say(", nor does {}", {some_of(exempt, " or ")})}));
}

Text hosts_of(const Survey& survey, const FileSystem& file_system) {
  if (file_system.nodes.size() == survey.site().nodes.size()) return "every node";
  if (file_system.on_all_compute_nodes) return "every compute node";
  if (file_system.nodes.empty()) return "no node";
  Names nodes = file_system.nodes;
  std::ranges::sort(nodes, host_before);
  return say("only {}", {hosts_text(nodes)});
}

Text notes_on(const FileSystem& file_system) {
  const auto purge = file_system.purged_after;
  return joined({file_system.description, file_system.lacks_backup ? "no backup" : "",
                 purge ? "files are deleted after " + length_text(*purge) : ""},
                "; ");
}

Texts row_of(const Survey& survey, const Destination& destination) {
  return {
      name(destination.name), some_of(texts_of(destination.addresses), ", "),
      joined({join(texts_of(destination.protocols), "/"), some_of(texts_of(destination.ports), ", ")}, " "),
      destination.until ? survey.until_text(*destination.until) : "", destination.reason};
}

void add_network(Section& section, const Survey& survey, const NetworkPolicy& policy) {
  Table table{{"Service", "Address", "Ports", "Until", "Purpose"}};
  std::size_t open = 0;
  for (const Destination& each : policy.destinations) {
    if (each.is_open_at(survey.now) && ++open <= kMostRows) table.rows.push_back(row_of(survey, each));
  }
  section.blocks.emplace_back(Subheading{"No internet"});
  section.add(
      say("Jobs reach only the cluster{}. Any other connection fails with `Connection refused`, so download "
          "data and install packages before you submit.",
          {open > 0 ? " and the services below" : ""}));
  section.add(std::move(table));
  if (open > kMostRows) section.add(say("There are {} more.", {std::to_string(open - kMostRows)}));
  if (policy.exception_ranges.empty()) return;
  section.add(
      say("For an exception, give {} a reason, an address within {}, the ports and protocols, an end date "
          "and a contact.",
          {support_text(survey), some_of(texts_of(policy.exception_ranges), " or ")}));
}

}  // namespace

Names hosts_with_role(const Survey& survey, NodeRole role) {
  Names hosts;
  for (const NodeKind& each : survey.other_kinds) {
    if (each.node->role == role) hosts.insert(hosts.end(), each.names.begin(), each.names.end());
  }
  return hosts;
}

Section login_nodes(const Survey& survey, Examples& examples) {
  Section section{"Login nodes"};
  if (survey.other_kinds.empty()) return section;
  section.add("These hosts are shared by all users, and run no jobs.");
  Table table{{"Host", "For", "Cores", "Memory", "Notes"}};
  for (const NodeKind& each : survey.other_kinds) {
    if (table.rows.size() == kMostRows) break;
    const Node& node = *each.node;
    table.rows.push_back({hosts_text(each.names), use_of(node.role), std::to_string(node.cores()),
                          size_text(node.installed_memory_mib.value_or(node.memory_mib)), node.description});
  }
  add_first_rows(section, std::move(table), survey.other_kinds.size(), "scontrol show nodes");
  const Names logins = hosts_with_role(survey, NodeRole::login);
  if (logins.empty()) return section;
  examples.show(
      section,
      say("Do not compute on {}. To try something out, get a shell on a compute node", {hosts_text(logins)}),
      examples.shell());
  add_guard(section, survey);
  return section;
}

Section file_systems(const Survey& survey, Examples& /*examples*/) {
  Section section{"File systems"};
  const auto& all = survey.hosts().file_systems;
  Table table{{"Path", "On", "Type", "Notes"}};
  Names everywhere;
  for (const FileSystem& each : all) {
    table.rows.push_back({name(each.path), hosts_of(survey, each), each.type, notes_on(each)});
    if (each.on_all_compute_nodes) everywhere.push_back(each.path);
  }
  section.add(std::move(table));
  if (std::ranges::any_of(all, &FileSystem::lacks_backup))
    section.add("Keep a copy elsewhere of what has no backup and would be hard to make again.");
  if (everywhere.size() == all.size()) return section;
  section.add(
      say("A job runs only on nodes that see its working folder and its output file, and is refused if there "
          "are none.{} `allot check job.sh` warns of other paths that its nodes would not see.",
          {everywhere.empty() ? Text{}
                              : say(" To be safe, submit from within {}.", {some_of(everywhere, " or ")})}));
  return section;
}

Section node_rules(const Survey& survey, Examples& /*examples*/) {
  Section section{"Rules on the compute nodes"};
  const HostRules& rules = survey.hosts();
  if (rules.private_tmp) {
    section.blocks.emplace_back(Subheading{"Temporary files"});
    const FileSystem* beneath = file_system_of(rules, rules.private_tmp->folder);
    section.add(
        say("Each job has a {} and a {} of its own on each node. They begin empty and are removed when the "
            "job ends, so copy out what you want to keep, and put the job's log elsewhere.{} What is in {} "
            "counts as the job's memory.",
            {name("/tmp"), name("/dev/shm"),
             beneath != nullptr ? say(" Its {} is kept on {}.", {name("/tmp"), name(beneath->path)}) : Text{},
             name("/dev/shm")}));
  }
  if (rules.ssh) {
    section.blocks.emplace_back(Subheading{"Logging in to a node"});
    section.add(
        say("`ssh NODE` works only while a job of yours runs there; `squeue --me` shows where that is. The "
            "session shares the job's CPUs and memory, and ends when the job does."));
  }
  if (rules.network) add_network(section, survey, *rules.network);
  return section;
}

}  // namespace allot::guide
