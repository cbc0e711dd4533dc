#include "controller/reading/discretion.h"

#include "model/hosts/guard.h"

namespace allot::controller {

void hide_others_offences(NodeStatus& status, UserId reader, const Site& site) {
  if (!status.guard || site.is_administrator(reader)) return;
  GuardRecord own{.own_only = true};
  const auto keep_own = [&](const auto& all, auto& kept) {
    std::copy_if(all.begin(), all.end(), std::back_inserter(kept),
                 [&](const auto& each) { return each.user == reader; });
  };
  keep_own(status.guard->offences, own.offences);
  keep_own(status.guard->blocks, own.blocks);
  for (Offence& offence : own.offences) offence.serial = 0;
  status.guard = std::make_shared<const GuardRecord>(std::move(own));
}

void hide_arguments(Site& site, UserId reader) {
  if (site.is_administrator(reader)) return;
  NodeUpkeep& upkeep = site.upkeep;
  for (SiteCommand* command : {&upkeep.prolog, &upkeep.epilog, &upkeep.health_check, &upkeep.reboot,
                               &site.failure.fence, &site.power.off, &site.power.on, &site.mail.sendmail}) {
    if (!command->empty()) command->resize(1);
  }
}

}  // namespace allot::controller
