#include "core/queue/victims.h"

#include "core/fit/bisect.h"
#include "core/policy/ranking.h"

namespace allot::core {
namespace {

// A victim, with what makes it a good one.
struct Prey {
  Victim victim;
  std::uint32_t cpus = 0;
  double cost = 0;    // the billing times seconds of work that would be lost
  bool gone = false;  // from the plan
};

using Pack = std::vector<Prey*>;

std::optional<Victim> as_victim(const Rules& rules, const Qos* qos, std::uint32_t tier, const JobPtr& job) {
  const auto victim = [&](PreemptMode mode, Seconds grace) {
    const bool may_requeue = job->request().kind == JobKind::batch && job->request().requeue;
    return Victim{job, grace, mode == PreemptMode::requeue && may_requeue};
  };
  const Partition* own = rules.partition(job->run->partition);
  // A job of a higher tier would be ranked first again as soon as it was requeued.
  if (own == nullptr || own->tier > tier) return std::nullopt;
  const Qos* own_qos = rules.qos(job->request().qos);
  if (qos != nullptr && own_qos != nullptr && own_qos->preempt_mode != PreemptMode::off &&
      lists_in_any_case(qos->preempts, own_qos->name) &&
      rules.standing(qos->name) > rules.standing(own_qos->name)) {
    return victim(own_qos->preempt_mode.value_or(PreemptMode::requeue), own_qos->grace);
  }
  if (own->preempt_mode == PreemptMode::off || own->tier == tier) return std::nullopt;
  return victim(own->preempt_mode, own->grace);
}

std::map<JobId, Prey> prey_of(const Ground& ground, const JobLookup& lookup, const Search& search,
                              const Job& hunter, Instant now) {
  std::map<JobId, Prey> found;
  const Qos* qos = ground.rules->qos(hunter.request().qos);
  const std::uint32_t tier = std::min(search.terms().partition->tier, tier_of(*ground.rules, hunter));
  for (const Candidate& each : search.candidates()) {
    for (const JobId id : ground.nodes[each.index].jobs) {
      if (found.contains(id)) continue;
      const JobPtr job = lookup(id);
      auto victim = as_victim(*ground.rules, qos, tier, job);
      if (!victim) continue;
      const std::uint32_t cpus = totals(job->run->placement).cpus;
      const auto seconds = static_cast<double>(job->elapsed(now).count() + 1);
      found.emplace(id, Prey{std::move(*victim), cpus,
                             static_cast<double>(job->run->billing.value_or(cpus)) * seconds});
    }
  }
  return found;
}

bool cheaper(const Prey* a, const Prey* b) { return a->cost < b->cost; }
bool larger(const Prey* a, const Prey* b) { return a->cpus != b->cpus ? a->cpus > b->cpus : cheaper(a, b); }

Pack sorted(Pack pack, bool (*order)(const Prey*, const Prey*)) {
  std::stable_sort(pack.begin(), pack.end(), order);
  return pack;
}

// The search for victims that would all be gone by one moment.
class Hunt {
 public:
  Hunt(Ground& ground, const Search& search, Instant start, Pack pack)
      : ground_(ground), search_(search), start_(start), pack_(std::move(pack)) {}

  [[nodiscard]] std::optional<Clearance> best() && {
    if (!try_without(pack_, search_.candidates())) return std::nullopt;
    if (search_.demand().min_nodes() == 1) guess_by_node();
    if (!best_ || best_->victims.size() > 1) {
      guess_alone(sorted(pack_, cheaper), search_.candidates(), true);
      guess_in_order(sorted(pack_, larger), search_.candidates());
      guess_in_order(sorted(pack_, cheaper), search_.candidates());
    }
    return std::move(best_);
  }

 private:
  void set_gone(Prey& prey, bool gone) {
    if (std::exchange(prey.gone, gone) != gone) ground_.plan_end(*prey.victim.job, start_, gone);
  }

  [[nodiscard]] std::optional<Opening> try_without(const Pack& pack, const std::vector<Candidate>& among) {
    for (Prey* each : pack) set_gone(*each, true);
    auto opening = search_.at(start_, among);
    for (Prey* each : pack) set_gone(*each, false);
    return opening;
  }

  void offer(const Pack& pack, Opening opening) {
    std::pair<std::size_t, double> score{pack.size(), 0};
    for (const Prey* each : pack) score.second += each->cost;
    if (best_ && score >= best_score_) return;
    best_score_ = score;
    best_ = {{}, std::move(opening)};
    for (const Prey* each : pack) best_->victims.push_back(each->victim);
  }

  void guess_by_node() {
    std::map<JobId, Prey*> by_id;
    for (Prey* each : pack_) by_id.emplace(each->victim.job->id, each);
    for (const Candidate& node : search_.candidates()) {
      Pack here;
      for (const JobId id : ground_.nodes[node.index].jobs) {
        if (const auto found = by_id.find(id); found != by_id.end()) here.push_back(found->second);
      }
      if (here.empty() || !try_without(here, {node}) || guess_alone(sorted(here, cheaper), {node}, false))
        continue;
      guess_in_order(sorted(here, larger), {node});
      guess_in_order(sorted(here, cheaper), {node});
    }
  }

  // The first that is enough by itself. A trial over a whole partition is dear, so only a few get one.
  bool guess_alone(const Pack& pack, const std::vector<Candidate>& among, bool only_a_few) {
    constexpr std::size_t kFew = 64;
    for (std::size_t index = 0; index < pack.size() && (!only_a_few || index < kFew); ++index) {
      auto opening = try_without({pack[index]}, among);
      if (!opening) continue;
      offer({pack[index]}, std::move(*opening));
      return true;
    }
    return false;
  }

  // Takes them in order until there is room, and then spares all that it can, the smallest first.
  void guess_in_order(Pack pack, const std::vector<Candidate>& among) {
    const auto first = [&](std::uint64_t count) {
      return Pack{pack.begin(), pack.begin() + static_cast<std::ptrdiff_t>(count)};
    };
    const auto too_few = [&](std::uint64_t count) { return !try_without(first(count), among); };
    pack.resize(std::min<std::size_t>(pack.size(), largest_fitting(1, pack.size(), too_few) + 1));
    auto opening = try_without(pack, among);
    if (!opening) return;
    std::vector<Candidate> chosen;
    for (const Slot& slot : opening->layout) {
      chosen.push_back(*std::partition_point(among.begin(), among.end(),
                                             [&](const Candidate& each) { return each.index < slot.node; }));
    }
    pack = sorted(std::move(pack), larger);
    for (Prey* each : pack) set_gone(*each, true);
    for (Prey* each : Pack{pack.rbegin(), pack.rend()}) {
      set_gone(*each, false);
      if (auto still = search_.at(start_, chosen)) {
        opening = std::move(still);
      } else {
        set_gone(*each, true);
      }
    }
    std::erase_if(pack, [](const Prey* each) { return !each->gone; });
    for (Prey* each : pack) set_gone(*each, false);
    offer(pack, std::move(*opening));
  }

  Ground& ground_;
  const Search& search_;
  Instant start_;
  Pack pack_;
  std::optional<Clearance> best_;
  std::pair<std::size_t, double> best_score_;
};

// The shortest grace that makes room wins, since starting soon is the point of preempting.
std::optional<Clearance> clear_partition(Ground& ground, const Search& search, std::map<JobId, Prey> prey,
                                         const Result<Opening, Rejection>& anyway, Instant now) {
  std::set<Seconds> graces;
  for (const auto& [id, each] : prey) graces.insert(each.victim.grace);
  for (const Seconds grace : graces) {
    const Instant start = now + grace;
    if (anyway && anyway->window.start <= start) return Clearance{{}, *anyway};
    if (auto opening = search.at(start, search.candidates())) return Clearance{{}, std::move(*opening)};
    Pack pack;
    for (auto& [id, each] : prey) {
      const Job& job = *each.victim.job;
      const bool untouched = job.state == JobState::running && !job.run->preemption;
      if (untouched && each.victim.grace <= grace && stay_of(job).end > start) pack.push_back(&each);
    }
    if (pack.empty()) continue;
    if (auto clearance = Hunt{ground, search, start, std::move(pack)}.best()) return clearance;
  }
  return std::nullopt;
}

}  // namespace

bool may_preempt(const Rules& rules, const JobRequest& request) {
  if (!rules.preempts()) return false;
  if (const Qos* qos = rules.qos(request.qos); qos != nullptr && !qos->preempts.empty()) return true;
  const auto& all = rules.site().partitions;
  return std::any_of(request.partitions.begin(), request.partitions.end(), [&](const std::string& name) {
    const Partition* own = rules.partition(name);
    return own != nullptr && std::any_of(all.begin(), all.end(), [&](const Partition& other) {
             return other.preempt_mode != PreemptMode::off && other.tier < own->tier;
           });
  });
}

std::optional<Clearance> clear_way(Ground& ground, const JobLookup& lookup, const Options& options,
                                   const Job& job, Instant now) {
  std::optional<Result<Opening, Rejection>> anyway;
  for (const auto& search : options.searches()) {
    auto prey = prey_of(ground, lookup, *search, job, now);
    if (prey.empty()) continue;
    if (!anyway) anyway = options.later(now);
    if (auto clearance = clear_partition(ground, *search, std::move(prey), *anyway, now)) return clearance;
  }
  return std::nullopt;
}

}  // namespace allot::core
