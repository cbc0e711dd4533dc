// A job's variables and the names of its files.
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <map>

#include "jobenv/file_names.h"
#include "jobenv/gpus.h"
#include "jobenv/variables.h"

namespace allot::jobenv {
namespace {

Share share(std::string node, std::uint32_t tasks, std::uint32_t cpus) {
  return {.node = std::move(node), .tasks = tasks, .cpus = IndexSet::range(0, cpus - 1)};
}

Job running(const ResourceRequest& resources = {}, Placement placement = {share("n1", 1, 1)}) {
  const Submission submission{.id = JobId{40},
                              .request = {.name = "train", .resources = resources, .work_dir = "/w"}};
  return {.id = JobId{40},
          .submission = std::make_shared<Submission>(submission),
          .state = JobState::running,
          .run = Run{.partition = "main", .placement = std::move(placement)}};
}

Job array_task() {
  Job job = running();
  Submission submission = *job.submission;
  submission.array_span = {{.count = 3, .first = 2, .last = 12, .step = 5}};
  job.submission = std::make_shared<Submission>(submission);
  job.id = JobId{42};
  job.array = {IndexSet::of({7})};
  return job;
}

std::map<std::string, std::string> by_name(const Environment& environment) {
  std::map<std::string, std::string> values;
  for (const std::string& variable : environment) {
    values[variable.substr(0, variable.find('='))] = variable.substr(variable.find('=') + 1);
  }
  return values;
}

auto variables_of(const Job& job) { return by_name(batch_variables(job, "allot", "ann")); }

TEST(Variables, DescribeAnUnevenPlacement) {
  auto values = variables_of(
      running({.tasks = 5, .cpus_per_task = 2}, {share("n1", 2, 4), share("n2", 2, 4), share("n3", 1, 2)}));
  EXPECT_EQ(values["SLURM_JOB_NODELIST"], "n[1-3]");
  EXPECT_EQ(values["SLURM_TASKS_PER_NODE"], "2(x2),1");
  EXPECT_EQ(values["SLURM_JOB_CPUS_PER_NODE"], "4(x2),2");
  EXPECT_EQ(values["SLURM_NPROCS"], "5");
  EXPECT_EQ(values["SLURM_CPUS_ON_NODE"], "4");
}

TEST(Variables, LeaveOutWhatWasNotAskedFor) {
  const auto values = variables_of(running());
  for (const auto* name : {"SLURM_NTASKS", "SLURM_CPUS_PER_TASK", "SLURM_STEP_ID", "SLURM_RESTART_COUNT",
                           "SLURM_ARRAY_TASK_ID", "SLURM_MEM_PER_NODE"}) {
    EXPECT_FALSE(values.contains(name)) << name;
  }
}

TEST(Variables, OfferAWholeNodeAsTaskSlots) {
  const Job job = running({.cpus_per_task = 4, .exclusive = true}, {share("n1", 1, 16)});
  EXPECT_EQ(variables_of(job)["SLURM_TASKS_PER_NODE"], "4");
}

TEST(Variables, TellOfTheArrayAndOfRestarts) {
  Job job = array_task();
  job.attempt = 2;
  auto values = variables_of(job);
  EXPECT_EQ(values["SLURM_JOB_ID"], "42");
  EXPECT_EQ(values["SLURM_ARRAY_JOB_ID"], "40");
  EXPECT_EQ(values["SLURM_ARRAY_TASK_ID"], "7");
  EXPECT_EQ(values["SLURM_ARRAY_TASK_STEP"], "5");
  EXPECT_EQ(values["SLURM_RESTART_COUNT"], "2");
}

TEST(Overlay, AgreesWithAMap) {
  EXPECT_TRUE(rc::check([] {
    const auto variables = rc::gen::container<Environment>(
        rc::gen::element<std::string>("A=1", "A=2", "AB=1", "B=", "B=x=y", "C=A=1"));
    const Environment base = overlay({}, *variables);
    const Environment overrides = *variables;
    auto expected = by_name(overrides);
    expected.merge(by_name(base));
    const Environment result = overlay(base, overrides);
    RC_ASSERT(by_name(result) == expected);
    RC_ASSERT(result.size() == expected.size());
  }));
}

TEST(FileNames, ExpandEachField) {
  const Whereabouts where{.user_name = "ann", .step = StepId{3}, .node = "n2", .node_index = 1, .task = 9};
  EXPECT_EQ(expand_pattern("%x %u %A %a %j %J %s %N %n %t", array_task(), where),
            "train ann 40 7 42 42.3 3 n2 1 9");
  EXPECT_EQ(expand_pattern("%3a %99999999999999999999j 5%% %z %", array_task(), where),
            "007 0000000042 5% %z %");
  EXPECT_EQ(expand_pattern("%J.%s", running(), {}), "40.batch");
  EXPECT_EQ(expand_pattern("a\\%j-%x", running(), {}), "a%j-%x");
}

TEST(FileNames, HaveSlurmsDefaults) {
  const JobFiles files = batch_files(running(), "ann");
  EXPECT_EQ(files.input, "/dev/null");
  EXPECT_EQ(files.output, "/w/slurm-40.out");
  EXPECT_EQ(files.error, files.output);
  EXPECT_EQ(batch_files(array_task(), "ann").output, "/w/slurm-40_7.out");
}

TEST(FileNames, VaryWithinAStepExactlyWhenTheySaySo) {
  EXPECT_TRUE(rc::check([] {
    const auto pattern = *rc::gen::container<std::string>(rc::gen::elementOf(std::string("%%%%2tnNjx\\.")));
    const auto here = expand_pattern(pattern, running(), {.node = "n1"});
    const auto there = expand_pattern(pattern, running(), {.node = "n2", .node_index = 1, .task = 1});
    RC_ASSERT(varies_within_step(pattern) == (here != there));
  }));
}

TEST(GpuVariables, NumberGpusAsTheRuntimeWill) {
  const auto variables = [](const char* cuda, const char* rocr) {
    using std::string;
    return Environment{string("CUDA_VISIBLE_DEVICES=") + cuda, string("GPU_DEVICE_ORDINAL=") + cuda,
                       string("ROCR_VISIBLE_DEVICES=") + rocr, "CUDA_DEVICE_ORDER=PCI_BUS_ID"};
  };
  const IndexSet own = IndexSet::of({1, 3});
  EXPECT_EQ(gpu_variables(own, {}), variables("1,3", "1,3"));
  EXPECT_EQ(gpu_variables(own, {.fenced = IndexSet::of({0, 2})}), variables("0,1", "0,1"));
  EXPECT_EQ(gpu_variables(IndexSet::of({3}), {.fenced = IndexSet::of({0, 2})}), variables("1", "1"));
  EXPECT_EQ(gpu_variables(own, {.under_rocm = true}), variables("0,1", "1,3"));
}

}  // namespace
}  // namespace allot::jobenv
