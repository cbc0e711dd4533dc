// A cgroup for the run, with its limits, and one beneath it for each step.
#include "host/cgroups/device_fence.h"
#include "supervisor/track/tracker.h"

namespace allot::supervisor {
namespace {

class CgroupTracker final : public Tracker {
 public:
  explicit CgroupTracker(host::Cgroup run) : run_(std::move(run)) {}

  Result<> fence_off(const std::set<dev_t>& devices) override {
    ALLOT_TRY(host::fence_off(run_.place(), devices));
    fenced_ = true;
    return {};
  }

  Result<host::CgroupPlace> make_annex(const std::string& name) override {
    const host::Cgroup annex{place_of(name)};
    ALLOT_TRY(annex.create());
    return entry_to(annex);
  }

  host::MemoryReading memory(StepId step) override { return cgroup_of(step).memory(); }
  [[nodiscard]] std::uint64_t oom_kills(StepId step) const override { return cgroup_of(step).oom_kills(); }
  [[nodiscard]] Millis longest_pause() const override { return Seconds{1}; }

 private:
  // A step has no cpuset or devices of its own: its tasks are within the run's.
  [[nodiscard]] host::CgroupPlace place_of(const std::string& name) const {
    host::CgroupPlace place = run_.place().child(name);
    place.cpuset_path.clear();
    place.devices_path.clear();
    return place;
  }
  [[nodiscard]] host::Cgroup cgroup_of(StepId step) const {
    return host::Cgroup{place_of(step == StepId::batch ? "batch" : std::to_string(number(step)))};
  }

  [[nodiscard]] host::CgroupPlace entry_to(const host::Cgroup& cgroup) const {
    host::CgroupPlace entry = cgroup.place();
    entry.cpuset_path = run_.place().cpuset_path;
    if (fenced_) entry.devices_path = run_.place().devices_path;
    return entry;
  }

  Result<host::Birth> fork_into(StepId step, std::uint64_t limit_bytes) override {
    const host::Cgroup cgroup = cgroup_of(step);
    ALLOT_TRY(cgroup.create());
    if (limit_bytes > 0) ALLOT_TRY(cgroup.limit_memory(limit_bytes));
    return host::Cgroup{entry_to(cgroup)}.fork_into();
  }

  std::vector<pid_t> list(StepId step) override { return cgroup_of(step).processes(); }
  std::vector<pid_t> list_enclosed() override { return run_.processes(); }
  void kill_enclosed(StepId step) override { cgroup_of(step).kill(); }
  void remove_step(StepId step) override { cgroup_of(step).remove(); }

  bool remove_run() override {
    if (run_.remove()) return true;
    run_.kill();
    return false;
  }

  host::Cgroup run_;
  bool fenced_ = false;
};

}  // namespace

Result<std::unique_ptr<Tracker>> track_by_cgroup(const host::CgroupPlace& place, std::uint64_t limit_bytes,
                                                 const IndexSet& cpus) {
  const host::Cgroup run{place};
  const auto made =
      run.create(cpus)
          .and_then([&] { return limit_bytes > 0 ? run.limit_memory(limit_bytes) : Result<>{}; })
          .and_then([&] { return run.delegate(false); });
  if (made) return std::make_unique<CgroupTracker>(run);
  run.remove();
  return fail("cannot make the job's cgroup: " + made.error().message);
}

}  // namespace allot::supervisor
