// [file_systems.NAME].
#include <fmt/core.h>

#include "site/read/hosts/parts.h"
#include "site/text/amounts.h"
#include "site/text/names.h"

namespace allot::site {
namespace {

constexpr std::size_t kMostFileSystems = 64;
constexpr std::size_t kLongestDescription = 200;
constexpr Seconds kUsualProbeTimeout = Minutes{2};

using Names = std::set<std::string, std::less<>>;

Parsed<std::string> folder_below_root(std::string_view text) {
  auto path = absolute_path(text);
  if (path && *path == "/")
    return mistake("every node has a / of its own",
                   R"(name where the file system is mounted, as in "/home")");
  return path;
}

Parsed<std::string> short_prose(std::string_view text) {
  auto words = prose(text);
  if (words && words->size() > kLongestDescription)
    return mistake(fmt::format("it is over {} bytes", kLongestDescription),
                   "users read it in a list; shorten it");
  return words;
}

Parsed<Seconds> positive_duration(std::string_view text) {
  auto time = duration(text);
  if (time && *time == Seconds{0}) return mistake("it is no time at all", R"(for never, write "unlimited")");
  return time;
}

void add_by_role(Section& section, const Value& roles, Names& nodes) {
  section.each_item(roles, [&](const Value& item) {
    NodeRole role{};
    const auto parse = [](std::string_view text) {
      return one_of(text, {"compute", "login", "interactive", "transfer"}).map([](std::size_t index) {
        return static_cast<NodeRole>(index);
      });
    };
    if (!section.take(item, role, parse)) return;
    for (const Node& node : section.draft().site.nodes) {
      if (node.role == role) nodes.insert(node.name);
    }
  });
}

// The three keys add up. With none of them it is on every node.
Names read_where(Section& section) {
  const Draft& draft = section.draft();
  Names nodes;
  if (const Value* roles = section.find("roles")) add_by_role(section, *roles, nodes);
  std::vector<std::string> partitions;
  section.read_names("partitions", partitions, simple_name, &draft.partitions);
  for (const std::string& name : partitions) {
    if (const Partition* partition = named(draft.site.partitions, name))
      nodes.insert(partition->nodes.begin(), partition->nodes.end());
  }
  std::vector<std::string> listed;
  // A partition's "all" leaves out the login nodes, but nobody means that of a file system.
  const bool says_all = read_node_list(section, "nodes", listed);
  if (says_all || !(section.has("roles") || section.has("partitions") || section.has("nodes")))
    return draft.nodes.names;
  nodes.insert(listed.begin(), listed.end());
  return nodes;
}

void read_nodes_of(Section& section, FileSystem& file_system) {
  Draft& draft = section.draft();
  Names nodes = read_where(section);
  read_node_list(section, "servers", file_system.servers);
  nodes.insert(file_system.servers.begin(), file_system.servers.end());
  if (nodes.empty() && !draft.findings.any_error()) {
    draft.findings.warning(
        section.place(),
        fmt::format("no node has {}, so every job that uses it is refused", file_system.name),
        "correct its roles, partitions or nodes");
  }
  file_system.on_all_compute_nodes = std::ranges::all_of(draft.site.nodes, [&](const Node& node) {
    return node.role != NodeRole::compute || nodes.contains(node.name);
  });
  std::size_t bytes = 0;
  for (const std::string& name : nodes) bytes += sizeof(std::string) + name.size();
  if (draft.afford(bytes, section.place())) file_system.nodes.assign(nodes.begin(), nodes.end());
}

void read_paths(Section& section, FileSystem& file_system, const HostRules& rules) {
  Findings& findings = section.draft().findings;
  section.require("path", R"(path = "/home")");
  const bool has_path = section.read("path", file_system.path, folder_below_root);
  file_system.mount_point = file_system.path;
  section.read("mount_point", file_system.mount_point, folder_below_root);
  if (!has_path) return;
  if (!lies_within(file_system.path, file_system.mount_point)) {
    findings.error(
        section.place("mount_point"),
        fmt::format("{} is not within {}", in_quotes(file_system.path), in_quotes(file_system.mount_point)),
        "name the mounted folder above the path, or leave mount_point out");
  }
  const auto same = std::ranges::find(rules.file_systems, file_system.path, &FileSystem::path);
  if (same == rules.file_systems.end()) return;
  findings.error(section.place("path"),
                 fmt::format("{} is also the path of {}", in_quotes(same->path), same->name),
                 "declare it once, with all the nodes that have it");
}

FileSystem read_file_system(const std::string& name, Section& section, const HostRules& rules) {
  FileSystem file_system{.name = name, .probe_timeout = kUsualProbeTimeout};
  read_paths(section, file_system, rules);
  read_nodes_of(section, file_system);
  section.read_name("type", file_system.type, folded_name);
  section.read("probe_timeout", file_system.probe_timeout, or_unlimited<positive_duration>);
  section.read("description", file_system.description, short_prose);
  if (bool backup = true; section.read("backup", backup, flag)) file_system.lacks_backup = !backup;
  section.read("purged_after", file_system.purged_after, or_unlimited<positive_duration>);
  return file_system;
}

}  // namespace

void read_file_systems(Section& top, HostRules& rules) {
  top.read_named("file_systems", simple_name, kMostFileSystems,
                 [&](const std::string& name, Section& section) {
                   rules.file_systems.push_back(read_file_system(name, section, rules));
                 });
}

}  // namespace allot::site
