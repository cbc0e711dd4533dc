// What a statement would do to a site, worked out before anything is changed.
#pragma once

#include "cli/sacctmgr/change/statement.h"
#include "model/site/amendment.h"

namespace allot::cli::sacctmgr {

class Plan {
 public:
  // An object that the site file declares.
  struct Declared {
    ObjectName object;
    std::uint32_t line = 0;
  };

  void put(const Qos& qos);
  void put(const Account& account);
  void put(const Membership& membership);
  void put(const User& user);
  void remove(const Qos& qos);
  void remove(const Account& account);
  void remove(const Membership& membership);
  void remove(const User& user);

  // Adds a heading and a line for each item to the report, unless there are none.
  void list(std::string_view heading, const std::vector<std::string>& items);

  std::vector<Amendment> amendments;
  std::optional<Declared> declared;  // the first among them
  std::vector<std::string> objects;  // the names of those that the statement was about
  std::string report;                // for stdout, in Slurm's words
  std::string advice;                // for a terminal
  bool already_so = false;           // there is nothing to do, and that is no failure

  [[nodiscard]] int exit_status() const { return amendments.empty() && !already_so ? 1 : 0; }

 private:
  void add(Amendment amendment, ObjectName object, std::uint32_t line);
};

// A plan with no amendments says so in its report. One that touches what the site file declares is refused.
[[nodiscard]] Result<Plan> plan_of(const Statement& statement, const Site& site);

// Its line of `show transactions`.
[[nodiscard]] PolicyChange record_of(const Statement& statement, const Plan& plan);

}  // namespace allot::cli::sacctmgr
