// submit-many COUNT PARTITION: submits so many separate jobs of 40 shapes, for bench/dashboard. To start
// sbatch for each would take minutes.
#include <fmt/core.h>

#include <atomic>
#include <thread>

#include "base/text/strings.h"
#include "cli/common/failure_text.h"

namespace {

using namespace allot;

constexpr std::size_t kSubmitters = 32;  // they share commits

wire::call::Submit job(std::uint32_t index, const std::string& partition) {
  JobRequest request{.name = fmt::format("sweep-{}", index),
                     .partitions = {partition},
                     .resources = {.cpus_per_task = 8 + (index % 8)},
                     .time_limit = Minutes{60 * (1 + (index % 5))},
                     .work_dir = "/",
                     .files = {.output = "/dev/null"}};
  return {cli::fresh_token(), std::move(request), {.script = "#!/bin/sh\nexec sleep 100000\n"}};
}

}  // namespace

int main(int argc, char** argv) {
  const auto count = argc == 3 ? parse_u32(argv[1]) : std::nullopt;
  if (!count) {
    fmt::print(stderr, "usage: submit-many COUNT PARTITION\n");
    return 2;
  }
  std::atomic<std::uint32_t> next = 0;
  std::atomic<bool> has_failed = false;
  std::vector<std::jthread> submitters;
  while (submitters.size() < kSubmitters) {
    submitters.emplace_back([&] {
      for (std::uint32_t index = next++; index < *count && !has_failed; index = next++) {
        const auto answer = cli::ask<wire::Submitted>(job(index, argv[2]));
        if (!answer && !has_failed.exchange(true))
          fmt::print(stderr, "{}\n", cli::slurm_message(answer.error()));
      }
    });
  }
  submitters.clear();
  return has_failed ? 1 : 0;
}
