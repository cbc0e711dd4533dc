// Lines of a listing that have been laid out and wait to be sorted. A long queue is then kept only as its
// text, which is far smaller than its jobs' records.
#pragma once

#include <deque>

#include "cli/listing/table.h"

namespace allot::cli::squeue {

// Holds many lines' texts and sort values in a few large blocks.
class Sheet {
 public:
  // For each key, the most significant first: whether it is descending.
  explicit Sheet(std::vector<bool> descending) : descending_(std::move(descending)) {}

  // Each line's values are given in the order of the keys, and then its text.
  void add_value(const SortValue& value);
  void add_text(std::string_view text);

  // Lines with equal values keep their order.
  void print_sorted() const;

 private:
  struct Value {
    std::int64_t number = 0;
    std::string_view text;

    friend auto operator<=>(const Value&, const Value&) = default;
  };

  [[nodiscard]] std::string_view keep(std::string_view text);
  [[nodiscard]] bool before(std::size_t line, std::size_t other) const;

  std::vector<bool> descending_;
  std::deque<std::string> blocks_;  // none grows past what it has reserved, so views into them last
  std::deque<Value> values_;
  std::deque<std::string_view> texts_;
};

}  // namespace allot::cli::squeue
