// scontrol's commands. Each takes the words after its keyword, prints its own errors, and returns the status.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/common/client.h"
#include "cli/json/option.h"

namespace allot::cli::scontrol {

struct Style {
  bool one_line = false;
  bool details = false;
  bool quiet = false;  // no word on jobs and nodes that are not there
  std::optional<json::Request> json;
};

using Words = std::span<const std::string>;

// `id` is empty for all.
[[nodiscard]] int show_jobs(const Style& style, std::string_view id);
[[nodiscard]] int show_steps(const Style& style, std::string_view id);
[[nodiscard]] int show_nodes(const Style& style, std::string_view hostlist);
[[nodiscard]] int show_partitions(const Style& style, std::string_view name);
[[nodiscard]] int show_reservations(const Style& style, std::string_view name);
[[nodiscard]] int show_licences(const Style& style, std::string_view name);
[[nodiscard]] int show_topology(const Style& style, std::string_view name);  // a switch, or nodes
[[nodiscard]] int show_config(const Style& style, std::string_view unused);

[[nodiscard]] int show(const Style& style, Words words);
[[nodiscard]] int ping(const Style& style, Words words);
[[nodiscard]] int completing(const Style& style, Words words);
[[nodiscard]] int write(const Style& style, Words words);

[[nodiscard]] int hold(const Style& style, Words words);
[[nodiscard]] int user_hold(const Style& style, Words words);
[[nodiscard]] int release(const Style& style, Words words);
[[nodiscard]] int requeue(const Style& style, Words words);
[[nodiscard]] int requeue_and_hold(const Style& style, Words words);
[[nodiscard]] int suspend(const Style& style, Words words);
[[nodiscard]] int resume(const Style& style, Words words);
[[nodiscard]] int update(const Style& style, Words words);
[[nodiscard]] int reboot(const Style& style, Words words);
[[nodiscard]] int cancel_reboot(const Style& style, Words words);

[[nodiscard]] int create(const Style& style, Words words);
[[nodiscard]] int delete_object(const Style& style, Words words);
[[nodiscard]] int reconfigure(const Style& style, Words words);

}  // namespace allot::cli::scontrol
