// What a shell offers when Tab is pressed where a value goes.
#pragma once

#include <cstdint>

namespace allot::cli {

enum class Offer : std::uint8_t {
  nothing,
  // The shell knows these.
  files,
  folders,
  programs,
  users,
  groups,
  // These are fixed.
  fields,  // of the command's own --format
  job_states,
  node_states,
  signals,
  // The cluster is asked for these.
  jobs,         // the user's own that wait or run
  recent_jobs,  // those, and the ones that have ended lately
  recent_jobs_or_files,
  partitions,
  nodes,
  accounts,
  qos,
  reservations,
  features,
  licenses,
};

}  // namespace allot::cli
