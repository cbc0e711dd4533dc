// A run's GPUs. Harmless devices stand in for their files, and tests/stand_ins/nvml.cpp for NVML.
#include "fixture.h"

namespace allot::agent {
namespace {

constexpr std::uint64_t kMib = 1 << 20;
constexpr const char* kShow =
    R"(echo "$CUDA_VISIBLE_DEVICES|$ROCR_VISIBLE_DEVICES|$GPU_DEVICE_ORDINAL" >> out; )";
constexpr const char* kOpen = "for f in nvidia?; do head -c1 $f >/dev/null 2>&1 && echo $f; done >> out; ";

class GpuTest : public AgentTest {
 public:
  GpuTest() {
    request.files.append = true;
    for (const char* name : {"/nvidia0", "/nvidia1", "/nvidia2"}) gpu_devices.push_back(folder + name);
  }

  void make_device_files() const {
    std::size_t gpu = 0;
    for (const char* device : {"/dev/zero", "/dev/full", "/dev/random"}) {
      std::filesystem::create_symlink(device, gpu_devices[gpu++]);
    }
  }

  [[nodiscard]] bool can_fence() const {
    const bool has_controller = agent->containment() == wire::Containment::cgroup_v2 ||
                                (agent->containment() == wire::Containment::cgroup_v1 &&
                                 ::access("/sys/fs/cgroup/devices", W_OK) == 0);
    return ::geteuid() == 0 && has_controller;
  }

  void run(const std::string& script) {
    launch(script);
    await_end();
  }

  // Of the script, as sstat would ask for it.
  [[nodiscard]] Usage usage_now() const {
    auto sstat = attach(self.user);
    next<session::Attached>(sstat);
    EXPECT_TRUE(sstat.send(session::ToSupervisor{session::QueryUsage{}}));
    const auto report = next<session::UsageReport>(sstat);
    return report.steps.empty() ? Usage{} : report.steps.back().usage;
  }

  IndexSet& own = placement.front().gpus;
};

TEST_F(GpuTest, NamesTheJobsOwnWhateverItInherited) {
  own = IndexSet::of({1, 2});
  context.environment.emplace_back("CUDA_VISIBLE_DEVICES=0");
  run(std::string(kShow) + "echo $SLURM_JOB_GPUS $SLURM_GPUS_ON_NODE $CUDA_DEVICE_ORDER");
  EXPECT_EQ(output(), "1,2|1,2|1,2\n1,2 2 PCI_BUS_ID\n");
}

TEST_F(GpuTest, HidesThemAllFromAJobThatHasNone) {
  run("echo \"${CUDA_VISIBLE_DEVICES-unset}|${SLURM_JOB_GPUS-unset}\"");
  EXPECT_EQ(output(), "|unset\n");
}

TEST_F(GpuTest, SetsNothingOnANodeWithoutAny) {
  gpu_devices.clear();
  run("echo ${CUDA_VISIBLE_DEVICES-unset}");
  EXPECT_EQ(output(), "unset\n");
}

TEST_F(GpuTest, FencesOffTheOthersAndThenCountsFromZero) {
  if (!can_fence()) GTEST_SKIP() << "needs root and a device controller";
  make_device_files();
  own = IndexSet::of({2});
  launch(std::string(kShow) + kOpen + "echo $SLURM_JOB_GPUS; sleep 1000");
  await_output("\n2\n");
  grant_step();
  const auto srun = start_step(std::string(kShow) + kOpen);
  inbox.await<report::StepEnded>();
  EXPECT_EQ(output(), "0|0|0\nnvidia2\n2\n0|0|0\nnvidia2\n");
}

TEST_F(GpuTest, FencesOffAllFromAJobThatHasNone) {
  if (!can_fence()) GTEST_SKIP() << "needs root and a device controller";
  make_device_files();
  run(std::string(kOpen) + "head -c1 /dev/urandom | wc -c");
  EXPECT_EQ(output(), "1\n");
}

TEST_F(GpuTest, DealsThemOutToTasks) {
  own = IndexSet::of({0, 2});
  placement.front().tasks = 2;
  request.kind = JobKind::detached;
  request.resources.gpus = GpuRequest{GpuRequest::Per::task, 1};
  launch("");
  grant_step();
  const auto srun = start_step(kShow, 2);
  inbox.await<report::StepEnded>();
  EXPECT_TRUE(output() == "0|0|0\n2|2|2\n" || output() == "2|2|2\n0|0|0\n") << output();
}

TEST_F(GpuTest, MeasuresOnlyTheJobsOwn) {
  own = IndexSet::of({0, 2});
  write("gpus", "7 2 50 300 0 A\n8 1 100 9000 0 B\n9 0 0 100 0 C\n");
  launch("until [ -e end ]; do sleep 0.05; done");
  await([&] { return usage_now().gpu_busy > 0ms; });
  EXPECT_EQ(usage_now().peak_gpu_memory_bytes, 400 * kMib);
  write("gpus", "7 2 50 700 0 A\n8 1 100 9000 0 B\n9 0 0 100 0 C\n");
  await([&] { return usage_now().peak_gpu_memory_bytes == 800 * kMib; });
  write("end", "");

  EXPECT_EQ(inbox.await<report::StepEnded>().usage.peak_gpu_memory_bytes, 800 * kMib);
  const auto ended = await_end();
  const Sample& last = ended.samples.back();
  EXPECT_EQ(ended.usage.peak_gpu_memory_bytes, 800 * kMib);
  EXPECT_EQ(last.gpu_memory_bytes, 800 * kMib);
  EXPECT_GT(last.gpu_busy, 0ms);
  EXPECT_LE(last.gpu_busy, last.since_start / 2 + 1ms);
}

TEST_F(GpuTest, MeasuresByPciOrderWhereFilesAreNotKnown) {
  own = IndexSet::of({0});
  gpu_devices = {"", ""};
  write("gpus", "9 0 0 100 0 A\n7 1 -1 300 0 B\n");
  launch("sleep 1000");
  await([&] { return usage_now().peak_gpu_memory_bytes.has_value(); });
  EXPECT_EQ(usage_now().peak_gpu_memory_bytes, 300 * kMib);
  EXPECT_EQ(usage_now().gpu_busy, std::nullopt);
}

TEST_F(GpuTest, RunsUnmeasuredWithoutADriver) {
  own = IndexSet::of({0});
  launch("true");
  const auto ended = await_end();
  EXPECT_TRUE(ended.exit.ok());
  EXPECT_EQ(ended.usage.gpu_busy, std::nullopt);
  EXPECT_EQ(ended.usage.peak_gpu_memory_bytes, std::nullopt);
}

}  // namespace
}  // namespace allot::agent
