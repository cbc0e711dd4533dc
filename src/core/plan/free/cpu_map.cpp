#include "core/plan/free/cpu_map.h"

#include <algorithm>
#include <bit>

namespace allot::core {
namespace {

constexpr std::uint64_t kAll = ~std::uint64_t{0};

void for_each_bit(std::uint64_t bits, auto&& visit) {
  for (; bits != 0; bits &= bits - 1) visit(static_cast<std::uint32_t>(std::countr_zero(bits)));
}

}  // namespace

void CpuMap::for_each_word(const IndexSet& cpus, auto&& visit) const {
  for (const IndexSet::Run& run : cpus.runs()) {
    for (std::uint64_t cpu = run.first; cpu <= run.last && cpu < size_;) {
      const std::uint64_t in_word = cpu | (kWordBits - 1);
      const std::uint64_t last = run.step > 1 ? cpu : std::min<std::uint64_t>({run.last, size_ - 1, in_word});
      visit(static_cast<std::uint32_t>(cpu / kWordBits),
            (kAll << cpu % kWordBits) & (kAll >> (in_word - last)));
      cpu = last + run.step;
    }
  }
}

void CpuMap::take(const IndexSet& cpus) {
  for_each_word(cpus, [this](std::uint32_t word, std::uint64_t bits) {
    for_each_bit(held_[word] & bits,
                 [&](std::uint32_t bit) { held_again_.insert((word * kWordBits) + bit); });
    held_[word] |= bits;
  });
}

void CpuMap::give_back(const IndexSet& cpus) {
  for_each_word(cpus, [this](std::uint32_t word, std::uint64_t bits) {
    held_[word] &= ~bits;
    for_each_bit(held_again_.empty() ? 0 : bits, [&](std::uint32_t bit) {
      if (held_again_.extract((word * kWordBits) + bit)) held_[word] |= std::uint64_t{1} << bit;
    });
  });
}

IndexSet CpuMap::lowest_idle(std::uint64_t count) const {
  IndexSet found;
  for (std::uint32_t word = 0; word < held_.size() && count > 0; ++word) {
    for (std::uint64_t idle = ~held_[word]; idle != 0 && count > 0;) {
      const auto low = static_cast<std::uint32_t>(std::countr_zero(idle));
      const std::uint32_t first = (word * kWordBits) + low;
      if (first >= size_) return found;
      const auto length = static_cast<std::uint32_t>(std::min<std::uint64_t>(
          {static_cast<std::uint64_t>(std::countr_one(idle >> low)), count, size_ - first}));
      found.extend(first, first + length - 1);
      count -= length;
      idle = low + length == kWordBits ? 0 : idle & (kAll << (low + length));
    }
  }
  return found;
}

}  // namespace allot::core
