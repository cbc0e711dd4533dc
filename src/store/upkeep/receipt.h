// A line in a file beside the store that says how far the store had got. It shows when the store has lost
// commits, and which job ids were given out if the store is lost altogether.
//
// It is written after a commit and never flushed, so it may be behind the store and is never ahead of it.
// Nothing fails for want of it.
#pragma once

#include <optional>

#include "base/ids.h"
#include "base/os/fd.h"

namespace allot::store {

struct Extent {
  JobId next_id{1};
  std::int64_t last_event = 0;  // its number; they only ever rise

  friend bool operator==(const Extent&, const Extent&) = default;
};

class Receipt {
 public:
  static constexpr const char* kSuffix = "-receipt";

  // Nothing if it is missing or damaged.
  [[nodiscard]] static std::optional<Extent> read(const std::string& store_path);

  explicit Receipt(const std::string& store_path);
  void write(const Extent& extent) const;

 private:
  Fd file_;
};

}  // namespace allot::store
