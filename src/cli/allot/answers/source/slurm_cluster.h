// The questions to a real Slurm that are about its queue and its rules.
#pragma once

#include "cli/allot/answers/source/source.h"
#include "slurm/import/live.h"

namespace allot::cli::answers {

// Good for one question.
class SlurmCluster {
 public:
  // As the caller may see it, and with only the caller's memberships. It is read once.
  [[nodiscard]] const Result<slurm::LiveSite>& live();

  // These are as Source's. They note their gaps in the answer, or in `gaps`.
  [[nodiscard]] Result<std::optional<Explained>> explain(const std::optional<JobSelector>& selector);
  void judge(Checked& checked, const ReadScript& script, std::span<const std::string> words,
             std::vector<std::string>& gaps);
  [[nodiscard]] Result<advice::Cost> cost(const std::vector<Job>& runs, std::vector<std::string>& gaps);

 private:
  std::optional<Result<slurm::LiveSite>> live_;
};

// With no user, every membership is read.
[[nodiscard]] Result<slurm::LiveSite> read_site(const std::optional<std::string>& user,
                                                slurm::Freshness freshness = slurm::Freshness::recent);
// By allot's reading of the site's rules, with no forecast.
[[nodiscard]] Result<advice::Quote, Refusal> quote_by_rules(Site site, const JobRequest& request);
// On the parts of the site that were not read or are not modelled. With a request, only on those that bear on
// it.
[[nodiscard]] std::vector<std::string> gaps_in(const slurm::LiveSite& live, const JobRequest* request);
// With their groups, if a rule of the site depends on those.
[[nodiscard]] Person calling_person(const Site& site);

}  // namespace allot::cli::answers
