#include "site/read/hosts/parts.h"

#include "base/text/strings.h"
#include "site/text/amounts.h"

namespace allot::site {
namespace {

void warn_of_hidden_trees(Draft& draft, const HostRules& rules) {
  if (!rules.private_tmp || !rules.modules) return;
  for (const ModuleTree& tree : rules.modules->trees) {
    for (const std::string& path : rules.modules->path_of(tree)) {
      if (!path.starts_with("/tmp/") && !path.starts_with("/dev/shm/")) continue;
      return draft.findings.warning(draft.place("modules"),
                                    "[private_tmp] hides " + in_quotes(path) + " from jobs",
                                    "keep the modules elsewhere");
    }
  }
}

}  // namespace

Parsed<std::string> absolute_path(std::string_view text) {
  constexpr std::size_t kLongest = 1024;
  text = trim(text);
  if (!text.starts_with('/')) return mistake(in_quotes(text) + " is not an absolute path", "begin it with /");
  if (text.size() > kLongest) return mistake("the path is over 1024 bytes", "choose a shorter one");
  if (printable(text) != text) return mistake("the path has a control character", "remove it");
  std::string path;
  for (const std::string_view part : split(text, '/')) {
    if (part == "..") return mistake("the path has .. in it", "write where it leads");
    if (!part.empty() && part != ".") path.append("/").append(part);
  }
  return path.empty() ? "/" : path;
}

void read_host_rules(Section& top) {
  HostRules rules;
  top.read("first_uid", rules.first_user, [](std::string_view text) {
    return positive_count(text).map([](std::uint32_t id) { return UserId{id}; });
  });
  for (const auto read :
       {read_private_tmp, read_ssh, read_guard, read_network, read_file_systems, read_modules})
    read(top, rules);
  warn_of_hidden_trees(top.draft(), rules);
  if (rules.any()) top.draft().site.host_rules = std::make_shared<const HostRules>(std::move(rules));
}

}  // namespace allot::site
