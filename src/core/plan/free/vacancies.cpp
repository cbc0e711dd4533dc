#include "core/plan/free/vacancies.h"

#include <bit>

namespace allot::core {

Vacancies::Vacancies(std::size_t nodes) : free_(nodes) {
  for (Ladder* ladder : {&by_cpus_, &by_memory_, &by_gpus_}) {
    ladder->fill(no_nodes(nodes));
    std::fill(ladder->front().begin(), ladder->front().end(), ~std::uint64_t{0});
  }
}

std::size_t Vacancies::level_of(std::int64_t amount) {
  return std::min<std::size_t>(kLevels - 1, std::bit_width(static_cast<std::uint64_t>(amount)));
}

void Vacancies::set(NodeIndex node, const Amounts& free) {
  const Amounts now = upper(free, {});
  const Amounts before = std::exchange(free_[number(node)], now);
  cpus_ += now.cpus - before.cpus;
  const auto climb = [node](Ladder& ladder, std::int64_t from, std::int64_t to) {
    for (std::size_t rung = level_of(std::min(from, to)); rung < level_of(std::max(from, to));)
      flip(ladder[++rung], node);
  };
  climb(by_cpus_, before.cpus, now.cpus);
  climb(by_memory_, before.memory_mib, now.memory_mib);
  climb(by_gpus_, before.gpus, now.gpus);
}

void Vacancies::for_each(const NodeBits& members, const Amounts& need, auto&& visit) const {
  const NodeBits& cpus = by_cpus_.at(level_of(need.cpus));
  const NodeBits& memory = by_memory_.at(level_of(need.memory_mib));
  const NodeBits& gpus = by_gpus_.at(level_of(need.gpus));
  for (std::size_t word = 0; word < members.size(); ++word) {
    for (auto bits = members[word] & cpus[word] & memory[word] & gpus[word]; bits != 0; bits &= bits - 1) {
      const std::size_t node = (word * 64) + static_cast<std::size_t>(std::countr_zero(bits));
      if (free_[node].covers(need) && !visit(static_cast<NodeIndex>(node))) return;
    }
  }
}

std::vector<NodeIndex> Vacancies::among(const NodeBits& members, const Amounts& need,
                                        std::size_t most) const {
  std::vector<NodeIndex> found;
  for_each(members, need, [&](NodeIndex node) {
    found.push_back(node);
    return found.size() < most;
  });
  return found;
}

bool Vacancies::has_at_least(std::size_t count, const NodeBits& members, const Amounts& need) const {
  std::size_t found = 0;
  for_each(members, need, [&](NodeIndex /*node*/) { return ++found < count; });
  return found >= count;
}

}  // namespace allot::core
