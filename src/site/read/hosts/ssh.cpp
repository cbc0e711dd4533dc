// [ssh]
#include "site/read/hosts/parts.h"
#include "site/text/names.h"

namespace allot::site {

void read_ssh(Section& top, HostRules& rules) {
  top.read_table("ssh", [&](Section& section) {
    SshRule& rule = rules.ssh.emplace();
    section.read_names("exempt_users", rule.exempt_users, unix_name);
    section.read_names("exempt_groups", rule.exempt_groups, unix_name);
  });
}

}  // namespace allot::site
