// The fields about a step's use of resources, which sacct and sstat share.
//
// Slurm measures each task. allot measures a step's tasks together, so a Max field is for all of them, an Ave
// field is that divided among them, and a field that singles out a task is filled only if there is just one.
#pragma once

#include <algorithm>
#include <span>

#include "base/text/strings.h"
#include "cli/accounting/amounts.h"
#include "cli/accounting/table.h"
#include "model/job/step.h"

namespace allot::cli::accounting {

struct Measurement {
  Usage usage;
  std::string peak_node;  // where usage.peak_memory_bytes was reached
  // While the step runs: what it holds now, on all its nodes.
  std::optional<std::uint64_t> memory_now_bytes;
};

struct UsageRow {
  const Step* step = nullptr;           // null in a job's own row
  std::optional<Measurement> measured;  // only with a step
  UnitChoice units;
};

template <class Row>
struct FieldSpec {
  Column column;
  std::string (*value)(const Row&);
};

[[nodiscard]] std::span<const FieldSpec<UsageRow>> usage_fields();

// A command's own fields and the shared ones, in the order in which abbreviations are tried: the alphabet's.
// Requires: Row is derived from UsageRow.
template <class Row>
[[nodiscard]] std::vector<Field<Row>> with_usage_fields(std::span<const FieldSpec<Row>> own) {
  std::vector<Field<Row>> fields;
  for (const auto& spec : own) fields.push_back({spec.column, spec.value});
  for (const auto& spec : usage_fields()) fields.push_back({spec.column, spec.value});
  std::sort(fields.begin(), fields.end(), [](const Field<Row>& a, const Field<Row>& b) {
    return to_lower(a.column.title) < to_lower(b.column.title);
  });
  return fields;
}

}  // namespace allot::cli::accounting
