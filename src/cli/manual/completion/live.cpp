#include "cli/manual/completion/live.h"

#include "cli/common/accounts_of_host.h"
#include "cli/common/client.h"
#include "words/slurm_words.h"

namespace allot::cli::manual {
namespace {

constexpr std::uint32_t kRecentJobs = 30;

// An array's waiting tasks go by the array's id.
Candidate candidate_for(const Job& job) {
  const bool is_group = job.array && !job.run;
  return {is_group ? std::to_string(number(job.submission->id)) : job_id_text(job),
          std::string(long_name(queue_state(job))) + ' ' + job.request().name};
}

Candidates own_jobs(bool with_ended) {
  Candidates jobs;
  const auto take = [&](const auto& part) {
    for (const auto& row : part.rows) jobs.push_back(candidate_for(row.job));
  };
  const JobFilter own{.users = {calling_user()}};
  if (!read_queue({.filter = own, .unsettled_only = true}, take)) return {};
  if (with_ended && !read_history({.filter = own, .with_steps = false, .latest = kRecentJobs}, take))
    return {};
  return jobs;
}

Candidates names_of_all(const auto& things) {
  Candidates names;
  for (const auto& thing : things) names.push_back({thing.name});
  return names;
}

Candidates features_of(const Site& site) {
  Candidates features;
  for (const Node& node : site.nodes) {
    for (const std::string& feature : node.features) features.push_back({feature});
  }
  return features;
}

Candidates from_site(Candidates (*choose)(const Site&)) {
  const auto cluster = ask<wire::ClusterState>(wire::call::QueryCluster{});
  return cluster ? choose(cluster->site) : Candidates{};
}

template <auto kMember>
Candidates names_in_site() {
  return from_site([](const Site& site) { return names_of_all(site.*kMember); });
}

}  // namespace

Candidates ask_cluster(Offer offer) {
  switch (offer) {
    case Offer::jobs: return own_jobs(false);
    case Offer::recent_jobs:
    case Offer::recent_jobs_or_files: return own_jobs(true);
    case Offer::partitions: return names_in_site<&Site::partitions>();
    case Offer::nodes: return names_in_site<&Site::nodes>();
    case Offer::accounts: return names_in_site<&Site::accounts>();
    case Offer::qos: return names_in_site<&Site::qos>();
    case Offer::reservations: return names_in_site<&Site::reservations>();
    case Offer::licenses: return names_in_site<&Site::licences>();
    case Offer::features: return from_site(features_of);
    default: return {};
  }
}

}  // namespace allot::cli::manual
