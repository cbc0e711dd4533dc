// The part of RunningJob that LoginDoor calls.
#include <fmt/core.h>

#include "supervisor/run.h"
#include "wire/places.h"

namespace allot::supervisor {

host::LoginAnswer RunningJob::answer_login() const {
  using host::Standing;
  const Standing alive = in_prolog()  ? Standing::starting
                         : suspended_ ? Standing::suspended
                                      : Standing::running;
  return {.standing = stop_reason_ ? Standing::ending : alive,
          .start = job().run->start,
          .nodes = node_names(job().run->placement)};
}

Result<std::vector<std::string>> RunningJob::take_in_session(pid_t leader, const host::RunFolder& folder) {
  const auto marks = sessions_.take_in(leader, *tracker_, folder);
  ALLOT_TRY(marks);
  measure_soon();
  const jobenv::Environment of_node{"SLURMD_NODENAME=" + assignment_.node,
                                    fmt::format("{}={}", wire::kSocketVariable, assignment_.socket)};
  jobenv::Environment variables = tmp_.variables();
  for (const jobenv::Environment& more :
       {modules_.login_variables(), assignment_.launch.variables,
        jobenv::job_variables(job(), assignment_.launch.cluster), gpus_.variables(), of_node, *marks}) {
    variables = jobenv::overlay(std::move(variables), more);
  }
  return variables;
}

}  // namespace allot::supervisor
