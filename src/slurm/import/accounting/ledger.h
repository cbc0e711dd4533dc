// Slurm's database as files build it up: each QOS and association has one record, to which changes add.
#pragma once

#include <map>
#include <tuple>

#include "base/result.h"
#include "slurm/import/records.h"

namespace allot::slurm {

// What it returns is valid until the next call. Each declares what is not there yet.
class Ledger {
 public:
  explicit Ledger(Records& records);

  Record& qos(std::string_view name, const Origin& origin);
  Record& account(std::string_view name, const Origin& origin);
  Record& member(std::string_view account, const std::string& user, const std::string& partition,
                 const Origin& origin);

  // The places in Records::associations of that user's.
  [[nodiscard]] std::vector<std::size_t> memberships_of(const std::string& user) const;
  [[nodiscard]] Records& records() { return *records_; }

  // Fails once more settings have been added than any site has.
  [[nodiscard]] Result<> add(Record& record, const std::vector<Setting>& settings);

 private:
  Record& association(Association wanted);

  Records* records_;
  std::map<std::string, std::size_t> qos_;
  std::map<std::tuple<std::string, std::string, std::string>, std::size_t>
      associations_;  // user, account, partition
  std::size_t bytes_ = 0;
};

// These three take a file's text.
[[nodiscard]] Result<> read_dump(std::string_view text, const std::string& path, Ledger& ledger);
[[nodiscard]] Result<> read_qos_table(std::string_view text, const std::string& path, Ledger& ledger);
[[nodiscard]] Result<> read_sacctmgr_commands(std::string_view text, const std::string& path, Ledger& ledger);

}  // namespace allot::slurm
