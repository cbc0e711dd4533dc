// The commands that make a cluster of many machines, and say who belongs to it. Each returns the exit status.
#pragma once

#include "cli/allot/commands.h"
#include "wire/calls.h"

namespace allot::cli {

inline constexpr Seconds kUsualTokenLife = std::chrono::hours{2};

// An empty member leaves what the state folder has, or gives the default.
struct Setup {
  std::string state_dir;
  std::string name;
  std::string listen;
  std::string controller;
  std::string token;  // "-" for standard input
  std::optional<Seconds> certificate_life;
  Claim claim;
  bool start = true;
};

// A daemon that runs on the folder is stopped meanwhile.
[[nodiscard]] Result<int> init(const Setup& setup, Style style);
[[nodiscard]] Result<int> join(const Setup& setup, Style style);

// As for `status`, an empty `state_dir` means the cluster that Slurm's commands would reach.
[[nodiscard]] Result<int> make_token(const std::string& state_dir, const wire::call::MakeToken& call,
                                     Style style);
[[nodiscard]] Result<int> revoke(const std::string& state_dir, const wire::call::Revoke& call, Style style);
[[nodiscard]] Result<int> list_hosts(const std::string& state_dir, Style style);

}  // namespace allot::cli
