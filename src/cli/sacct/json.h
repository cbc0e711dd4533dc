// The records of sacct --json.
#pragma once

#include "cli/sacct/json_tres.h"

namespace allot::cli::sacct {

// What all records of one listing share.
struct JsonContext {
  const Selection* selection = nullptr;
  Listing listing;
  TresIds ids;
  std::map<JobId, std::string> scripts;  // by the id of the job or its array; empty without --batch-script
};

// Writes the members of the job's record, which has those of its steps that are selected.
void write_job(json::Writer& out, const HistoryRow& history, const JsonContext& context);

}  // namespace allot::cli::sacct
