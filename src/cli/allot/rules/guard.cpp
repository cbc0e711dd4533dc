#include "cli/allot/rules/commands.h"

namespace allot::cli {

Result<int> show_guard(const std::string& /*state_dir*/, Style /*style*/) { return 1; }
Result<int> lift_block(const std::string& /*state_dir*/, const std::string& /*user*/, Style /*style*/) {
  return 1;
}

}  // namespace allot::cli
