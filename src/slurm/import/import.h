// A site file from Slurm's files or from a running Slurm.
#pragma once

#include "base/time.h"
#include "site/site_file.h"
#include "slurm/import/omission.h"

namespace allot::slurm {

struct Sources {
  std::string conf;  // slurm.conf or its folder; empty for the running cluster
  // These two replace the running cluster's, or the files of an export that lie beside slurm.conf.
  std::vector<std::string> accounting_files;
  std::string reservations_file;
};

struct Imported {
  std::string text;                     // read_site() takes it; its last comments list the omissions
  std::vector<site::Finding> warnings;  // on that text
  std::vector<Omission> omissions;      // in order of file and line
  std::vector<std::string> files;       // all that were read
  std::vector<std::string> unread;      // a sentence on each part that is missing
};

// It changes nothing, and its messages hold no password.
[[nodiscard]] Result<Imported> import_site(const Sources& given, Instant now);

}  // namespace allot::slurm
