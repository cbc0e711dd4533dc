// Sends one file to a run's supervisors on some nodes, all at once.
#pragma once

#include "cli/common/client.h"
#include "wire/session.h"

namespace allot::cli::sbcast {

struct Transfer {
  RunId run;
  std::vector<std::string> nodes;
  int source = -1;  // open at its start
  wire::session::ReceiveFile file;
  Seconds patience{0};  // with a node that makes no progress
};

// No node has the file until all have taken its bytes. After a later error some may have it, whole.
[[nodiscard]] Result<> send_file(const Transfer& transfer);

}  // namespace allot::cli::sbcast
