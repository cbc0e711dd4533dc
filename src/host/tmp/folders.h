// The folders behind jobs' private /tmp.
//
//   FOLDER/                   the site's choice; other nodes may have the same one
//     allot-tmp.NODE/         the node's shelf, which only root may enter
//       JOB.ATTEMPT.RANDOM/   one run's /tmp
//
// All but the first three functions may block on a file server, so an agent has allot-tmp call them.
#pragma once

#include "host/spool.h"

namespace allot::host {

// For the prolog and the epilog, which have the host's /tmp.
inline constexpr const char* kTmpFolderVariable = "ALLOT_JOB_TMP";

[[nodiscard]] std::string tmp_shelf(const std::string& folder, const std::string& node);
// Never the same twice, so that no job finds what an earlier one with its id has left.
[[nodiscard]] std::string name_tmp_folder(const std::string& folder, const RunKey& key);
// Has allot-tmp remove a run's folder. What is left when its time is up is a stray.
[[nodiscard]] Chore tmp_removal(const std::string& path);

// Makes the shelf and the site's folder if they are missing, but nothing above those. Refuses them if a user
// could have got at them.
[[nodiscard]] Result<Fd> make_shelf(const std::string& shelf);
// While the descriptor is open, systemd-tmpfiles does not age what is in the folder.
[[nodiscard]] Result<Fd> make_tmp_folder(const std::string& path);
[[nodiscard]] Result<> remove_tmp_folder(const std::string& path);
// Removes the folders of runs that have ended, or that the spool does not know.
[[nodiscard]] Result<> remove_strays(const std::string& shelf, const Spool& spool);

}  // namespace allot::host
