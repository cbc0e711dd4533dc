// The figures of sreport and seff, from runs at known times.
#include <gtest/gtest.h>

#include <numeric>

#include "cli/seff/efficiency.h"
#include "cli/sreport/layout.h"

namespace allot::cli::sreport {
namespace {

using Kind = Resource::Kind;

constexpr Instant kNoon{Seconds{1'800'014'400}};
constexpr UserId kAda{61001};  // these two have no name
constexpr UserId kBob{61002};

Instant at(int minutes) { return kNoon + Minutes{minutes}; }

IndexSet first(std::uint32_t count) {
  std::vector<std::uint32_t> values(count);
  std::iota(values.begin(), values.end(), 0U);
  return IndexSet::of(values);
}

struct Stay {
  UserId user = kAda;
  std::string account = "lab";
  std::uint32_t cpus = 1;
  int eligible = 0;  // these three in minutes after noon
  int start = 0;
  std::optional<int> end;
  std::uint32_t gpus = 0;
  std::string licences;
};

Job job_of(const Stay& stay) {
  Submission submission{.id = JobId{7}, .owner = {stay.user, GroupId{61100}}, .asked = {.cpus = stay.cpus}};
  submission.request.account = stay.account;
  submission.request.licences = stay.licences;
  Job job{.id = JobId{7},
          .submission = std::make_shared<Submission>(submission),
          .state = stay.end ? JobState::completed : JobState::running};
  job.eligible = at(stay.eligible);
  job.run = Run{.start = at(stay.start), .placement = {{"n1", 1, first(stay.cpus), 1024, first(stay.gpus)}}};
  if (stay.end) job.outcome = Outcome{at(*stay.end)};
  return job;
}

// Two nodes of ten CPUs, reported on from noon to two o'clock, at three.
class Reports : public testing::Test {
 protected:
  Reports() {
    cluster.site.nodes = {
        {.name = "n1", .cores_per_socket = 10, .memory_mib = 8192, .gpus = {"a100", "v100"}},
        {.name = "n2", .cores_per_socket = 10, .memory_mib = 8192},
        {.name = "head", .cores_per_socket = 64, .role = NodeRole::login}};
    cluster.site.partitions = {{.name = "main", .nodes = {"n1", "n2"}, .billing = {{{Kind::cpu}, 2}}}};
    cluster.site.accounts = {
        {.name = "root"}, {.name = "lab", .parent = "root"}, {.name = "sub", .parent = "lab"}};
    cluster.site.licences = {{.name = "matlab", .count = 4}};
    cluster.nodes.resize(3);
    question.style = {.layout = accounting::TableStyle::Layout::delimited, .header = false};
  }

  std::string text(Report report, std::string_view format) {
    question.report = report;
    question.format = comma_list(format);
    Ledger ledger{cluster.site, question.resources, question.period, now};
    for (const Job& job : jobs) ledger.add(job);
    return report_text(question, "c", rows_of(question, ledger, cluster, began)).value();
  }

  wire::ClusterState cluster;
  Question question{.period = {at(0), at(120)}};
  std::vector<Job> jobs;
  Instant began = at(-1000);
  Instant now = at(180);
};

TEST_F(Reports, CountOnlyWhatFallsInThePeriod) {
  jobs = {job_of({.cpus = 2, .start = -30, .end = 10}), job_of({.cpus = 3, .start = 100}),
          job_of({.start = -30, .end = -1})};
  EXPECT_EQ(text(Report::top_users, "login,used"), "61001|80\n");
  now = at(110);
  EXPECT_EQ(text(Report::top_users, "login,used"), "61001|50\n");
}

TEST_F(Reports, LeaveOutSuspensions) {
  jobs = {job_of({.end = 60})};
  jobs[0].run->suspended_for = Minutes{15};
  EXPECT_EQ(text(Report::top_users, "used"), "45\n");
}

TEST_F(Reports, AddAccountsUpTheirTree) {
  jobs = {job_of({.end = 10}), job_of({.user = kBob, .account = "SUB", .end = 30}),
          job_of({.account = "gone", .end = 5})};
  question.tree = true;
  EXPECT_EQ(text(Report::accounts_by_user, "account,login,used"),
            "root||45\n gone||5\n  gone|61001|5\n lab||40\n  lab|61001|10\n  sub||30\n   sub|61002|30\n");
  question.accounts = {"sub"};
  EXPECT_EQ(text(Report::accounts_by_user, "account,login,used"), "sub||30\n sub|61002|30\n");
  question = {.period = question.period, .users = {"61001"}, .style = question.style};
  EXPECT_EQ(text(Report::accounts_by_user, "account,used"), "gone|5\nlab|10\n");
}

TEST_F(Reports, RankUsers) {
  jobs = {job_of({.end = 10}), job_of({.user = kBob, .end = 12}), job_of({.account = "sub", .end = 5})};
  EXPECT_EQ(text(Report::users_by_account, "login,account,used"),
            "61002|lab|12\n61001|lab|10\n61001|sub|5\n");
  question.group = true;
  question.top_count = 1;
  EXPECT_EQ(text(Report::top_users, "login,account,used"), "61001|lab, sub|15\n");
}

TEST_F(Reports, SplitTheClustersTime) {
  jobs = {job_of({.cpus = 10, .eligible = 0, .start = 30, .end = 90})};
  cluster.nodes[1].status = {.availability = Availability::down, .reason_time = at(100)};
  cluster.site.reservations = {{.nodes = {"n2"}, .start = at(-10), .end = at(10), .maintenance = true}};
  cluster.reservations = {{.occurrence = {at(-10), at(10)}}};
  EXPECT_EQ(text(Report::utilization, "alloc,down,plannedd,planned,idle,reported,trescount"),
            "600|200|100|300|1200|2400|20\n");
  question.time = {.unit = Minutes{60}, .percent = true};
  EXPECT_EQ(text(Report::utilization, "alloc,reported"), "10(25.00%)|40(100.00%)\n");
}

TEST_F(Reports, HaveNothingFromBeforeTheCluster) {
  began = at(60);
  EXPECT_EQ(text(Report::utilization, "reported"), "1200\n");
  began = at(150);
  EXPECT_EQ(text(Report::utilization, "reported"), "");
}

TEST_F(Reports, CountEachResource) {
  jobs = {job_of({.end = 10, .gpus = 1, .licences = "matlab:3"})};
  jobs[0].run->billing = 7;
  question.resources = {{Kind::memory},      {Kind::billing},     {Kind::gpu},
                        {Kind::gpu, "a100"}, {Kind::gpu, "v100"}, {Kind::licence, "matlab"}};
  EXPECT_EQ(text(Report::utilization, "tresname,trescount,alloc"),
            "mem|16384|10240\nbilling|40|70\ngres/gpu|2|10\ngres/gpu:a100|1|10\ngres/gpu:v100|1|0\nlicense/"
            "matlab|4|30\n");
}

TEST(Seff, SetsUseAgainstWhatWasGiven) {
  const Usage used{.user_cpu = Minutes{50},
                   .system_cpu = Minutes{10},
                   .peak_memory_bytes = 256U << 20U,
                   .gpu_busy = Minutes{12},
                   .peak_gpu_memory_bytes = 3ULL << 30U};
  EXPECT_EQ(
      seff::efficiency_text(job_of({.cpus = 4, .end = 60, .gpus = 2}), used, "c", at(180)),
      "Job ID: 7\nCluster: c\nUser/Group: 61001/61100\nState: COMPLETED (exit code 0)\nNodes: 1\nCores per "
      "node: 4\n"
      "CPU Utilized: 01:00:00\nCPU Efficiency: 25.00% of 04:00:00 core-walltime\nJob Wall-clock time: "
      "01:00:00\n"
      "Memory Utilized: 256.00 MB\nMemory Efficiency: 25.00% of 1.00 GB\nGPUs: 2\nGPU Utilized: 00:12:00\n"
      "GPU Efficiency: 10.00% of 02:00:00 gpu-walltime\nGPU Memory Utilized: 3.00 GB\n");
}

TEST(Seff, SaysWhatItDoesNotKnow) {
  Job job = job_of({.gpus = 1});
  job.run->placement.push_back({"n2", 1, first(1), 1024});
  const std::string text = seff::efficiency_text(job, {.peak_memory_bytes = 512U << 20U}, "c", at(0));
  for (const auto* line :
       {"CPU Efficiency: 0.00% of 00:00:00", "Memory Utilized: 1.00 GB (estimated maximum)\n",
        "50.00% of 2.00 GB (1.00 GB/node)\n", "GPU use was not measured", "misleading for RUNNING jobs"}) {
    EXPECT_NE(text.find(line), std::string::npos) << line << " is not in\n" << text;
  }
}

}  // namespace
}  // namespace allot::cli::sreport
