// What a copy of the plan can say of one waiting job.
#pragma once

#include <map>

#include "model/snapshot.h"

namespace allot::core {

// Why a node is of no use to a job now. Each node counts under the first that applies.
enum class Hindrance : std::uint8_t {
  // For good.
  outside_reservation,
  not_listed,  // by --nodelist
  excluded,
  features,
  file_systems,
  build,  // its sockets, cores, threads or temporary disk
  few_gpus,
  few_cpus,
  little_memory,
  // For now.
  out_of_service,
  reserved,
  gpus_busy,
  cpus_busy,
  memory_busy,
  booked,  // it has room, and a job ahead needs that before this one would end
};

// The nodes of one of the job's partitions.
struct NodeCount {
  std::string partition;
  std::size_t nodes = 0;
  std::size_t needed = 0;  // at least
  Room::Part each;         // the least that the job takes on a node
  std::map<Hindrance, std::vector<std::string>> hindered;
  std::vector<std::string> free;
  std::int64_t free_cpus = 0;             // on those
  std::size_t asleep = 0;                 // of those
  std::vector<std::string> reservations;  // that are in the way
};

// What puts one job ahead of another.
enum class Lead : std::uint8_t {
  tier,
  preempts,
  set_priority,    // by an administrator
  other_priority,  // by another scheduler, for reasons that it does not show
  nice,
  fair_share,
  qos,
  partition,
  size,
  age,
  prediction,
  order,  // nothing else does, and it came first
};

// A waiting job that ranks before the job, and wants some of the same nodes.
struct Rival {
  JobPtr job;
  Lead lead = Lead::order;
  double margin = 0;              // what that is worth, in points of priority
  std::optional<Instant> booked;  // its start, if room is kept for it
};

// When a job would start if it were changed.
struct Chance {
  bool starts_now = false;
  bool preempts = false;
  std::optional<Instant> start;  // absent if it was not asked for, or cannot be foreseen
  std::optional<Rejection> wait;
};

}  // namespace allot::core
