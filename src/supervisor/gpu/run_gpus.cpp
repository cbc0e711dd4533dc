#include "supervisor/gpu/run_gpus.h"

#include <algorithm>
#include <cstdio>

#include "host/cgroups/device_fence.h"
#include "supervisor/gpu/sampler.h"

namespace allot::supervisor {
namespace {

IndexSet gpus_of(const host::Assignment& assignment) {
  const Share* share = share_on(assignment.launch.job.run->placement, assignment.node);
  return share != nullptr ? share->gpus : IndexSet{};
}

void log_open_gpu(const host::Assignment& assignment, const Error& error) {
  std::fprintf(stderr, "job %s can open GPUs that are not its own: %s\n",
               std::to_string(number(assignment.launch.job.id)).c_str(), error.message.c_str());
}

}  // namespace

RunGpus::RunGpus(host::EventLoop& loop, const host::Assignment& assignment, Fd sampler)
    : assignment_(assignment),
      own_(gpus_of(assignment)),
      run_(own_, Millis{0}),
      sampler_(std::move(sampler)) {
  const std::vector<std::string>& devices = assignment.launch.gpu_devices;
  view_.under_rocm =
      !own_.empty() && own_.front() < devices.size() && devices[own_.front()].starts_with("/dev/dri/");
  if (sampler_) sampler_watch_.emplace(loop, sampler_.get(), EPOLLIN, [this] { hear_sampler(); });
}

void RunGpus::fence_off_others(Tracker& tracker) {
  const std::vector<std::string>& files = assignment_.launch.gpu_devices;
  if (files.empty() || !host::can_fence(assignment_.cgroup)) return;
  std::set<dev_t> needed;
  std::map<std::uint32_t, dev_t> present;
  for (std::uint32_t gpu = 0; gpu < files.size(); ++gpu) {
    const auto device = host::device_number(files[gpu]);
    if (!device && !own_.contains(gpu)) log_open_gpu(assignment_, device.error());
    if (!device || !*device) continue;
    if (own_.contains(gpu)) needed.insert(**device);
    present.emplace(gpu, **device);
  }
  std::vector<std::uint32_t> fenced;
  std::set<dev_t> devices;
  for (const auto& [gpu, device] : present) {
    if (needed.contains(device)) continue;
    fenced.push_back(gpu);
    devices.insert(device);
  }
  if (devices.empty()) return;
  if (const auto done = tracker.fence_off(devices); !done) return log_open_gpu(assignment_, done.error());
  view_.fenced = IndexSet::of(std::move(fenced));
}

void RunGpus::begin_step(Plan& plan, const IndexSet& granted) {
  if (own_.empty() && assignment_.launch.gpu_devices.empty()) return;
  const ResourceRequest& asked = assignment_.launch.job.request().resources;
  const auto each =
      plan.is_batch() ? std::nullopt : jobenv::gpus_per_task(asked, plan.start.context.environment);
  std::vector<std::uint32_t> dealt;
  for (session::Task& task : plan.start.tasks) {
    const IndexSet gpus = each ? least_dealt(granted, *each, dealt) : granted;
    if (each) std::ranges::copy(gpus.values(), std::back_inserter(dealt));
    task.environment = jobenv::overlay(std::move(task.environment), jobenv::gpu_variables(gpus, view_));
  }
  GpuTally tally{each ? IndexSet::of(dealt) : granted, age()};
  steps_.emplace(plan.start.step, StepGpus{std::move(dealt), std::move(tally)});
}

jobenv::Environment RunGpus::variables() const {
  if (own_.empty() && assignment_.launch.gpu_devices.empty()) return {};
  return jobenv::gpu_variables(own_, view_);
}

// Steps may share their GPUs, so the tasks of the others count too.
IndexSet RunGpus::least_dealt(const IndexSet& among, std::uint32_t count,
                              const std::vector<std::uint32_t>& just_dealt) const {
  std::map<std::uint32_t, std::size_t> tasks_on;
  for (const std::uint32_t gpu : just_dealt) ++tasks_on[gpu];
  for (const auto& [id, step] : steps_) {
    for (const std::uint32_t gpu : step.dealt) ++tasks_on[gpu];
  }
  std::vector<std::uint32_t> gpus = among.values();
  std::ranges::stable_sort(gpus, {}, [&](std::uint32_t gpu) { return tasks_on[gpu]; });
  gpus.resize(std::min<std::size_t>(count, gpus.size()));
  return IndexSet::of(std::move(gpus));
}

Usage RunGpus::of_step(StepId step, const Usage& usage) const {
  const auto found = steps_.find(step);
  return found == steps_.end() ? usage : found->second.tally.fill(usage, age());
}

void RunGpus::hear_sampler() {
  const auto readings = receive_gpu_readings(sampler_.get());
  if (!readings) return sampler_watch_.reset();
  if (readings->empty()) return;
  run_.see(*readings, age());
  for (auto& [id, step] : steps_) step.tally.see(*readings, age());
}

}  // namespace allot::supervisor
