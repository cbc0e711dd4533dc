// What `allot export slurm` asks of this host, and does to it.
#pragma once

#include "slurm/export/export.h"

namespace allot::cli {

// Through getent, which sees LDAP also where this program is linked statically. Runs nothing if there is no
// question.
[[nodiscard]] Result<slurm::exporting::Directory> look_up(const slurm::exporting::Enquiry& enquiry);

// Makes the folder if it is missing, and leaves other files in it alone. After a failure all is as it was.
[[nodiscard]] Result<> write_folder(const std::string& folder,
                                    const std::vector<slurm::exporting::File>& files, bool overwrite);

}  // namespace allot::cli
