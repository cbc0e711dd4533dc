// The parts of one simulated cluster. Each refers to the whole, to reach the others.
//
//   Users --calls--> ControlHost <--Link--> Machine, with a Process for each run
//
// The Auditor is told what each of them sees, and tells them nothing.
#pragma once

#include <deque>

#include "auditor.h"
#include "control_host.h"
#include "machine.h"
#include "users.h"

namespace allot::simulation {

struct Cluster {
  Cluster(const Trial& trial, const std::string& store_path);

  [[nodiscard]] Machine& machine(const std::string& name);

  World world;
  const Site site;
  Auditor auditor{world, site};
  Users users{*this};
  ControlHost controller;
  std::deque<Machine> machines;
};

// Runs a load under faults, ends the faults, and waits for the queue to drain. The store is kept in
// memory, under the name of that file.
[[nodiscard]] Findings simulate(const Trial& trial, const std::string& store_path);

}  // namespace allot::simulation
