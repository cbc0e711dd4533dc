#include "cli/sacctmgr/change/carry_out.h"

#include "base/text/strings.h"
#include "cli/accounting/amend.h"
#include "cli/common/accounts_of_host.h"
#include "cli/common/console.h"
#include "cli/common/failure_text.h"
#include "cli/sacctmgr/change/plan.h"
#include "cli/sacctmgr/input.h"

namespace allot::cli::sacctmgr {
namespace {

constexpr Seconds kTimeToDecide{30};

tl::unexpected<Error> not_an_administrator() {
  return fail(error_line("Your user doesn't have privilege to perform this action") +
              "\n Error with request: Access/permission denied");
}

tl::unexpected<Error> failed(const CallFailure& failure) {
  const auto* refusal = std::get_if<Refusal>(&failure);
  if (refusal == nullptr) return fail(error_line(slurm_message(failure)));
  if (refusal->rejections.front().cause == Cause::access_denied) return not_an_administrator();
  std::vector<std::string> lines;
  for (const Rejection& rejection : refusal->rejections) {
    const std::string why = explain(rejection);
    lines.push_back(error_line(why.empty() ? slurm_message(rejection.cause) : why));
  }
  return fail(join(lines, "\n") + "\n Changes Discarded");
}

void print_plan(const Plan& plan) {
  print(plan.report);
  if (!plan.advice.empty()) print_warning(plan.advice);
}

Result<bool> is_confirmed() {
  print("Would you like to commit changes? (You have 30 seconds to decide)\n(N/y): ");
  const auto answer = read_line(kTimeToDecide);
  if (!answer || !input_is_terminal()) print("\n");
  if (answer && abbreviates(trim(*answer), "yes", 1)) return true;
  print(" Changes Discarded\n");
  if (!answer) return fail(error_line("no answer came; with -i nothing is asked"));
  return false;
}

// With `agreed`, only if the plan still has that report.
Result<Plan> commit(const Statement& statement, const std::optional<std::string>& agreed) {
  Result<Plan> plan;
  const auto done = amend_site([&](const wire::ClusterState& cluster) -> Answer<wire::call::Amend> {
    plan = plan_of(statement, cluster.site);
    if (plan && agreed && plan->report != *agreed) {
      plan = fail(error_line("the accounts changed while you decided, so nothing was done; try again"));
    }
    if (!plan) return wire::call::Amend{};
    return wire::call::Amend{.amendments = plan->amendments, .record = record_of(statement, *plan)};
  });
  return done ? plan : failed(done.error());
}

Result<int> ask_and_commit(const Statement& statement) {
  const auto cluster = ask<wire::ClusterState>(wire::call::QueryCluster{.with_members = true});
  if (!cluster) return failed(cluster.error());
  // The cluster checks this itself; here it only spares the question.
  if (!cluster->site.is_administrator(calling_user())) return not_an_administrator();
  const auto plan = plan_of(statement, cluster->site);
  ALLOT_TRY(plan);
  print_plan(*plan);
  if (plan->amendments.empty()) return plan->exit_status();
  const auto confirmed = is_confirmed();
  ALLOT_TRY(confirmed);
  if (*confirmed) ALLOT_TRY(commit(statement, plan->report));
  return 0;
}

}  // namespace

Result<int> carry_out(const Statement& statement, bool immediate) {
  if (!immediate) return ask_and_commit(statement);
  const auto plan = commit(statement, std::nullopt);
  ALLOT_TRY(plan);
  print_plan(*plan);
  return plan->exit_status();
}

}  // namespace allot::cli::sacctmgr
