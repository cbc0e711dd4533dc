// Replays a log in the Standard Workload Format, and sizes each job's memory as `allot fit` would have.
//
// Jobs are alike if they have the same user, program and number of processors. A job is sized from those that
// had ended when it was submitted, and the first of a kind keeps its own request. One that is given less than
// it used is cut short; as on a real cluster, all that is learnt from it is that it needed more.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <deque>
#include <map>

#include "advice/fit/amounts.h"
#include "base/text/strings.h"
#include "sim/read/lines.h"

namespace {

using namespace allot;

struct Record {
  double submitted = 0;
  double ended = 0;
  double run_s = 0;
  std::uint64_t used_mib = 0;  // these two are of all its processors
  std::uint64_t asked_mib = 0;
  std::array<double, 3> kind{};
};

std::optional<Record> parse(std::string_view line) {
  std::vector<double> fields;
  for (const std::string_view word : split(line, ' '))
    std::from_chars(word.begin(), word.end(), fields.emplace_back(-1));
  if (line.starts_with(';') || fields.size() != 18 ||
      std::min({fields[3], fields[4], fields[6], fields[9]}) <= 0)
    return std::nullopt;
  const auto mib = [&](double kib_each) {
    return static_cast<std::uint64_t>((kib_each * fields[4]) + 1023) / 1024;
  };
  return Record{fields[1],      fields[1] + std::max(0.0, fields[2]) + fields[3],
                fields[3],      mib(fields[6]),
                mib(fields[9]), {fields[11], fields[13], fields[4]}};
}

struct Tally {
  std::uint64_t jobs = 0;
  double used = 0;  // these three are in MiB times seconds
  double asked = 0;
  double given = 0;
  std::uint64_t over_asked = 0;
  std::uint64_t over_given = 0;
  std::uint64_t newly_over = 0;

  void add(const Record& job, std::uint64_t given_mib) {
    ++jobs;
    used += job.run_s * static_cast<double>(job.used_mib);
    asked += job.run_s * static_cast<double>(job.asked_mib);
    given += job.run_s * static_cast<double>(given_mib);
    over_asked += job.used_mib > job.asked_mib ? 1 : 0;
    over_given += job.used_mib > given_mib ? 1 : 0;
    newly_over += job.used_mib > given_mib && job.used_mib <= job.asked_mib ? 1 : 0;
  }

  void print(std::string_view title) const {
    const auto share = [&](std::uint64_t count) {
      return fmt::format("{} ({:.1f}%)", count,
                         100.0 * static_cast<double>(count) / static_cast<double>(jobs));
    };
    fmt::print(
        "{}: {} jobs\n  memory times run time, of what was asked for: used {:.1f}%, reserved by fit "
        "{:.1f}%\n",
        title, jobs, 100 * used / asked, 100 * given / asked);
    fmt::print("  cut short: by their own request {}, by fit {}, by fit alone {}\n", share(over_asked),
               share(over_given), share(newly_over));
  }
};

Tally replay(const std::vector<Record>& jobs) {
  std::map<std::array<double, 3>, std::deque<advice::Need>> known;  // the newest first
  std::multimap<double, std::pair<const Record*, advice::Need>> running;
  Tally tally;
  for (const Record& job : jobs) {
    for (auto next = running.begin(); next != running.end() && next->first <= job.submitted;
         next = running.erase(next)) {
      auto& needs = known[next->second.first->kind];
      needs.push_front(next->second.second);
      needs.resize(std::min(needs.size(), advice::kRunsRemembered));
    }
    const std::vector needs(known[job.kind].begin(), known[job.kind].end());
    const std::uint64_t given_mib = needs.empty() ? job.asked_mib : advice::memory_for(needs);
    running.emplace(job.ended, std::pair{&job, advice::Need{std::min(job.used_mib, given_mib),
                                                            job.used_mib > given_mib}});
    tally.add(job, given_mib);
  }
  return tally;
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<Record> jobs;
  const auto take = [&](std::string_view line, std::uint64_t /*number*/) -> Result<> {
    if (auto record = parse(line)) jobs.push_back(*record);
    return {};
  };
  const auto read = argc == 2 ? sim::for_each_line(argv[1], take) : fail("usage: fit-replay TRACE");
  if (!read || jobs.empty()) {
    fmt::print(stderr, "fit-replay: {}\n",
               read ? "no record gives both the memory used and that asked for" : read.error().message);
    return 1;
  }
  std::ranges::stable_sort(jobs, {}, &Record::submitted);
  replay(jobs).print("All");
  // A cluster that enforces memory would have killed the others.
  std::erase_if(jobs, [](const Record& job) { return job.used_mib > job.asked_mib; });
  replay(jobs).print("Those that kept within their request");
}
