#include "model/hosts/file_systems.h"

#include "base/text/hostlist.h"
#include "base/text/paths.h"
#include "base/text/strings.h"
#include "model/hosts/rules.h"

namespace allot {
namespace {

constexpr std::size_t kLongestHostList = 100;

std::string days_or_hours(Seconds time) {
  const auto hours = std::chrono::floor<std::chrono::hours>(time).count();
  if (hours == 0) return "less than an hour";
  const bool in_days = hours % 24 == 0;
  const auto count = in_days ? hours / 24 : hours;
  return std::to_string(count) + (in_days ? " day" : " hour") + (count == 1 ? "" : "s");
}

}  // namespace

bool lies_within(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) &&
         (path.size() == folder.size() || path[folder.size()] == '/' || folder == "/");
}

const FileSystem* file_system_of(const HostRules& rules, std::string_view path) {
  if (rules.file_systems.empty() || !path.starts_with('/')) return nullptr;
  const std::string plain = plainest_path(path);
  const FileSystem* deepest = nullptr;
  for (const FileSystem& each : rules.file_systems) {
    if (lies_within(plain, each.path) && (deepest == nullptr || each.path.size() > deepest->path.size()))
      deepest = &each;
  }
  return deepest;
}

bool is_mounted_on(const FileSystem& file_system, std::string_view node) {
  return std::binary_search(file_system.nodes.begin(), file_system.nodes.end(), node);
}

std::string where_mounted(const FileSystem& file_system) {
  const std::string lead = "file system " + file_system.name + ", which is mounted ";
  if (file_system.on_all_compute_nodes) return lead + "on every compute node";
  if (file_system.nodes.empty()) return lead + "on no node";
  std::vector<std::string> nodes = file_system.nodes;
  std::sort(nodes.begin(), nodes.end(), host_before);
  std::string list = compress_hostlist(nodes);
  if (list.size() > kLongestHostList)
    list = nodes.front() + " and " + std::to_string(nodes.size() - 1) + " more";
  return lead + "only on " + list;
}

std::string path_and_traits(const FileSystem& file_system) {
  std::vector<std::string> traits;
  if (!file_system.description.empty()) traits.push_back(file_system.description);
  if (file_system.lacks_backup) traits.emplace_back("no backup");
  if (file_system.purged_after) traits.push_back("purged after " + days_or_hours(*file_system.purged_after));
  return traits.empty() ? file_system.path : file_system.path + " (" + join(traits, "; ") + ')';
}

}  // namespace allot
