// simulation: runs the controller and the agents under seeded faults. docs/evidence/simulation.md explains
// it.
#include <getopt.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <thread>

#include "base/check.h"
#include "base/text/strings.h"
#include "cluster.h"

namespace allot::simulation {
namespace {

constexpr const char* kUsage =
    "usage: simulation [--seeds N] [--sweeps N] [--first SEED] [--jobs N] [--checker NAME]\n"
    "       simulation --seed SEED [--small] [--crash-point N]\n"
    "The first runs N seeds, and for N more crashes the controller at every commit of a small load.\n"
    "With --checker it passes over the seeds in which another fails first.\n"
    "The second runs one, and prints its whole trace.\n";
constexpr std::size_t kTraceLinesShown = 60;
constexpr unsigned kSeedsPerRepeat = 50;

struct Options {
  unsigned seeds = 0;
  unsigned sweeps = 0;
  unsigned first = 1;
  unsigned jobs = 1;
  std::string_view checker;  // empty for all
  Trial single;              // if it is traced
};

std::optional<Options> parse(int count, char** arguments) {
  constexpr std::array<option, 9> kOptions{{{"seeds", required_argument, nullptr, 'n'},
                                            {"sweeps", required_argument, nullptr, 'w'},
                                            {"first", required_argument, nullptr, 'f'},
                                            {"jobs", required_argument, nullptr, 'j'},
                                            {"checker", required_argument, nullptr, 'k'},
                                            {"seed", required_argument, nullptr, 's'},
                                            {"crash-point", required_argument, nullptr, 'c'},
                                            {"small", no_argument, nullptr, 'm'}}};
  Options options;
  for (int key = 0; (key = ::getopt_long(count, arguments, "", kOptions.data(), nullptr)) != -1;) {
    if (key == 'k' && std::ranges::count(kCheckers, optarg) == 1) {
      options.checker = optarg;
      continue;
    }
    const auto value = parse_u32(optarg != nullptr ? optarg : "0");
    if (!value) return std::nullopt;
    switch (key) {
      case 'n': options.seeds = *value; break;
      case 'w': options.sweeps = *value; break;
      case 'f': options.first = *value; break;
      case 'j': options.jobs = std::max(*value, 1U); break;
      case 's': options.single.seed = *value, options.single.traced = true; break;
      case 'c': options.single.crash_point = value; break;
      case 'm': options.single.small = true; break;
      default: return std::nullopt;
    }
  }
  const bool is_one_form = options.single.traced != (options.seeds > 0 || options.sweeps > 0);
  return optind == count && is_one_form ? std::optional{options} : std::nullopt;
}

std::string command_for(const Trial& trial) {
  std::string command = fmt::format("{} --seed {}", program_invocation_name, trial.seed);
  if (trial.small) command += " --small";
  return trial.crash_point ? command + fmt::format(" --crash-point {}", *trial.crash_point) : command;
}

// A broken invariant of the product aborts, and the seed must not be lost with it.
thread_local std::string last_words;

void say_last_words(int signal) {
  std::ignore = ::write(STDERR_FILENO, last_words.data(), last_words.size());
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

class Folder {
 public:
  Folder() { ALLOT_CHECK(::mkdtemp(path_.data()) != nullptr); }
  Folder(const Folder&) = delete;
  ~Folder() { std::filesystem::remove_all(path_); }

  [[nodiscard]] Findings run(const Trial& trial) const {
    last_words = "FAILED (crash). Repeat it with: " + command_for(trial) + '\n';
    for (const auto& left : std::filesystem::directory_iterator{path_}) std::filesystem::remove(left);
    const std::string store = path_ + "/allot.db";
    std::ofstream{store} << "A store must not be empty on disk.\n";
    return simulate(trial, store);
  }

 private:
  std::string path_ = std::filesystem::temp_directory_path() / "allot-simulation.XXXXXX";
};

void print(const Trial& trial, const Findings& result, std::size_t most_lines) {
  const std::size_t lines = result.trace.size();
  for (std::size_t line = lines - std::min(lines, most_lines); line < lines; ++line)
    fmt::print("{}\n", result.trace[line]);
  if (!result.failure) return;
  fmt::print("FAILED ({}): {}\nFor the whole trace: {}\n", kCheckers.at(number(result.failure->checker)),
             result.failure->what, command_for(trial));
}

// Shares out the seeds among threads, and stops at a failure.
class Campaign {
 public:
  explicit Campaign(const Options& options) : options_(options) {}

  [[nodiscard]] bool run() {
    std::vector<std::jthread> threads(options_.jobs);
    for (std::jthread& thread : threads) thread = std::jthread{[this] { work(); }};
    threads.clear();
    return !has_failed_ && report();
  }

 private:
  void work() {
    const Folder folder;
    for (unsigned next = 0; !has_failed_ && (next = taken_++) < options_.seeds + options_.sweeps;) {
      const Trial trial{.seed = options_.first + next, .small = next >= options_.seeds};
      const std::uint32_t commits = attempt(folder, trial);
      if (next % kSeedsPerRepeat == 0) check_repeatable(folder, trial);
      for (std::uint32_t point = 0; trial.small && !has_failed_ && point < commits * kMoments; ++point)
        attempt(folder, {trial.seed, true, point});
    }
  }

  std::uint32_t attempt(const Folder& folder, Trial trial) {
    const Findings result = folder.run(trial);
    const std::lock_guard lock{mutex_};
    for (std::size_t index = 0; index < counts_.size(); ++index) counts_[index] += result.counts[index];
    commits_ += result.commits;
    crash_points_ += trial.crash_point ? 1 : 0;
    const bool matters =
        result.failure &&
        (options_.checker.empty() || options_.checker == kCheckers.at(number(result.failure->checker)));
    if (matters && !has_failed_.exchange(true)) {
      trial.traced = true;
      const Findings traced = folder.run(trial);
      print(trial, traced.failure ? traced : result, kTraceLinesShown);
    }
    return result.commits;
  }

  void check_repeatable(const Folder& folder, Trial trial) {
    trial.traced = true;
    if (const Findings first = folder.run(trial); first.trace == folder.run(trial).trace) return;
    has_failed_ = true;
    fmt::print("FAILED: two runs of this gave different traces: {}\n", command_for(trial));
  }

  [[nodiscard]] bool report() const {
    std::vector<const Occasion*> occasions = Occasion::all();
    std::ranges::sort(occasions, {}, [](const Occasion* each) { return std::pair{each->kind, each->name}; });
    for (const Occasion* each : occasions) {
      fmt::print("{:>10}  {}  {}\n", counts_[each->index],
                 each->kind == Occasion::Kind::fault ? "fault" : "path ", each->name);
    }
    fmt::print("{} seeds, and {} crash points of {} more, with {} commits: {} checker failed.\n",
               options_.seeds, crash_points_, options_.sweeps, commits_,
               options_.checker.empty() ? "no" : "no such");
    const auto missed = std::ranges::count(counts_, 0);
    if (missed > 0) fmt::print("FAILED: {} of the above never occurred; give more seeds.\n", missed);
    return missed == 0;
  }

  const Options options_;
  std::atomic<unsigned> taken_ = 0;
  std::atomic<bool> has_failed_ = false;
  std::mutex mutex_;  // guards the rest
  std::vector<std::uint64_t> counts_ = Findings{}.counts;
  std::uint64_t commits_ = 0;
  std::uint64_t crash_points_ = 0;
};

bool run(const Options& options) {
  spdlog::set_level(spdlog::level::critical);
  ControlHost::prepare_sqlite();
  for (const int fatal : {SIGABRT, SIGSEGV}) std::signal(fatal, say_last_words);
  if (!options.single.traced) return Campaign{options}.run();
  const Findings result = Folder{}.run(options.single);
  print(options.single, result, SIZE_MAX);
  return !result.failure;
}

}  // namespace
}  // namespace allot::simulation

int main(int count, char** arguments) {
  const auto options = allot::simulation::parse(count, arguments);
  if (options) return allot::simulation::run(*options) ? 0 : 1;
  std::fputs(allot::simulation::kUsage, stderr);
  return 2;
}
