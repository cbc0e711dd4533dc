// One run under examination, and the steps that are taken with it.
#pragma once

#include "advice/doctor/doctor.h"
#include "advice/doctor/logs/matcher.h"

namespace allot::advice {

// What a finding rests on. The weightier comes first.
enum class Basis : std::uint8_t { record, exit_status, log, doubtful_log };

// A finding, with what decides its place among the others.
struct Lead {
  Finding finding;
  std::string
      key;  // the name by which others explain it: for a site's problem, that of the one which it replaces
  Basis basis = Basis::record;
  std::vector<std::string> explains;
  std::vector<std::size_t> places;  // in the transcript; the first is the one that is quoted
};

struct Examination {
  const Patient& patient;
  const Surroundings& surroundings;
  const Transcript& transcript;
  Sightings sightings;
  std::vector<Lead> leads;
  bool has_survived = false;  // a line that is mostly fatal

  // Null if there is only a log.
  [[nodiscard]] const Job* job() const { return patient.record ? &patient.record->job : nullptr; }
  // Of the script. Nothing if that is unknown, or it is still running.
  [[nodiscard]] std::optional<ExitStatus> exit() const;
  // Whether the record or the exit status says that it did not succeed.
  [[nodiscard]] bool has_failed() const;
  // Null if there is none.
  [[nodiscard]] Lead* lead(std::string_view key);
  void drop(std::string_view key);
  // With the words of the built-in problem of that name, or of none.
  Lead& add_known(std::string_view name, Basis basis = Basis::record);
  Lead& add(Finding finding, Basis basis = Basis::record);
};

// In this order.
void examine_record(Examination& exam);
void examine_log(Examination& exam);
void examine_samples(Examination& exam);
void examine_other_jobs(Examination& exam);
// Adds what the job's own facts say to the general words, and takes away what they rule out.
void refine(Examination& exam);
// Says why a path that the job could not find was out of its sight.
void examine_paths(Examination& exam);
// Names what a failed `module load` lacked.
void examine_modules(Examination& exam);
// Tells of the site's network policy, if the job could not connect.
void examine_network(Examination& exam);
// Puts the site's words for a symptom in place of allot's.
void apply_known_symptoms(Examination& exam);

// scope.cpp: whether the job is of those that the problem is limited to. With only a log, it may be.
[[nodiscard]] bool applies(const KnownProblem& problem, const Patient& patient,
                           const Surroundings& surroundings);

// reading.cpp: what the lines that no rule knows are like.
// How many of those after `place` look like work going on, counted up to a few.
[[nodiscard]] std::size_t work_after(const Examination& exam, std::size_t place);
[[nodiscard]] bool tells_of_recovery(const Examination& exam, std::size_t place);
// Whether the line is part of a traceback of Python's that nothing seems to have caught.
[[nodiscard]] bool is_uncaught(const Examination& exam, std::size_t place);
// The program's own last message, beside a line that only tells of its end.
[[nodiscard]] std::optional<std::size_t> last_words(const Examination& exam, std::size_t place);
// The last few that look like errors, or else the last few.
[[nodiscard]] std::vector<std::size_t> last_errors(const Examination& exam);

}  // namespace allot::advice
