#include "cli/accounting/amend.h"

namespace allot::cli {
namespace {

// Each lost round is another command's success, so this many can run at once and all get through.
constexpr int kMostRounds = 1000;

bool is_stale(const CallFailure& failure) {
  const auto* refusal = std::get_if<Refusal>(&failure);
  return refusal != nullptr && refusal->rejections.front().cause == Cause::stale_revision;
}

}  // namespace

Answer<void> amend_site(const std::function<Answer<wire::call::Amend>(const wire::ClusterState&)>& work_out) {
  for (int round = 1;; ++round) {
    const auto cluster = ask<wire::ClusterState>(wire::call::QueryCluster{.with_members = true});
    ALLOT_TRY(cluster);
    auto amend = work_out(*cluster);
    ALLOT_TRY(amend);
    if (amend->amendments.empty()) return {};
    amend->revision = cluster->site.revision;
    const auto done = ask<wire::Done>(std::move(*amend));
    if (done) return {};
    if (round == kMostRounds || !is_stale(done.error())) return tl::make_unexpected(done.error());
  }
}

}  // namespace allot::cli
