// What a real Slurm's commands print. Each part of an input is one command's output, with '|' for the mark.
#include "advice/why/on_slurm.h"
#include "base/check.h"
#include "slurm/read/history.h"
#include "slurm/read/outlook.h"
#include "slurm/read/snapshot.h"
#include "slurm/read/standing.h"
#include "slurm/read/trial.h"
#include "target.h"

namespace allot::fuzz {
namespace {

std::vector<Result<slurm::Output>> outputs_of(std::string_view input, std::size_t count) {
  std::vector<Result<slurm::Output>> outputs;
  for (const std::string& text : parts_of(input, count)) {
    const std::string lines = text.empty() || text.ends_with('\n') ? text : text + '\n';
    outputs.emplace_back(
        slurm::Output{.command = "slurm", .text = lines, .errors = lines, .mark = "|", .taken = kNow});
  }
  return outputs;
}

slurm::LiveSite two_nodes() {
  slurm::LiveSite live{.site = {.partitions = {{.name = "main", .all_nodes = true}}},
                       .traits = {.schedules_memory = true}};
  for (const char* name : {"n1", "n2"})
    live.site.nodes.push_back(
        {.name = name, .cores_per_socket = 8, .memory_mib = 1000, .gpus = {"a100", "v100"}});
  return slurm::completed(live);
}

// squeue, sinfo and `scontrol show job`, and what `allot why` makes of them.
bool slurm_queue(std::string_view input) {
  const auto outputs = outputs_of(input, 3);
  auto jobs =
      slurm::read_queue(outputs[0], slurm::Scope::queue).or_else([&](const Error& /*of_fewer_fields*/) {
        return slurm::read_queue(outputs[0], slurm::Scope::some_jobs);
      });
  const auto loads = slurm::read_nodes(outputs[1]);
  if (!jobs || jobs->empty() || !loads) return false;
  std::ignore = slurm::add_details(jobs->back(), *outputs[2]);
  const Snapshot snapshot = slurm::snapshot_of(two_nodes(), *jobs, *loads, kNow);
  std::map<std::string, std::uint64_t> held_cpus;
  for (const QueueRow& row : snapshot.jobs) {
    if (!row.job.run || row.job.state != JobState::running) continue;
    for (const Share& share : row.job.run->placement)
      ALLOT_CHECK((held_cpus[share.node] += share.cpus.size()) <= 8);
  }
  const slurm::Listed& last = jobs->back();
  if (last.job.state != JobState::pending) return true;
  const advice::Hearsay hearsay{.reason_of = [&](JobId) { return last.reason; },
                                .expected_start = last.expected_start,
                                .script = [] { return std::nullopt; }};
  ALLOT_CHECK(!advice::why_on_slurm(snapshot, last.job.id, last.job.user(), hearsay).summary.empty());
  return true;
}

bool slurm_history(std::string_view input) {
  const auto rows = slurm::read_accounted(*outputs_of(input, 1)[0], true);
  if (!rows) return false;
  ALLOT_CHECK(
      std::ranges::is_sorted(*rows, {}, [](const slurm::Accounted& row) { return row.record.job.run_id(); }));
  for (const slurm::Accounted& row : *rows) ALLOT_CHECK(row.record.job.elapsed(kNow) >= Seconds{0});
  return !rows->empty();
}

// scontrol and sacctmgr.
bool slurm_site(std::string_view input) {
  const auto outputs = outputs_of(input, slurm::site_queries(std::nullopt).size());
  const auto live = slurm::read_live_site(outputs, std::nullopt);
  if (live) ALLOT_CHECK(!slurm::completed(*live).site.partitions.empty());
  return live.has_value();
}

// sshare, sprio, `sbatch --test-only`, and what the dashboard asks of sinfo and squeue.
bool slurm_standing(std::string_view input) {
  const auto output = outputs_of(input, 1)[0];
  std::ignore = std::tuple{slurm::read_factors(output), slurm::read_trial(output), slurm::read_vitals(output),
                           slurm::read_planned_nodes(output)};
  const auto shares = slurm::read_shares(output);
  if (shares) std::ignore = slurm::snapshot_of(two_nodes().site, *shares, {UserId{1000}, "ada"}, kNow);
  return shares && !shares->empty();
}

}  // namespace

Targets slurm_targets() {
  return {{"slurm_queue", slurm_queue},
          {"slurm_history", slurm_history},
          {"slurm_site", slurm_site},
          {"slurm_standing", slurm_standing}};
}

}  // namespace allot::fuzz
