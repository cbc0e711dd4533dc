// [file_systems.NAME]: what is mounted where.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"

namespace allot {

struct HostRules;

struct FileSystem {
  std::string name;
  std::string path;  // absolute, in its plainest spelling, and not "/"
  // Those that have it, sorted as strings. Empty in a NodeRules, which lists only the node's own.
  std::vector<std::string> nodes;
  bool on_all_compute_nodes = false;  // so it bears on no job's placement
  std::string mount_point;            // `path`, or the folder above it that is mounted
  std::string type;                   // as the kernel calls it; empty if any will do
  std::vector<std::string> servers;   // of `nodes`: it is a folder of their own there, and is not watched
  std::optional<Seconds> probe_timeout;
  // These three are only told to users.
  std::string description;
  bool lacks_backup = false;
  std::optional<Seconds> purged_after;

  friend bool operator==(const FileSystem&, const FileSystem&) = default;
  static void fields(auto& s, auto& f) {
    f(1, s.name)(2, s.path)(3, s.nodes)(4, s.on_all_compute_nodes)(5, s.mount_point)(6, s.type)(7, s.servers);
    f(8, s.probe_timeout)(9, s.description)(10, s.lacks_backup)(11, s.purged_after);
  }
};

// Whether `path` is `folder` or lies beneath it. Requires: both are absolute, in their plainest spelling.
[[nodiscard]] bool lies_within(std::string_view path, std::string_view folder);

// The one with the longest path that `path` lies within, once "." and ".." are taken out of it. No link is
// followed. Null if there is none, or the path is relative.
[[nodiscard]] const FileSystem* file_system_of(const HostRules& rules, std::string_view path);

// Requires: it is the site's, and not from a NodeRules.
[[nodiscard]] bool is_mounted_on(const FileSystem& file_system, std::string_view node);

// "file system project, which is mounted only on login[01-02],transfer01". A long list is cut short.
[[nodiscard]] std::string where_mounted(const FileSystem& file_system);

// What to know before choosing it: "/bigwork (for running jobs; no backup; purged after 30 days)".
[[nodiscard]] std::string path_and_traits(const FileSystem& file_system);

}  // namespace allot
