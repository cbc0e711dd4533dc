#include "core/policy/ranking.h"

namespace allot::core {
namespace {

// Slurm's numbers under priority/basic, which scripts may compare.
constexpr std::int64_t kFirstPriority = 4'294'901'760;
constexpr std::int64_t kHighestPriority = 4'294'967'293;
constexpr double kWeightOfPromise = 100'000;  // where the site has no weights

Millis wait_of(const Job& job, Instant now) { return now - job.eligible.value_or(now); }

double share_of(double part, double whole) { return whole > 0 ? std::clamp(part / whole, 0.0, 1.0) : 0; }

std::uint32_t best_of_partitions(const Rules& rules, const Job& job, std::uint32_t Partition::* figure) {
  std::uint32_t best = 0;
  for (const std::string& name : job.request().partitions) {
    if (const Partition* partition = rules.partition(name)) best = std::max(best, partition->*figure);
  }
  return best;
}

}  // namespace

std::uint32_t tier_of(const Rules& rules, const Job& job) {
  std::uint32_t tier = best_of_partitions(rules, job, &Partition::tier);
  if (job.attempt == 0) return tier;
  for (const std::string& name : job.request().partitions) {
    if (const Partition* partition = rules.partition(name)) tier = std::min(tier, partition->tier);
  }
  return tier;
}

Ranking::Ranking(std::shared_ptr<const Rules> rules, const People& people, const Consumptions& consumptions,
                 Instant now)
    : rules_(std::move(rules)), as_of_(now) {
  const Site& site = rules_->site();
  for (const Node& node : site.nodes) {
    if (node.role != NodeRole::compute) continue;
    nodes_ += 1;
    cpus_ += node.cpus();
  }
  if (!site.priority) return;
  for (const Partition& each : site.partitions)
    best_partition_ = std::max<double>(best_partition_, each.priority);
  for (const Qos& each : site.qos) best_qos_ = std::max<double>(best_qos_, each.priority);

  std::map<std::pair<std::string, std::string>, double> by_name;
  for (ShareRow& row : share_rows(*rules_, people, consumptions, now)) {
    by_name.emplace(std::pair{std::move(row.account), std::move(row.user)}, row.factor);
  }
  size_ = by_name.size();
  for (const auto& [payer, consumption] : consumptions) {
    fair_shares_.emplace(payer,
                         by_name[{rules_->lineage(payer.second).front()->name, people[payer.first].name}]);
  }
}

double Ranking::size_factor(const Submission& submission) const {
  const double nodes = submission.request.resources.min_nodes.value_or(1);
  const double size = (share_of(nodes, nodes_) + share_of(submission.asked.cpus, cpus_)) / 2;
  return rules_->site().priority->favour_small ? 1 - size : size;
}

std::optional<PriorityFactors> Ranking::factors(const Job& job, Instant now, const Promise* promise) const {
  const auto& weights = rules_->site().priority;
  const JobRequest& request = job.request();
  if (!weights || request.priority) return std::nullopt;
  const auto share = fair_shares_.find({job.user(), request.account});
  const Qos* qos = rules_->qos(request.qos);
  const Seconds waited = std::chrono::floor<Seconds>(wait_of(job, now));
  return PriorityFactors{
      .age = promise != nullptr ? promise->standing(waited)
                                : share_of(static_cast<double>(waited.count()),
                                           static_cast<double>(weights->max_age.count())),
      .fair_share = share == fair_shares_.end() ? 0 : share->second,
      .size = size_factor(*job.submission),
      .partition = share_of(best_of_partitions(*rules_, job, &Partition::priority), best_partition_),
      .qos = qos == nullptr ? 0 : share_of(qos->priority, best_qos_)};
}

std::uint32_t Ranking::priority(const Job& job, Instant now, const Promise* promise) const {
  const JobRequest& request = job.request();
  std::int64_t sum = kFirstPriority - number(job.submission->id);
  if (const auto found = factors(job, now, promise)) {
    const PriorityWeights& weights = *rules_->site().priority;
    sum = static_cast<std::int64_t>((found->age * weights.age) + (found->fair_share * weights.fair_share) +
                                    (found->size * weights.size) + (found->partition * weights.partition) +
                                    (found->qos * weights.qos));
  } else if (promise != nullptr) {
    sum = static_cast<std::int64_t>(promise->standing(wait_of(job, now)) * kWeightOfPromise);
  }
  return static_cast<std::uint32_t>(std::clamp<std::int64_t>(
      request.priority ? *request.priority : sum - request.nice, 1, kHighestPriority));
}

Place Ranking::place(const Job& job) const {
  return {rules_->site().priority || predicts() ? job.eligible.value_or(Instant{}) : Instant{},
          job.submission->id, job.array ? job.array->tasks.front() : 0, job.id};
}

Rank Ranking::rank(const Job& job, Instant now, const Promise* promise) const {
  return {~tier_of(*rules_, job), ~rules_->standing(job.request().qos), ~priority(job, now, promise),
          place(job)};
}

}  // namespace allot::core
