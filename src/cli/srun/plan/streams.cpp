#include "cli/srun/plan/streams.h"

#include "base/text/strings.h"
#include "jobenv/file_names.h"

namespace allot::cli::srun {
namespace {

using Kind = wire::session::Route::Kind;

struct Setting {
  const Job& job;
  const std::string& work_dir;
  std::uint32_t tasks = 0;
  jobenv::Whereabouts where;
};

// `needs_srun`: the bytes must pass through srun even on their way to a file of the task's own.
Stream stream_for(std::string_view mode, const Setting& setting, bool needs_srun) {
  Stream relayed{{Kind::relay}};
  if (mode.empty() || equals_ignoring_case(mode, "all")) return relayed;
  if (equals_ignoring_case(mode, "none") || mode == "/dev/null") return {};
  if (const auto rank = parse_u32(mode); rank && *rank < setting.tasks) {
    return *rank == setting.where.task ? relayed : Stream{};
  }
  std::string name = jobenv::expand_pattern(mode, setting.job, setting.where);
  if (!jobenv::varies_within_step(mode)) return {{Kind::relay}, std::move(name)};
  if (!needs_srun) return {{Kind::file, std::move(name)}};
  return {{Kind::relay}, name.starts_with('/') ? name : setting.work_dir + '/' + name};
}

TaskStreams streams_for(const submit::Options& options, const Setting& setting) {
  if (options.step.pty) {
    const Stream stream{{setting.where.task == 0 ? Kind::relay : Kind::null_device}};
    return {stream, stream, stream};
  }
  const JobFiles& files = options.job.files;
  const bool label = options.step.label;
  return {stream_for(files.input, setting, false), stream_for(files.output, setting, label),
          stream_for(files.error.empty() ? files.output : files.error, setting, label)};
}

}  // namespace

std::vector<TaskStreams> plan_streams(const submit::Options& options, const StepFacts& facts,
                                      const std::string& work_dir) {
  Setting setting{facts.job, work_dir, task_count(facts.layout), {facts.user_name, facts.step.id}};
  std::vector<TaskStreams> streams(setting.tasks);
  for (const NodeTasks& node : facts.layout) {
    setting.where.node = node.share.node;
    for (const std::uint32_t rank : node.ranks) {
      setting.where.task = rank;
      streams[rank] = streams_for(options, setting);
    }
    ++setting.where.node_index;
  }
  return streams;
}

}  // namespace allot::cli::srun
