// A pointer for each of some jobs. Ids are given out in order, so they are kept in pages, and a look-up costs
// one miss of the cache where a tree of a million costs ten.
#pragma once

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/ids.h"

namespace allot::core {

template <class Pointer>
class ById {
 public:
  [[nodiscard]] std::size_t size() const { return size_; }

  // Null if there is none.
  [[nodiscard]] const Pointer& operator[](JobId id) const {
    static const Pointer none;
    const auto page = pages_.find(number(id) / kPageSize);
    return page == pages_.end() ? none : page->second.slots[number(id) % kPageSize];
  }

  // Gives the one that was there. Null removes it.
  Pointer exchange(JobId id, Pointer next) {
    const auto page = pages_.try_emplace(number(id) / kPageSize).first;
    Pointer& slot = page->second.slots[number(id) % kPageSize];
    const std::size_t change = (next ? 1U : 0U) - std::size_t{slot ? 1U : 0U};
    Pointer before = std::exchange(slot, std::move(next));
    size_ += change;
    page->second.used += change;
    if (page->second.used == 0) pages_.erase(page);
    return before;
  }

  // In order of id.
  [[nodiscard]] std::vector<Pointer> all() const {
    std::vector<std::pair<std::uint64_t, const Page*>> pages;
    pages.reserve(pages_.size());
    for (const auto& [place, page] : pages_) pages.emplace_back(place, &page);
    std::sort(pages.begin(), pages.end());
    std::vector<Pointer> found;
    found.reserve(size_);
    for (const auto& [place, page] : pages)
      std::copy_if(page->slots.begin(), page->slots.end(), std::back_inserter(found),
                   [](const Pointer& each) { return each != nullptr; });
    return found;
  }

 private:
  static constexpr std::size_t kPageSize = 32;

  struct Page {
    std::array<Pointer, kPageSize> slots;
    std::size_t used = 0;
  };

  std::unordered_map<std::uint64_t, Page> pages_;
  std::size_t size_ = 0;
};

}  // namespace allot::core
