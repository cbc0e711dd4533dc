// The small files of /proc and /sys, any of which may vanish at any moment.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/result.h"

namespace allot::host {

// Empty if the file cannot be read.
[[nodiscard]] std::string read_small(const std::string& path);

// In one write, to a file that exists.
[[nodiscard]] Result<> write_small(const std::string& path, std::string_view text);

// The number that follows `key` at the start of a line: "anon 4096", "RssAnon:  4 kB". Else 0.
[[nodiscard]] std::uint64_t value_of(std::string_view text, std::string_view key);

struct Subfolder {
  std::string name;
  std::uint64_t inode = 0;
};

[[nodiscard]] Result<std::vector<Subfolder>> subfolders(const std::string& path);

[[nodiscard]] inline std::string parent_of(const std::string& path) {
  return path.substr(0, path.rfind('/'));
}

}  // namespace allot::host
