// A site whose nodes differ in their file systems.
#pragma once

#include "model/hosts/rules.h"
#include "test_cluster.h"

namespace allot::test {

inline FileSystem mounted(const std::string& name, std::vector<std::string> nodes) {
  return {.name = name, .path = '/' + name, .nodes = std::move(nodes)};
}

inline FileSystem everywhere(const std::string& name) {
  FileSystem file_system = mounted(name, {"login", "n1", "n2", "n3", "n4"});
  file_system.on_all_compute_nodes = true;
  return file_system;
}

// n1 to n4 with 4 CPUs each in "main", of which n3 and n4 are in "late" too.
inline Site site_with(std::vector<FileSystem> file_systems) {
  Site site = nodes(4, 4);
  site.partitions.push_back({.name = "late", .nodes = {"n3", "n4"}});
  if (!file_systems.empty())
    site.host_rules = std::make_shared<const HostRules>(HostRules{.file_systems = std::move(file_systems)});
  return site;
}

// /home is on every node, /project on none that computes, and /fast on n1 and n2.
inline Site mixed_site() {
  return site_with({everywhere("home"), mounted("project", {"login"}), mounted("fast", {"n1", "n2"})});
}

inline Ask job_in(const std::string& folder, const std::string& output = "") {
  Ask ask = job();
  ask.request.work_dir = folder;
  ask.request.files.output = output;
  return ask;
}

}  // namespace allot::test
