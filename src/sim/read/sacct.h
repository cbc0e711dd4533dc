// What `sacct -P` prints, with its heading. Columns may be in any order, and job steps are passed over.
#pragma once

#include "base/result.h"
#include "sim/trace.h"

namespace allot::sim {

class SacctReader {
 public:
  // Refers to the trace. Fails if a column that a replay needs is missing.
  [[nodiscard]] static Result<SacctReader> open(Trace& trace, std::string_view heading);

  void read(std::string_view line, std::uint64_t number);

 private:
  using Names = std::initializer_list<std::string_view>;

  explicit SacctReader(Trace& trace) : trace_(&trace) {}

  [[nodiscard]] bool has_any(Names columns) const;
  // The first of these that the row in hand fills.
  [[nodiscard]] std::string_view cell(Names columns) const;
  [[nodiscard]] Result<> take_row(std::string_view line);
  [[nodiscard]] Result<> read_job();
  [[nodiscard]] Result<> read_times(TraceJob& job) const;
  [[nodiscard]] Result<> read_resources(TraceJob& job) const;

  Trace* trace_;
  std::string heading_;
  std::map<std::string, std::size_t, std::less<>> columns_;  // in lower case
  std::size_t width_ = 0;
  std::vector<std::string_view> row_;
};

}  // namespace allot::sim
