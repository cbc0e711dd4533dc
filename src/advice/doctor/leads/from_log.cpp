// From the lines that rules have taken to findings.
#include <re2/re2.h>

#include "advice/doctor/examination.h"
#include "advice/prose.h"

namespace allot::advice {
namespace {

constexpr std::size_t kWorkThatSurvives = 3;  // lines
constexpr std::size_t kPlacesTried = 20;

// The cluster writes these, and so the record knows better.
bool is_the_clusters(std::string_view key) {
  return key == "out-of-memory" || key == "time-limit" || key == "preempted" || key == "node-failure" ||
         key == "cancelled";
}

bool may_be_of_another_run(const Job& job) {
  return job.state != JobState::failed || job.attempt > 0 || job.request().files.append;
}

// A log that is appended to has the earlier attempts first, each up to the line that ended it.
std::size_t start_of_attempt(const Examination& exam) {
  const Job* job = exam.job();
  if (job == nullptr || job->attempt == 0 || !job->request().files.append) return 0;
  if (job->state == JobState::preempted || job->state == JobState::node_fail ||
      job->state == JobState::requeued)
    return 0;
  std::size_t start = 0;
  for (const Sighting& each : exam.sightings.list) {
    const std::string& name = each.problem->name;
    if (name == "preempted" || name == "node-failure") start = std::max(start, each.places.back() + 1);
  }
  return start;
}

enum class Survival : std::uint8_t { none, perhaps, surely };

Survival survival_of(const Examination& exam, std::size_t place) {
  const std::size_t work = work_after(exam, place);
  if (tells_of_recovery(exam, place) && (work > 0 || !exam.has_failed())) return Survival::surely;
  if (work < kWorkThatSurvives) return Survival::none;
  if (exam.has_failed()) return Survival::perhaps;
  // What follows may be the work of the script's next command.
  return is_uncaught(exam, place) ? Survival::none : Survival::surely;
}

// Leaves the places from the first on that the program did not get over. Says how it fared with the last.
Survival drop_survived(const Examination& exam, std::vector<std::size_t>& places) {
  const Survival last = survival_of(exam, places.back());
  std::size_t first = 0;
  while (first + 1 < places.size() && survival_of(exam, places[first]) == Survival::surely)
    first = first < kPlacesTried ? first + 1 : places.size() - 1;
  places.erase(places.begin(), places.begin() + static_cast<std::ptrdiff_t>(first));
  return last;
}

bool leads_to_exit(const Examination& exam, const KnownProblem& problem) {
  const auto exit = exam.exit();
  return exit && std::ranges::count(problem.exit_codes, static_cast<std::uint32_t>(exit->shell_status())) > 0;
}

std::vector<std::string> quotes_of(const Examination& exam, const Sighting& sighting) {
  const std::size_t place = sighting.places.front();
  std::vector<std::string> quotes{exam.transcript.quote(place)};
  const auto words = sighting.problem->gravity == Gravity::crash ? last_words(exam, place) : std::nullopt;
  if (words) quotes.insert(*words < place ? quotes.begin() : quotes.end(), exam.transcript.quote(*words));
  // The first may have been got over after all.
  const auto last = words && *words > place && sighting.places.size() > 1
                        ? last_words(exam, sighting.places.back())
                        : std::nullopt;
  if (last && exam.transcript[*last] != exam.transcript[*words])
    quotes.push_back(exam.transcript.quote(*last));
  return quotes;
}

std::string exception_of(const Examination& exam, const Sighting& sighting) {
  static const RE2 name{R"((\w+(?:Error|Exception|Interrupt))\b)", RE2::Latin1};
  const std::size_t place = sighting.places.front();
  std::string found;
  RE2::PartialMatch(exam.transcript[std::max(place, last_words(exam, place).value_or(place))], name, &found);
  return found;
}

void add_sighting(Examination& exam, const Sighting& sighting, Basis basis) {
  const KnownProblem& problem = *sighting.problem;
  const KnownProblem& original = sighting.instead_of != nullptr ? *sighting.instead_of : problem;
  Lead* lead = exam.lead(original.name);
  if (lead == nullptr) {
    if (is_the_clusters(original.name) && exam.job() != nullptr && may_be_of_another_run(*exam.job())) return;
    const bool agrees = leads_to_exit(exam, problem) || leads_to_exit(exam, original);
    lead = &exam.add({problem.name, problem.gravity, problem.cause, {}, {}, problem.remedy},
                     agrees ? Basis::exit_status : basis);
    lead->key = original.name;
    lead->explains = original.explains;
    if (problem.gravity == Gravity::crash) lead->finding.variant = exception_of(exam, sighting);
  }
  if (sighting.of_site) {
    lead->finding = {problem.name,
                     problem.gravity,
                     problem.cause,
                     lead->finding.facts,
                     lead->finding.quotes,
                     problem.remedy,
                     "",
                     true};
    lead->explains.insert(lead->explains.end(), problem.explains.begin(), problem.explains.end());
  }
  for (std::string& quote : quotes_of(exam, sighting)) lead->finding.quotes.push_back(std::move(quote));
  lead->places.insert(lead->places.end(), sighting.places.begin(), sighting.places.end());
}

// A program that a signal kills may leave no line, and sacct shows a shell's 137 as 9 and its 139 as 11.
void add_by_exit_status(Examination& exam) {
  constexpr auto kMeanings = std::to_array<std::pair<int, std::string_view>>({{124, "timeout-command"},
                                                                              {126, "not-executable"},
                                                                              {127, "command-not-found"},
                                                                              {132, "illegal-instruction"},
                                                                              {134, "aborted"},
                                                                              {135, "segfault"},
                                                                              {136, "aborted"},
                                                                              {137, "killed"},
                                                                              {139, "segfault"},
                                                                              {143, "terminated"}});
  const auto exit = exam.exit();
  const auto is_accounted_for = [](const Lead& lead) {
    return lead.basis <= Basis::exit_status && lead.finding.is_failure();
  };
  if (!exit || std::ranges::any_of(exam.leads, is_accounted_for)) return;
  for (const auto& [status, name] : kMeanings) {
    if (status != exit->shell_status()) continue;
    const bool has_other_cause = std::ranges::any_of(
        exam.leads, [](const Lead& lead) { return lead.finding.gravity == Gravity::fatal; });
    Lead& lead = exam.add_known(name, has_other_cause ? Basis::doubtful_log : Basis::exit_status);
    lead.finding.facts.push_back("The exit status is " + std::to_string(status) +
                                 ", which a shell gives for that.");
    for (const std::size_t place : last_errors(exam))
      lead.finding.quotes.push_back(exam.transcript.quote(place));
  }
}

}  // namespace

void examine_log(Examination& exam) {
  const std::size_t start = start_of_attempt(exam);
  for (Sighting sighting : exam.sightings.list) {
    std::erase_if(sighting.places, [&](std::size_t place) {
      return place < start && exam.transcript.are_in_one_file(place, start - 1);
    });
    if (sighting.places.empty()) continue;
    const Survival survival =
        sighting.problem->catchable ? drop_survived(exam, sighting.places) : Survival::none;
    exam.has_survived = exam.has_survived || survival == Survival::surely;
    if (survival != Survival::surely)
      add_sighting(exam, sighting, survival == Survival::none ? Basis::log : Basis::doubtful_log);
  }
  add_by_exit_status(exam);
}

}  // namespace allot::advice
