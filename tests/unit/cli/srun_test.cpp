// srun's parts that need no cluster.
#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/text/strings.h"
#include "cli/common/process.h"
#include "cli/srun/plan/multi_prog.h"
#include "cli/srun/plan/step_request.h"
#include "cli/srun/relay/output.h"
#include "cli/srun/relay/task_board.h"

namespace allot::cli::srun {
namespace {

using Lines = std::vector<std::string>;
using Ranks = std::vector<std::uint32_t>;
using Binding = submit::CpuBind::Kind;
using Order = submit::Distribution::Kind;
using submit::Origin;

// Nodes n1, n2, ... with a CPU for each task.
Placement placement_of(const Ranks& tasks) {
  Placement placement;
  for (const std::uint32_t count : tasks) {
    placement.push_back({"n" + std::to_string(placement.size() + 1), count, IndexSet::range(0, count - 1)});
  }
  return placement;
}

std::vector<Ranks> ranks_of(const Ranks& tasks, const submit::Distribution& order, const Lines& hosts = {}) {
  std::vector<Ranks> ranks;
  const auto layout = lay_out_tasks(placement_of(tasks), order, hosts);
  for (const NodeTasks& node : layout.value_or(TaskLayout{})) ranks.push_back(node.ranks);
  return ranks;
}

TEST(TaskLayout, FollowsTheDistribution) {
  EXPECT_EQ(ranks_of({3, 2}, {}), (std::vector<Ranks>{{0, 1, 2}, {3, 4}}));
  EXPECT_EQ(ranks_of({3, 1}, {Order::cyclic}), (std::vector<Ranks>{{0, 2, 3}, {1}}));
  EXPECT_EQ(ranks_of({5, 1}, {Order::plane, 2}), (std::vector<Ranks>{{0, 1, 3, 4, 5}, {2}}));
  EXPECT_EQ(ranks_of({1, 2}, {Order::arbitrary}, {"n2", "n1", "n2"}), (std::vector<Ranks>{{1}, {0, 2}}));
  EXPECT_TRUE(ranks_of({2, 1}, {Order::arbitrary}, {"n2", "n1"}).empty());
  EXPECT_TRUE(ranks_of({2, 1}, {Order::arbitrary}, {"n2", "n1", "n3"}).empty());
}

TEST(TaskLayout, GivesEachRankToOneNode) {
  EXPECT_TRUE(rc::check([] {
    const Ranks tasks = *rc::gen::nonEmpty(rc::gen::container<Ranks>(rc::gen::inRange(1U, 9U)));
    const Order kind = *rc::gen::element(Order::block, Order::cyclic, Order::plane);
    const auto ranks = ranks_of(tasks, {kind, *rc::gen::inRange(1U, 5U)});
    Ranks all;
    for (std::size_t node = 0; node < tasks.size(); ++node) {
      RC_ASSERT(ranks[node].size() == tasks[node]);
      all.insert(all.end(), ranks[node].begin(), ranks[node].end());
    }
    RC_ASSERT(IndexSet::of(all) == IndexSet::range(0, all.size() - 1));
  }));
}

// Two tasks on CPUs 4 to 7 of a node with two threads a core.
std::string bound(const submit::CpuBind& binding, std::uint32_t cpus_per_task) {
  const NodeTasks node{{"n1", 2, IndexSet::range(4, 7)}, {0, 1}};
  const auto sets = bind_tasks(node, binding, cpus_per_task, Node{"n1", 2, 2, 2});
  if (!sets) return sets.error().message;
  Lines each;
  for (const IndexSet& set : *sets) each.push_back(set.to_string());
  return join(each, " ");
}

TEST(CpuBinding, IsAutomaticOnlyForAnExactFit) {
  EXPECT_EQ(bound({}, 2), "4-5 6-7");
  EXPECT_EQ(bound({}, 1), "");
  EXPECT_EQ(bound({Binding::none}, 2), "");
}

TEST(CpuBinding, StaysWithinTheStep) {
  EXPECT_EQ(bound({Binding::threads}, 1), "4 5");
  EXPECT_EQ(bound({Binding::cores}, 1), "4-5 6-7");
  EXPECT_EQ(bound({Binding::sockets}, 1), "4-7 4-7");
  EXPECT_EQ(bound({Binding::map, "3,0"}, 1), "7 4");
  EXPECT_EQ(bound({Binding::mask, "0x9*4000000000"}, 1), "4,7 4,7");
  EXPECT_NE(bound({Binding::mask, "0x10"}, 1).find("outside the step's CPUs"), std::string::npos);
}

// Inside a job that has 4 CPUs on each of two nodes, and that asked for `tasks`.
struct InJob {
  submit::Options options{.command = {"/bin/true"}};
  ResourceRequest& asked = options.job.resources;

  explicit InJob(std::optional<std::uint32_t> tasks = {}) {
    asked.min_nodes = asked.max_nodes = 2;
    asked.tasks = tasks;
    asked.memory = MemoryRequest{.mib = 100};
    options.origins.nodes = options.origins.memory = Origin::environment;
  }
  [[nodiscard]] auto step() const {
    return step_within(options, Job{.run = Run{.placement = placement_of({4, 4})}});
  }
};

TEST(StepRequest, InheritedCountsGiveWay) {
  const auto step = InJob{1}.step();
  EXPECT_EQ(step->request.max_nodes, 1U);
  EXPECT_EQ(step->warnings, Lines{"can't run 1 processes on 2 nodes, setting nnodes to 1"});
  EXPECT_EQ(step->request.name, "true");
  EXPECT_FALSE(step->request.memory);
  EXPECT_FALSE(step->request.exact);
}

TEST(StepRequest, CpusPerTaskAloneFillsTheJob) {
  InJob job;
  job.asked.cpus_per_task = 2;
  EXPECT_EQ(job.step()->request.tasks, 4U);
  EXPECT_TRUE(job.step()->request.exact);
}

TEST(StepRequest, ATaskCountOutranksTasksPerNode) {
  InJob job{5};
  job.asked.tasks_per_node = 2;
  EXPECT_FALSE(job.step()->request.tasks_per_node);
  job.asked.tasks = 4;
  EXPECT_EQ(job.step()->request.tasks_per_node, 2U);
}

TEST(StepRequest, SaysHowToLeaveANodeOut) {
  InJob job;
  job.asked.excluded_nodes = {"n1"};
  EXPECT_EQ(job.step().error().lines.back(), "the node count is the job's; add -N 1");
}

Lines commands_of(std::string_view text, std::uint32_t tasks) {
  const auto commands =
      MultiProg::parse(text, "f").and_then([&](const MultiProg& file) { return file.commands(tasks); });
  if (!commands) return commands.error().lines;
  Lines lines;
  for (const Command& command : *commands) lines.push_back(join(command, "|"));
  return lines;
}

TEST(MultiProg, ReplacesRankAndOffsetOutsideQuotes) {
  EXPECT_EQ(commands_of("# c\n3,0 a %t.%o '%t b' c\\ d ''\n* z \\\n%t\n", 4),
            (Lines{"a|0.1|%t b|c d|", "z|1", "z|2", "a|3.0|%t b|c d|"}));
}

TEST(MultiProg, ReadsAFileSavedOnWindows) {
  EXPECT_EQ(commands_of("\xef\xbb\xbf"
                        "0\ta \\\r\nb\r\n\r\n 1 c",
                        2),
            (Lines{"a|b", "c"}));
}

TEST(MultiProg, NamesTheLineThatIsWrong) {
  EXPECT_EQ(commands_of("0 a\n\n0-1 b", 2),
            (Lines{"Duplicate record for task 0", "Line 3 of configuration file f invalid"}));
  EXPECT_EQ(commands_of("0-4000000000 a", 2).front(), "Invalid task id, 4000000000 >= ntasks");
  EXPECT_EQ(commands_of("1-0 a", 2).front(), "Invalid task range specification (1-0)");
  EXPECT_EQ(commands_of("0 'a", 1).front(), "A single quote is not closed");
  EXPECT_EQ(commands_of("0", 1).front(), "No executable program specified for this task");
  EXPECT_EQ(commands_of("0 a", 2), Lines{"Configuration file f invalid, no record for task id 1"});
}

TEST(MultiProg, AnyTextGivesEachTaskACommandOrAMistake) {
  EXPECT_TRUE(rc::check([] {
    const auto text = *rc::gen::scale(
        0.2, rc::gen::container<std::string>(rc::gen::elementOf(std::string("01*-, \n\r'\\%ta#"))));
    const auto commands =
        MultiProg::parse("* " + text, "f").and_then([](const MultiProg& file) { return file.commands(2); });
    RC_ASSERT(
        (commands ? !commands->at(0).empty() && !commands->at(1).empty() : !commands.error().lines.empty()));
  }));
}

TEST(TaskBoard, GroupsFailuresAndLetsASignalDecide) {
  TaskBoard board{*lay_out_tasks(placement_of({4, 2}), {}, {})};
  for (const std::uint32_t rank : {3, 0, 1}) board.record({rank, {.code = 200}});
  board.record({2});
  EXPECT_EQ(board.exit().shell_status(), 200);
  board.record({4, {.signal = SIGSEGV}, true});
  EXPECT_EQ(board.exit().shell_status(), 139);
  EXPECT_EQ(board.take_reports(), (Lines{"n1: tasks 0-1,3: Exited with exit code 200",
                                         "n2: task 4: Segmentation fault (core dumped)"}));
  EXPECT_EQ(board.states(), (Lines{"task 5: running", "tasks 0-1,3-4: exited abnormally", "task 2: exited"}));
  EXPECT_FALSE(board.has_reports());
}

OutputRelay relay_to(int fd, std::size_t tasks, OutputStyle style) {
  const Stream relayed{{wire::session::Route::Kind::relay}};
  return *OutputRelay::open(std::vector(tasks, TaskStreams{relayed, relayed, relayed}), style, fd, fd);
}

std::string relayed(std::uint32_t tasks, OutputStyle style,
                    const std::vector<std::pair<std::uint32_t, std::string>>& writes) {
  const Fd file{::memfd_create("output", 0)};
  OutputRelay relay = relay_to(file.get(), tasks, style);
  for (const auto& [rank, bytes] : writes) relay.take({.rank = rank, .bytes = bytes});
  for (std::uint32_t rank = 0; rank < tasks; ++rank) relay.finish(rank);
  relay.write_some();
  ::lseek(file.get(), 0, SEEK_SET);
  return *read_all(file.get(), 1 << 24);
}

TEST(OutputRelay, KeepsLinesWhole) {
  EXPECT_EQ(relayed(2, {}, {{0, "a"}, {1, "b\nc"}, {0, "a\n"}}), "b\naa\nc");
  EXPECT_EQ(relayed(11, {.label = true}, {{0, "a"}, {10, "b\n\nc"}, {0, "a\n"}}),
            "10: b\n10: \n 0: aa\n10: c\n");
}

TEST(OutputRelay, UnbufferedLabelsBreakALineOnlyForAnotherTask) {
  EXPECT_EQ(relayed(2, {.label = true, .unbuffered = true}, {{0, "a"}, {0, "b"}, {1, "c\n"}, {0, "d\n"}}),
            "0: ab\n1: c\n0: d\n");
}

TEST(OutputRelay, DoesNotHoldAnEndlessLine) {
  const std::string endless(kMaxLineBytes, 'x');
  EXPECT_EQ(relayed(2, {}, {{0, endless}, {1, "b\n"}}), endless + "b\n");
}

TEST(OutputRelay, ChangesNoByteHoweverItIsCut) {
  EXPECT_TRUE(rc::check([] {
    const auto pieces =
        *rc::gen::container<Lines>(rc::gen::container<std::string>(rc::gen::element('a', '\n', '\r', '\0')));
    std::vector<std::pair<std::uint32_t, std::string>> writes;
    writes.reserve(pieces.size());
    for (const std::string& piece : pieces) writes.emplace_back(0, piece);
    RC_ASSERT(relayed(1, {}, writes) == join(pieces, ""));
  }));
}

TEST(OutputRelay, NeverBlocksOnAFullPipe) {
  const Pipe pipe = *make_pipe();
  OutputRelay relay = relay_to(pipe.write_end.get(), 1, {});
  relay.take({.bytes = std::string(4 << 20, '\n')});
  EXPECT_TRUE(relay.write_some());
  EXPECT_FALSE(relay.write_some());
  EXPECT_TRUE(relay.is_full());
  EXPECT_EQ(relay.blocked_fd(), pipe.write_end.get());
}

}  // namespace
}  // namespace allot::cli::srun
