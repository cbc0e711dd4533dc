// The lines that squeue lists, and the fields that each kind has.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cli/listing/table.h"
#include "wire/calls.h"

namespace allot::cli::squeue {

// The jobs that were asked for, at one moment. Lines point into it.
struct Snapshot {
  std::string cluster;
  Instant now;
  std::vector<wire::QueueRow> rows;
  std::map<JobId, std::string> folded_reasons;  // of rows whose tasks wait for different reasons
};

struct JobLine {
  const Snapshot* snapshot = nullptr;
  const wire::QueueRow* row = nullptr;
  const std::string* partition = nullptr;  // --priority: one of those that the job may run in
  std::optional<std::uint32_t> task;       // --array: one of the row's tasks
  bool convert_units = true;

  [[nodiscard]] const Job& job() const { return row->job; }
  [[nodiscard]] const JobRequest& request() const { return job().request(); }
  [[nodiscard]] const ResourceRequest& resources() const { return request().resources; }
  [[nodiscard]] Instant now() const { return snapshot->now; }
  [[nodiscard]] std::string id() const;  // "7", "7_3" or "7_[0-5%2]"
};

struct StepLine {
  const Snapshot* snapshot = nullptr;
  const Job* job = nullptr;
  const Step* step = nullptr;
};

using JobField = Field<JobLine>;
using StepField = Field<StepLine>;

[[nodiscard]] std::span<const JobField> job_fields();
[[nodiscard]] std::span<const StepField> step_fields();

}  // namespace allot::cli::squeue
