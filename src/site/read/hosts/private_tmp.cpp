// [private_tmp]
#include "site/read/hosts/parts.h"

namespace allot::site {
namespace {

Parsed<std::string> backing_folder(std::string_view text) {
  auto path = absolute_path(text);
  if (path && text.find_first_of("%$") != text.npos)
    return mistake("nothing is filled in here", "name one folder; each node and job gets its own beneath it");
  return path;
}

}  // namespace

void read_private_tmp(Section& top, HostRules& rules) {
  top.read_table("private_tmp", [&](Section& section) {
    rules.private_tmp = PrivateTmp{.folder = "/tmp"};
    section.read("folder", rules.private_tmp->folder, backing_folder);
  });
}

}  // namespace allot::site
