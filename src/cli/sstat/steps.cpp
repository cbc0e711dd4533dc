#include "cli/sstat/steps.h"

#include <algorithm>

#include "cli/common/attach.h"

namespace allot::cli::sstat {
namespace {

namespace session = wire::session;

constexpr Seconds kPatience{30};

}  // namespace

Result<session::UsageReport> ask_supervisor(RunId run, const std::string& node) {
  auto connection = attach(run, node, IfSilent::give_up);
  ALLOT_TRY(connection);
  ALLOT_TRY(connection->send(session::ToSupervisor{session::QueryUsage{}}));
  auto answer = connection->receive<session::FromSupervisor>(kPatience);
  ALLOT_TRY(answer);
  if (auto* report = std::get_if<session::UsageReport>(&*answer)) return std::move(*report);
  const auto* failed = std::get_if<session::Failed>(&*answer);
  return fail(failed != nullptr ? failed->message : "the node gave an answer of the wrong kind");
}

std::vector<Step> named_steps(const std::vector<wire::QueueRow>& jobs, const JobOrStep& id, bool all_steps) {
  std::vector<Step> named;
  for (const wire::QueueRow& row : jobs) {
    // One task of an array has the array's id as its own, and "$SLURM_JOB_ID.batch" means that task alone.
    if (id.step && !id.job.tasks && row.job.id != id.job.job) continue;
    std::vector<Step> steps = row.steps;
    std::sort(steps.begin(), steps.end(), [](const Step& a, const Step& b) {
      return std::pair{a.id != StepId::batch, a.id} < std::pair{b.id != StepId::batch, b.id};
    });
    std::erase_if(steps, [&](const Step& step) {
      return id.step ? step.id != *id.step : !all_steps && step.id == StepId::batch;
    });
    if (!all_steps && steps.size() > 1) steps.resize(1);
    named.insert(named.end(), steps.begin(), steps.end());
  }
  return named;
}

Result<std::vector<NodeReading>> read_usage(const Step& step) {
  std::vector<NodeReading> readings;
  for (const std::string& node : step.busy_nodes) {
    auto report = ask_supervisor(step.run, node);
    if (!report) return fail(node + ": " + report.error().message);
    for (session::StepUsage& used : report->steps) {
      if (used.step == step.id)
        readings.push_back({node, used.usage, used.memory_bytes, std::move(used.pids)});
    }
  }
  return readings;
}

Row row_of(const Step& step, const std::vector<NodeReading>& readings, accounting::UnitChoice units) {
  Row row;
  accounting::Measurement sum{.memory_now_bytes = 0};
  for (const NodeReading& reading : readings) {
    if (reading.usage.peak_memory_bytes > sum.usage.peak_memory_bytes) sum.peak_node = reading.node;
    sum.usage = combined(sum.usage, reading.usage);
    *sum.memory_now_bytes += reading.memory_bytes;
    row.nodes.push_back(reading.node);
    row.pids.insert(row.pids.end(), reading.pids.begin(), reading.pids.end());
  }
  if (readings.empty()) row.nodes = node_names(step.placement);  // it is just starting or ending
  row.step = &step;
  row.measured = std::move(sum);
  row.units = units;
  return row;
}

}  // namespace allot::cli::sstat
