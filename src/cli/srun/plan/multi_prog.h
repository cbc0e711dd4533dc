// The file of --multi-prog: lines of "RANKS PROGRAM ARGUMENT...".
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "cli/submit/options.h"

namespace allot::cli::srun {

using Command = std::vector<std::string>;

inline constexpr std::size_t kMaxMultiProgBytes = 4 << 20;

class MultiProg {
 public:
  // `name` is for messages. CRLF and a BOM are fine.
  [[nodiscard]] static Result<MultiProg, submit::Mistake> parse(std::string_view text, std::string name);

  // One more than the highest rank that the file spells out; absent if it has only "*".
  [[nodiscard]] std::optional<std::uint32_t> tasks_named() const;

  // The command of each rank, with %t and %o replaced. Fails unless each rank has exactly one.
  [[nodiscard]] Result<std::vector<Command>, submit::Mistake> commands(std::uint32_t tasks) const;

 private:
  struct Range {
    std::uint32_t first = 0;
    std::uint32_t last = 0;
  };
  struct Entry {
    std::uint32_t line = 0;
    std::vector<Range> ranks;  // empty for "*"
    std::string command;       // as written, quotes and all
  };

  [[nodiscard]] Result<void, submit::Mistake> add(std::string_view text, std::uint32_t line);
  [[nodiscard]] tl::unexpected<submit::Mistake> invalid(std::uint32_t line, std::string cause) const;

  std::string name_;
  std::vector<Entry> entries_;
};

}  // namespace allot::cli::srun
