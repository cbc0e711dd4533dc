#include "cli/allot/rules/commands.h"

namespace allot::cli {

Result<int> find_modules(const std::string& /*name*/, const std::string& /*site_file*/, Style /*style*/) {
  return 1;
}

}  // namespace allot::cli
