// Reads the fields of a row as values. The first that makes no sense is remembered, so that a reader can take
// all that it needs and then ask once whether to believe it.
#pragma once

#include <algorithm>
#include <optional>

#include "model/job/resources.h"
#include "model/job/usage.h"
#include "slurm/ask/table.h"

namespace allot::slurm {

struct Cell {
  std::string_view name;
  std::string_view text;

  // Empty for "(null)", "N/A" and Slurm's other ways to say nothing.
  [[nodiscard]] std::string_view word() const;
};

// A row whose fields are named in `kNames`. A name that is not among them does not compile.
template <const auto& kNames>
class Row {
 public:
  struct Column {
    consteval Column(const char* name)  // NOLINT(*-explicit-*): it is there to convert
        : index(
              static_cast<std::size_t>(std::ranges::find(kNames, std::string_view{name}) - kNames.begin())) {
      std::ignore = kNames.at(index);
    }
    std::size_t index;
  };

  explicit Row(Table::Row cells) : cells_(cells) {}

  // A field that was not asked for is empty.
  [[nodiscard]] Cell operator[](Column column) const {
    return {kNames.at(column.index), column.index < cells_.size() ? cells_[column.index] : ""};
  }

 private:
  Table::Row cells_;
};

// Each gives nothing, or zeros, for a field that says nothing.
class Values {
 public:
  // Refers to the command's name.
  explicit Values(std::string_view command) : command_(command) {}

  [[nodiscard]] std::uint32_t required_count(Cell cell);
  [[nodiscard]] std::optional<std::uint32_t> count(Cell cell);   // 0 says nothing too
  [[nodiscard]] std::uint64_t amount(Cell cell, char unit = 0);  // see parse_printed_amount()
  [[nodiscard]] double real(Cell cell);
  [[nodiscard]] std::optional<Instant> instant(Cell cell);
  [[nodiscard]] Millis duration(Cell cell);
  [[nodiscard]] std::optional<Minutes> time_limit(Cell cell);
  [[nodiscard]] std::vector<std::string> hosts(Cell cell);
  [[nodiscard]] Totals totals(Cell cell);  // of a list of TRES; it has no tasks
  // "CODE:SIGNAL", or the status of wait() as 22.05's squeue prints it.
  [[nodiscard]] ExitStatus exit(Cell cell);

  void reject(Cell cell);
  [[nodiscard]] const Result<>& verdict() const { return verdict_; }

 private:
  template <class Value>
  [[nodiscard]] Value checked(Cell cell, std::optional<Value> value);

  std::string_view command_;
  Result<> verdict_;
};

// The totals, as evenly as they go, on those nodes. A share's CPUs and GPUs are numbered from 0.
[[nodiscard]] Placement spread(const Totals& totals, const std::vector<std::string>& nodes);
// 0 to count - 1.
[[nodiscard]] IndexSet first_indexes(std::uint64_t count);

}  // namespace allot::slurm
