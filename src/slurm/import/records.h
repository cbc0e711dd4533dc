// What a Slurm is told, in its own words and not yet understood. Its files and its commands both fill these.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace allot::slurm {

struct Origin {
  std::string source;      // a file's path, or the command that showed it
  std::uint32_t line = 0;  // 0 for a command

  // "slurm.conf:12" or "scontrol", safe for a terminal.
  [[nodiscard]] std::string text() const;
};

struct Setting {
  std::string key;
  std::string value;
  Origin origin;
};

// A key may come several times, and in any letter case.
struct Record {
  std::string name;
  Origin origin;
  std::vector<Setting> settings;

  // The last of those keys, which spaces part. Null if there is none.
  [[nodiscard]] const Setting* find(std::string_view keys) const;
  // The same one's value, or an empty text.
  [[nodiscard]] std::string_view value(std::string_view keys) const;
};

// The record of an account has a Parent, unless it is root's. That of a member has the user's name.
struct Association {
  std::string account;
  bool of_user = false;
  std::string partition;  // to which a member's is confined; may be empty
  Record record;
};

// A line, a command or a file that no record can hold.
struct Leftover {
  Setting setting;
  std::string why;
};

// The keys of QOS and associations are those of accounting/keys.h.
struct Records {
  Record conf;
  Record cgroup;
  std::vector<Record> nodes;  // these two are named by host lists
  std::vector<Record> gres;   // with no name, it is for every node
  std::vector<Record> node_sets;
  std::vector<Record> partitions;
  std::vector<Record> switches;
  std::vector<Record> qos;
  std::vector<Association> associations;
  std::vector<Record> reservations;  // StartTime and EndTime are Unix seconds
  std::vector<Leftover> leftovers;
  std::string time_zone;        // of the reservations; empty for this machine's
  bool shows_defaults = false;  // they include what nobody has set
};

// Whether `word` is an item of the list, in any letter case.
[[nodiscard]] bool is_among(std::string_view word, std::string_view list, char separator = ',');

}  // namespace allot::slurm
