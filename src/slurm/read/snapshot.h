// Puts what Slurm's commands have said together, as allot's own controller would tell it.
#pragma once

#include "model/snapshot.h"
#include "slurm/import/live.h"
#include "slurm/read/nodes.h"
#include "slurm/read/queue.h"

namespace allot::slurm {

// The site as the core needs it: see core::site_of().
[[nodiscard]] LiveSite completed(LiveSite live);

// Lets the user have that account and QOS, as Slurm has, unless the site says what they may have there.
void enrol(Site& site, const std::string& user, const JobRequest& request);

// It has no bookings. Slurm tells what each job holds in all and what is held on each node, so the shares are
// an estimate that agrees with both. What no listed job accounts for is held by jobs of core::kUnseenOwner.
// Everybody is given the groups that their jobs' partitions require. Requires: the site is completed.
[[nodiscard]] Snapshot snapshot_of(LiveSite live, const std::vector<Listed>& jobs,
                                   const std::vector<NodeLoad>& nodes, Instant now);

// The same for sshare's tree, with no nodes or jobs. Users but `known` get ids that nobody has.
[[nodiscard]] Snapshot snapshot_of(Site site, const std::vector<ShareRow>& shares, const Person& known,
                                   Instant now);

}  // namespace allot::slurm
