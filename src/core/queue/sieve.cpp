#include "core/queue/sieve.h"

namespace allot::core {

bool Sieve::has_vacancies_for(const Sketch& sketch) const {
  constexpr std::size_t kWordsInALook = 16;
  const NodeBits& members = sketch.nodes->up.members;
  nodes_.count_looks(1 + (members.size() / kWordsInALook));
  return nodes_.vacancies().has_at_least(sketch.extent.nodes, members, sketch.extent.amounts);
}

bool Sieve::may_start(const Sketch& sketch, Millis stay) {
  nodes_.count_looks(2);
  if (sketch.least_cpus > nodes_.vacancies().cpus()) return false;
  const Leeway& leeway =
      leeways_.try_emplace(sketch.partition, nodes_, *sketch.partition, now_).first->second;
  return sketch.least_cpus <= leeway.cpus_until(now_ + stay) && has_vacancies_for(sketch);
}

void Sieve::note_miss() {
  if (std::exchange(is_outdated_, false)) leeways_.clear();
}

}  // namespace allot::core
