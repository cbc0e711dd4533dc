#include "host/process/programs.h"

#include "base/os/links.h"

namespace allot::host {

std::string beside_own_program(std::string_view name) {
  return own_program_folder().value_or("").append("/").append(name);
}

}  // namespace allot::host
