// Known ways in which jobs go wrong: the rules of `allot doctor`, whether built in or the site's own.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/time.h"

namespace allot {

// Stored by number: add new ones at the end.
enum class Gravity : std::uint8_t {
  fatal,     // it is a cause of failure
  crash,     // it tells of a failure, whose cause may be another
  notice,    // it is worth knowing, and never the cause of a failure
  harmless,  // it only looks like an error
};

// What doctor sees in a job's record and samples, with no line of the log. Stored by number.
enum class Symptom : std::uint8_t { out_of_memory, leak, time_limit, hang, idle_cpus, idle_gpus };

// Patterns are RE2's, and are sought in one line at a time.
struct KnownProblem {
  std::string name;
  Gravity gravity = Gravity::fatal;
  std::string cause;
  std::string remedy;

  // It is recognised by the symptom, or by a line that has any of the texts or the patterns.
  std::optional<Symptom> symptom;
  std::vector<std::string> texts;
  std::vector<std::string> patterns;
  std::vector<std::string> unless;       // patterns, of which none may be in that line
  std::vector<std::string> near;         // one must be in that line or in those around it
  std::vector<std::string> unless_near;  // none may be
  bool catchable = false;                // a program may print it and carry on

  std::vector<std::uint32_t> exit_codes;  // that it leads to, as a shell gives them
  std::vector<std::string> explains;      // the problems that follow from it

  // An empty list does not narrow it. A job must have one of each of the first three, and all the modules.
  std::vector<std::string> partitions;
  std::vector<std::string> features;
  std::vector<std::string> programs;
  std::vector<std::string> modules;
  std::optional<Instant> since;  // these two go by the job's start
  std::optional<Instant> until;

  static void fields(auto& s, auto& f) {
    f(1, s.name)(2, s.gravity)(3, s.cause)(4, s.remedy)(5, s.symptom)(6, s.texts)(7, s.patterns);
    f(8, s.unless)(9, s.near)(10, s.unless_near)(11, s.catchable)(12, s.exit_codes)(13, s.explains);
    f(14, s.partitions)(15, s.features)(16, s.programs)(17, s.modules)(18, s.since)(19, s.until);
  }
};

}  // namespace allot
