// Puts the findings on one run in order, and gives the verdict.
#include "advice/doctor/doctor.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include "advice/doctor/examination.h"
#include "advice/prose.h"
#include "base/text/repeats.h"
#include "words/slurm_words.h"

namespace allot::advice {
namespace {

constexpr std::size_t kMostFindings = 6;
constexpr std::size_t kMostQuotes = 4;
constexpr std::size_t kNearby = 100;  // lines

std::size_t place_of(const Lead& lead) { return lead.places.empty() ? SIZE_MAX : lead.places.front(); }

// Besides what the rules name, a crash follows from any cause that is found beside it.
bool follows_from(const Lead& effect, const Lead& cause) {
  if (std::ranges::count(cause.explains, effect.key) > 0)
    return cause.basis != Basis::doubtful_log || effect.basis == cause.basis;
  if (effect.finding.gravity != Gravity::crash || cause.finding.gravity != Gravity::fatal ||
      effect.basis < cause.basis)
    return false;
  if (effect.places.empty() || cause.places.empty()) return effect.places.empty();
  return std::max(place_of(effect), place_of(cause)) - std::min(place_of(effect), place_of(cause)) <= kNearby;
}

// What only follows from another finding becomes part of that one's evidence.
void fold_consequences(std::vector<Lead>& leads) {
  for (std::size_t cause = 0; cause < leads.size(); ++cause) {
    for (std::size_t effect = leads.size(); effect-- > 0;) {
      if (effect == cause || !follows_from(leads[effect], leads[cause])) continue;
      // Each may name the other, as with a rank that is killed and the launcher's word of it.
      if (follows_from(leads[cause], leads[effect]) && place_of(leads[effect]) < place_of(leads[cause]) &&
          leads[effect].finding.gravity <= leads[cause].finding.gravity)
        continue;
      const Lead gone = std::move(leads[effect]);
      leads.erase(leads.begin() + static_cast<std::ptrdiff_t>(effect));
      if (effect < cause) --cause;
      Lead& kept = leads[cause];
      kept.basis = gone.finding.is_failure() ? std::min(kept.basis, gone.basis) : kept.basis;
      kept.explains.insert(kept.explains.end(), gone.explains.begin(), gone.explains.end());
      if (gone.key == "task-failed")
        kept.finding.facts.insert(kept.finding.facts.end(), gone.finding.facts.begin(),
                                  gone.finding.facts.end());
      if (gone.finding.is_failure() && !gone.finding.quotes.empty())
        kept.finding.quotes.push_back(gone.finding.quotes.back());
    }
  }
}

void put_in_order(std::vector<Lead>& leads) {
  std::ranges::stable_sort(leads, {}, [](const Lead& lead) {
    const std::size_t place = lead.basis == Basis::record ? 0 : place_of(lead);
    return std::tuple{!lead.finding.is_failure(), lead.basis, lead.finding.gravity, place};
  });
}

// Only the first to be named, since the launcher stops the others.
void name_first_rank(const Examination& exam, Finding& finding) {
  static const RE2 named{
      R"(srun: error: \S+: task (\d+): |process rank (\d+) with PID|MPI_ABORT was invoked on rank (\d+))",
      RE2::Latin1};
  if (finding.name == "dead-rank" || (exam.job() != nullptr && exam.job()->submission->asked.tasks < 2))
    return;
  for (std::size_t place = 0; place < exam.transcript.size(); ++place) {
    std::array<std::string, 3> ranks;
    if (exam.sightings.owners[place] == nullptr ||
        !RE2::PartialMatch(exam.transcript[place], named, ranks.data(), &ranks[1], &ranks[2]))
      continue;
    return finding.facts.push_back(
        fmt::format("Rank {} was the first to die.", ranks[0] + ranks[1] + ranks[2]));
  }
}

Finding admit_ignorance(const Examination& exam) {
  const ExitStatus exit = exam.exit().value_or(ExitStatus{});
  const std::string how = exit.signal != 0 ? fmt::format("by signal {}", exit.signal)
                                           : fmt::format("with exit code {}", exit.code);
  Finding finding{
      .name = "unknown",
      .cause = fmt::format(
          "The program itself failed, {}. No known problem matches, so the cause is unknown.", how),
      .remedy =
          "Read its last lines, which are above. To see which command fails, put `set -ex` after the "
          "script's directives.",
      .variant = how};
  for (const std::size_t place : last_errors(exam)) finding.quotes.push_back(exam.transcript.quote(place));
  if (finding.quotes.empty()) {
    finding.facts.emplace_back(exam.patient.logs.empty() ? "There is no log to go by."
                                                         : "Its log has nothing that tells why.");
    finding.remedy =
        "To see which command fails, put `set -ex` after the script's directives. If the program "
        "writes to a file of its own, give that to `allot doctor --log`.";
  }
  if (exit.code == 9 || exit.code == 11) {
    finding.facts.push_back(fmt::format("If that code is from Slurm's sacct, it may stand for {}: a {}.",
                                        exit.code + 128, exit.code == 9 ? "kill" : "segmentation fault"));
  }
  return finding;
}

std::string summary_of_log(const Examination& exam, Health verdict) {
  const auto exit = exam.exit();
  if (verdict == Health::failed)
    return fmt::format("The job failed, with exit status {}.", exit->shell_status());
  if (verdict == Health::healthy && exam.has_survived) return "The log shows nothing that stopped the job.";
  if (verdict == Health::healthy)
    return exit ? "The job completed, and its log shows no known problem."
                : "The log shows no known problem.";
  return exit ? "The job completed, but its log shows a failure. A script returns only its last command's "
                "status."
              : "The log shows a failure.";
}

std::string summary_of(const Examination& exam, Health verdict) {
  if (exam.job() == nullptr) return summary_of_log(exam, verdict);
  const Job& job = *exam.job();
  const std::string name = job_name(job);
  if (job.state == JobState::pending)
    return job.attempt == 0 ? fmt::format("Job {} has not started.", name)
                            : fmt::format("Job {} is back in the queue, after {}.", name,
                                          counted(job.attempt, "earlier run"));
  const std::string ran =
      job.run
          ? fmt::format("{} on {}",
                        span_text(job.outcome ? job.outcome->time - job.run->start - job.run->suspended_for
                                              : job.elapsed(exam.surroundings.now)),
                        nodes_text(node_names(job.run->placement)))
          : "";
  if (!job.outcome)
    return fmt::format("Job {} {} {}, and {}.", name,
                       job.state == JobState::suspended ? "is suspended after" : "has been running for", ran,
                       verdict == Health::healthy ? "has not failed so far" : "something is wrong");
  if (verdict == Health::healthy)
    return fmt::format("Job {} completed after {}{}.", name, ran,
                       exam.has_survived ? "" : ", with no sign of a failure");
  if (verdict == Health::suspect)
    return fmt::format(
        "Job {} completed after {}, but something in it failed. A script returns only its last command's "
        "status.",
        name, ran);
  const std::string status = job.state == JobState::failed
                                 ? fmt::format(", with exit status {}", job.outcome->exit.shell_status())
                                 : "";
  return fmt::format("Job {} ended as {}{}{}.", name, long_name(slurm_state(job.state)),
                     job.run ? " after " + ran : "", status);
}

Finding finished(Lead lead, const Examination& exam) {
  Finding finding = std::move(lead.finding);
  drop_repeats(finding.quotes);
  finding.quotes.resize(std::min(finding.quotes.size(), kMostQuotes));
  if (finding.quotes.empty() && finding.facts.empty() && exam.job() != nullptr)
    finding.facts.push_back(fmt::format("Its state is {}.", long_name(slurm_state(exam.job()->state))));
  const std::string& support = exam.surroundings.site.support;
  if (!support.empty() && finding.remedy.find("administrators") != std::string::npos)
    finding.remedy += " They are at " + sentence(" " + support).substr(1);
  return finding;
}

}  // namespace

Doctor::Doctor(const Surroundings& surroundings)
    : surroundings_(surroundings), matcher_(std::make_unique<const Matcher>(surroundings.site.problems)) {}

Doctor::~Doctor() = default;

Diagnosis Doctor::examine(const Patient& patient) const {
  const Transcript transcript{patient.logs};
  Examination exam{patient, surroundings_, transcript,
                   matcher_->scan(transcript, [&](const KnownProblem& each) {
                     return applies(each, patient, surroundings_);
                   })};
  for (const auto step : {examine_record, examine_log, examine_samples, examine_other_jobs, refine,
                          examine_paths, examine_modules, examine_network, apply_known_symptoms})
    step(exam);
  put_in_order(exam.leads);
  fold_consequences(exam.leads);
  put_in_order(exam.leads);

  const bool has_cause = !exam.leads.empty() && exam.leads.front().finding.is_failure();
  Diagnosis diagnosis{.verdict = has_cause ? Health::suspect : Health::healthy, .gaps = patient.gaps};
  if (exam.has_failed() || exam.lead("dependency-failed") != nullptr) diagnosis.verdict = Health::failed;
  diagnosis.summary = summary_of(exam, diagnosis.verdict);
  if (has_cause && exam.leads.front().basis != Basis::record)
    name_first_rank(exam, exam.leads.front().finding);
  if (!has_cause && exam.has_failed()) diagnosis.findings.push_back(admit_ignorance(exam));
  for (Lead& lead : exam.leads) {
    if (diagnosis.findings.size() < kMostFindings)
      diagnosis.findings.push_back(finished(std::move(lead), exam));
  }
  if (transcript.has_gaps())
    diagnosis.gaps.emplace_back("The log is long, so only its beginning and its end were read.");
  return diagnosis;
}

}  // namespace allot::advice
