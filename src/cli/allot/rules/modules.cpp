// allot modules.
#include <fmt/core.h>

#include "advice/prose.h"
#include "base/text/hostlist.h"
#include "base/text/repeats.h"
#include "base/text/strings.h"
#include "cli/allot/answers/page.h"
#include "cli/allot/answers/source/source.h"
#include "cli/allot/json.h"
#include "cli/allot/lmod/spider.h"
#include "cli/allot/rules/commands.h"
#include "cli/common/console.h"
#include "model/hosts/rules.h"
#include "site/site_file.h"

namespace allot::cli {
namespace {

using advice::ModuleOffer;
using advice::Reach;
using advice::TreeNames;
using Names = std::vector<std::string>;

constexpr std::size_t kMostInFull = 3;  // programs

struct Build {
  const ModuleOffer* offer = nullptr;
  TreeNames trees;
};

struct Program {
  std::string name;
  std::string description;
  std::vector<Build> builds;  // the version that Lmod prefers first
};

// Where in each partition some trees are. Few sets of trees are ever asked for.
class Atlas {
 public:
  using Places = std::vector<std::pair<std::string, Reach>>;

  explicit Atlas(const Site& site) : site_(site) {}

  const Places& places_of(const TreeNames& trees) {
    const auto [entry, is_new] = known_.try_emplace(trees);
    if (!is_new) return entry->second;
    for (const Partition& partition : site_.partitions) {
      entry->second.emplace_back(partition.name, advice::reach_of(trees, advice::nodes_of(partition, site_),
                                                                  *host_rules_of(site_).modules));
    }
    return entry->second;
  }

 private:
  const Site& site_;
  std::map<TreeNames, Places> known_;
};

Result<Site> site_of(const std::string& file) {
  if (file.empty())
    return answers::own_source()->cluster().map([](advice::Surroundings all) { return std::move(all.site); });
  site::Reading reading = site::read_site_file(file);
  if (!reading.site) return fail(std::string(trim(site::describe(file, reading.findings))));
  return std::move(*reading.site);
}

void add_build(Program& program, const ModuleOffer& offer, const std::string& tree) {
  const auto same = std::ranges::find_if(program.builds, [&](const Build& each) {
    return each.offer->full_name == offer.full_name && each.offer->toolchain == offer.toolchain &&
           each.offer->part_of == offer.part_of;
  });
  (same == program.builds.end() ? program.builds.emplace_back(Build{&offer}) : *same).trees.insert(tree);
  if (program.description.empty()) program.description = offer.description;
}

// `version` begins with its slash, or is empty for all.
std::vector<Program> programs_of(const Names& names, const std::string& version,
                                 const advice::ModuleLibrary& library) {
  std::vector<Program> programs;
  std::map<std::string_view, std::size_t> places;
  for (const std::string& name : names) {
    places[name] = programs.size();
    programs.push_back({name});
  }
  for (const auto& [tree, offers] : library.trees) {
    for (const ModuleOffer& offer : offers) {
      const auto place = places.find(offer.name);
      if (place != places.end() && offer.answers_to(offer.name + version))
        add_build(programs[place->second], offer, tree);
    }
  }
  for (Program& program : programs)
    std::ranges::stable_sort(program.builds, std::greater{},
                             [](const Build& each) { return each.offer->rank; });
  std::erase_if(programs, [](const Program& each) { return each.builds.empty(); });
  return programs;
}

Result<std::vector<Program>> programs_like(std::string_view typed, const advice::ModuleLibrary& library) {
  const Names all = library.names();
  std::string word{trim(typed)};
  if (word.ends_with('/')) word.pop_back();
  if (const Names like = advice::names_like(word, all); !like.empty() || word.empty())
    return programs_of(like, "", library);
  const std::size_t slash = std::min(word.rfind('/'), word.size());
  const std::string name = word.substr(0, slash);
  const Names like = advice::names_like(name, all);
  if (auto found = programs_of(like, word.substr(slash), library); !found.empty()) return found;
  if (!like.empty()) {
    return fail(fmt::format("there is no version {} of {}; `allot modules {}` lists those that there are",
                            word.substr(slash + 1), name, shell_word(name)));
  }
  const auto meant = advice::name_meant(name, all);
  return fail(fmt::format("there is no module {}; {}", word,
                          meant ? "the closest is " + *meant : "`allot modules` lists those that there are"));
}

void write_places(Page& page, const Atlas::Places& places) {
  Names whole;
  Names without;
  for (const auto& [partition, reach] : places) {
    if (reach.option.empty()) (reach.having.empty() ? without : whole).push_back(partition);
  }
  if (!whole.empty()) page.paragraph("on every node of " + advice::listed(whole), "    ");
  for (const auto& [partition, reach] : places) {
    if (reach.option.empty()) continue;
    page.paragraph(fmt::format("in {} only with {}; it is missing on {}", partition, reach.option,
                               advice::nodes_text(reach.lacking)),
                   "    ");
  }
  if (!without.empty()) page.paragraph("not in " + advice::listed(without), "    ");
}

void write_in_full(Page& page, const Program& program, Atlas& atlas) {
  page.gap();
  page.paragraph(program.name + (program.description.empty() ? "" : ": " + program.description), "",
                 Tone::strong);
  for (const Build& build : program.builds) {
    page.gap();
    const ModuleOffer& offer = *build.offer;
    page.line(offer.load_line() + (offer.part_of.empty() ? "" : "  # has " + offer.full_name), "  ",
              Tone::typed);
    write_places(page, atlas.places_of(build.trees));
  }
}

std::string summary_of(const Program& program, Atlas& atlas) {
  constexpr std::size_t kMostVersions = 4;
  Names versions;
  TreeNames trees;
  for (const Build& build : program.builds) {
    const std::string& full_name = build.offer->full_name;
    if (full_name.size() > program.name.size()) versions.push_back(full_name.substr(program.name.size() + 1));
    trees.insert(build.trees.begin(), build.trees.end());
  }
  drop_repeats(versions);
  Names partitions;
  for (const auto& [partition, reach] : atlas.places_of(trees)) {
    if (!reach.having.empty())
      partitions.push_back(partition + (reach.option.empty() ? "" : " (some nodes)"));
  }
  return fmt::format("{}{}in {}", advice::listed(versions, kMostVersions), versions.empty() ? "" : ", ",
                     partitions.empty() ? "no partition" : advice::listed(partitions));
}

void write_list(Page& page, const std::vector<Program>& programs, Atlas& atlas) {
  constexpr std::size_t kWidestName = 28;
  if (programs.empty()) return page.paragraph("The module trees hold nothing yet.");
  std::size_t width = 0;
  for (const Program& program : programs) width = std::max(width, std::min(program.name.size(), kWidestName));
  for (const Program& program : programs)
    page.paragraph(summary_of(program, atlas), fmt::format("{:<{}}  ", printable(program.name), width));
  page.gap();
  page.step("To see how to load one", "allot modules " + shell_word(programs.front().name));
}

Json json_of(const Build& build, Atlas& atlas) {
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  Json partitions = Json::array();
  for (const auto& [partition, reach] : atlas.places_of(build.trees)) {
    partitions.push_back({{"name", partition},
                          {"nodes", or_null(compress_hostlist(reach.having))},
                          {"missing_on", or_null(compress_hostlist(reach.lacking))},
                          {"option", or_null(reach.option)}});
  }
  return {{"module", build.offer->full_name},
          {"toolchain", build.offer->toolchain},
          {"part_of", or_null(build.offer->part_of)},
          {"load", build.offer->load_line()},
          {"trees", build.trees},
          {"partitions", std::move(partitions)}};
}

std::string json_of(const std::vector<Program>& programs, Atlas& atlas) {
  Json list = Json::array();
  for (const Program& program : programs) {
    Json builds = Json::array();
    for (const Build& build : program.builds) builds.push_back(json_of(build, atlas));
    list.push_back(
        {{"name", program.name}, {"description", program.description}, {"builds", std::move(builds)}});
  }
  return dump({{"modules", std::move(list)}});
}

}  // namespace

Result<int> find_modules(const std::string& name, const std::string& site_file, Style style) {
  const auto site = site_of(site_file);
  ALLOT_TRY(site);
  if (!host_rules_of(*site).modules)
    return fail("the site file has no [modules], so allot knows no module trees; try `module spider`");
  const auto library = lmod::read_library(*site);
  ALLOT_TRY(library);
  const auto programs = programs_like(name, *library);
  if (!programs) return fail(printable(programs.error().message));

  Atlas atlas{*site};
  Page page{look_of_stdout()};
  if (style == Style::json) {
    print(json_of(*programs, atlas));
  } else if (trim(name).empty() || programs->empty() || programs->size() > kMostInFull) {
    write_list(page, *programs, atlas);
  } else {
    for (const Program& program : *programs) write_in_full(page, program, atlas);
  }
  print(page.text());
  return 0;
}

}  // namespace allot::cli
