// allot's own commands, apart from the reading of their options. Each returns the exit status.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/result.h"

namespace allot::cli {

enum class Style : std::uint8_t { text, json };

// What a cluster claims to have in place of this machine's real hardware.
struct Claim {
  std::optional<std::uint32_t> nodes;
  std::optional<std::uint32_t> cpus;  // of each node
  std::optional<std::uint64_t> memory_mib;
  std::string site_file;  // in place of those three; absolute by the time that a daemon is given it

  [[nodiscard]] bool any_hardware() const { return nodes || cpus || memory_mib; }
};

// `allot site check`: prints what is wrong with the file, or what it declares.
[[nodiscard]] int check_site(const std::string& path, Style style);
// For `up`: prints the file's findings on stderr, and if none is an error gives its absolute path.
[[nodiscard]] Result<std::string> accept_site(const std::string& path);

// An empty `state_dir` means the user's own cluster for `up`, and for `status` and `down` the one that
// Slurm's commands would reach.
[[nodiscard]] Result<int> up_in_background(const std::string& state_dir, const Claim& claim, Style style);
[[nodiscard]] Result<int> up_in_foreground(const std::string& state_dir, const Claim& claim);
[[nodiscard]] Result<int> up_for_command(const std::vector<std::string>& command, const Claim& claim);
[[nodiscard]] Result<int> status(const std::string& state_dir, Style style);
[[nodiscard]] Result<int> down(const std::string& state_dir, bool cancel_jobs, Style style);

}  // namespace allot::cli
