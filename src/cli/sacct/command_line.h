// sacct's options as they were typed.
#pragma once

#include "cli/accounting/table.h"
#include "cli/json/option.h"
#include "cli/sacct/selection.h"

namespace allot::cli::sacct {

struct Arguments {
  Selection selection;  // those members that need no further reading
  accounting::TableStyle style;
  Words jobs;
  Words states;
  Words users;  // "-1" is everyone
  Words groups;
  Words format;
  std::string since;
  std::string until;
  std::string nodes;
  std::string node_count;
  std::string cpu_count;
  std::string least_time_limit;
  std::string most_time_limit;
  std::optional<std::string> units;
  bool convert_units = true;
  bool brief = false;
  bool long_format = false;
  bool list_fields = false;
  bool truncate = false;
  bool batch_script = false;
  bool environment = false;
  bool verbose = false;
  std::optional<json::Request> json;
};

[[nodiscard]] Result<Arguments, Exit> read_arguments(int argc, char** argv);

}  // namespace allot::cli::sacct
