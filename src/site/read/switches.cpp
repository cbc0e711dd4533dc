// [switches.NAME].
#include "base/text/repeats.h"
#include "site/bounds.h"
#include "site/read/parts.h"
#include "site/text/names.h"

namespace allot::site {
namespace {

void read_switches_beneath(Section& section, std::vector<std::string>& beneath) {
  const Value* value = section.find("switches");
  auto names = value != nullptr ? section.expand(*value) : std::nullopt;
  if (!names) return;
  if (names->empty()) section.refuse(*value, {"it names no switch", R"(write them as in "leaf[1-4]")"});
  drop_repeats(*names);
  for (std::string& name : *names) {
    if (!section.draft().resolve(section.draft().switches, name, value->place)) return;
    beneath.push_back(std::move(name));
  }
}

}  // namespace

void read_switches(Section& top) {
  top.read_named("switches", simple_name, bounds::kSwitches, [](const std::string& name, Section& section) {
    Switch each{.name = name};
    read_node_list(section, "nodes", each.nodes);
    read_switches_beneath(section, each.switches);
    if (!section.has("switches")) section.require("nodes", R"(nodes = "n[01-16]" or switches = ["a", "b"])");
    section.draft().site.switches.push_back(std::move(each));
  });
}

}  // namespace allot::site
