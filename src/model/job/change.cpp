#include "model/job/change.h"

#include <algorithm>

namespace allot {
namespace {

template <class T>
bool allows(const std::vector<T>& list, const T& value) {
  return list.empty() || std::find(list.begin(), list.end(), value) != list.end();
}

bool in_partitions(const std::vector<std::string>& wanted, const Job& job) {
  if (job.run) return allows(wanted, job.run->partition);
  const auto& asked = job.request().partitions;
  return std::any_of(asked.begin(), asked.end(), [&](const auto& name) { return allows(wanted, name); });
}

bool on_nodes(const std::vector<std::string>& wanted, const Job& job) {
  if (wanted.empty()) return true;
  return job.run && std::any_of(job.run->placement.begin(), job.run->placement.end(),
                                [&](const Share& share) { return allows(wanted, share.node); });
}

}  // namespace

bool passes(const JobFilter& filter, const Job& job) {
  const JobRequest& request = job.request();
  return allows(filter.states, job.state) && allows(filter.users, job.user()) &&
         allows(filter.names, request.name) && allows(filter.accounts, request.account) &&
         allows(filter.qos, request.qos) && in_partitions(filter.partitions, job) &&
         allows(filter.reservations, request.reservation) && on_nodes(filter.nodes, job);
}

}  // namespace allot
