// Finds which known problem each line of a log belongs to, in time that is linear in the log.
#pragma once

#include <functional>
#include <map>
#include <memory>

#include "advice/doctor/logs/transcript.h"
#include "model/site/problems.h"

namespace allot::advice {

// A problem, and where it shows.
struct Sighting {
  const KnownProblem* problem = nullptr;
  const KnownProblem* instead_of = nullptr;  // for a site's: the built-in one that would have taken its line
  bool of_site = false;
  std::vector<std::size_t> places;  // in the transcript, in order
};

struct Sightings {
  std::vector<Sighting> list;               // of all but the harmless ones, in order of their first places
  std::vector<const KnownProblem*> owners;  // of each line; null if it has none
};

class Matcher {
 public:
  // Refers to the site's problems, which must outlive it.
  explicit Matcher(const std::vector<KnownProblem>& of_site);
  ~Matcher();

  // Passes over those of the site's problems that do not apply.
  [[nodiscard]] Sightings scan(const Transcript& transcript,
                               const std::function<bool(const KnownProblem&)>& applies) const;

 private:
  struct Rule;
  struct Signs;

  [[nodiscard]] std::vector<const Rule*> rules_taking(const Transcript& transcript, std::size_t place) const;

  std::vector<Rule> rules_;  // the site's first, and each lot in the order in which they take lines
  std::unique_ptr<Signs> signs_;
};

}  // namespace allot::advice
