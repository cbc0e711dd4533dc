// A setting of Slurm's that a site does not carry over.
#pragma once

#include "slurm/import/records.h"

namespace allot::slurm {

enum class Loss : std::uint8_t {
  none,        // allot needs no counterpart, or it has no effect in Slurm either
  behaviour,   // something will work differently
  scheduling,  // the same, and it can hold back, refuse or reorder jobs
};

// What a setting is about.
struct Subject {
  enum class Kind : std::uint8_t {
    cluster,
    cgroups,
    nodes,
    node_set,
    gres,
    partition,
    network_switch,
    qos,
    account,
    member,
    reservation,
  };
  Kind kind = Kind::cluster;
  std::string name;
  std::string account;  // a member's

  // "partition main", "user ada in account physics". Empty for the cluster.
  [[nodiscard]] std::string text() const;
};

struct Omission {
  Loss loss = Loss::none;
  Subject subject;
  Setting setting;  // with no key, it is the whole subject. The value is empty if it might be a secret.
  std::string why;

  // "GrpWall=60 of account physics", safe for a terminal, with a long value cut short.
  [[nodiscard]] std::string what() const;
};

}  // namespace allot::slurm
