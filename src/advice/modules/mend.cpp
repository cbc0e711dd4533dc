#include "advice/modules/mend.h"

#include <fmt/core.h>

#include "advice/prose.h"
#include "base/text/repeats.h"
#include "base/text/strings.h"

namespace allot::advice {
namespace {

using Names = std::vector<std::string>;
using Offers = std::vector<const ModuleOffer*>;

constexpr std::size_t kMostListed = 4;

Names still_needed(const ModuleOffer& offer, const ModuleCompany& company) {
  Names needed = offer.toolchain;
  std::erase_if(needed,
                [&](const std::string& each) { return std::ranges::count(company.loaded, each) > 0; });
  return needed;
}

// First modules of their own, then those that are in sight, then those of the job's own toolchain, then
// Lmod's choice of version.
Offers best_first(std::string_view word, const std::vector<ModuleOffer>& all, const ModuleCompany& company) {
  const auto is_known = [&](const std::string& module) {
    const auto names_it = [&](const std::string& each) { return stands_for(each, module); };
    return std::ranges::any_of(company.loaded, names_it) || std::ranges::any_of(company.named, names_it);
  };
  Offers offers;
  for (const ModuleOffer& offer : all) {
    if (offer.answers_to(word)) offers.push_back(&offer);
  }
  std::ranges::stable_sort(offers, std::greater{}, [&](const ModuleOffer* offer) {
    return std::tuple{offer->part_of.empty(), still_needed(*offer, company).empty(),
                      std::ranges::count_if(offer->toolchain, is_known), offer->rank};
  });
  return offers;
}

Names versions_of(const Offers& offers) {
  Names versions;
  for (const ModuleOffer* offer : offers) versions.push_back(offer->full_name);
  drop_repeats(versions);
  return versions;
}

void add_reason(Mend& mend, Mend::Fault fault, const std::string& why) {
  mend.fault = fault;
  mend.why += (mend.why.empty() ? "" : ", and ") + why;
}

std::string subject_of(const Mend& mend) { return mend.why.empty() ? "the module " + mend.meant : "it"; }

struct Spelling {
  std::string name;
  std::string version;  // with its slash; may be empty
};

// A name may have slashes of its own.
std::optional<Spelling> spelling_of(const std::string& word, const ModuleLibrary& library) {
  const Names names = library.names();
  const std::size_t slash = std::min(word.rfind('/'), word.size());
  const std::string before = word.substr(0, slash);
  for (const std::string& name : names) {
    if (word == name || word.starts_with(name + '/')) return Spelling{name, word.substr(name.size())};
  }
  if (!library.trees_with(word).empty()) return Spelling{word};
  if (const auto name = name_meant(before, names)) return Spelling{*name, word.substr(slash)};
  if (const auto name = name_meant(word, names)) return Spelling{*name};
  return std::nullopt;
}

void add_toolchain(Mend& mend, const Offers& offers, const ModuleCompany& company) {
  const Names needed = still_needed(*offers.front(), company);
  mend.instead = needed;
  const std::string& whole = offers.front()->part_of;
  mend.instead.push_back(whole.empty() ? mend.meant : whole);
  if (!whole.empty()) add_reason(mend, mend.fault, subject_of(mend) + " is a part of " + whole);
  if (needed.empty()) return;
  Names others;
  for (const ModuleOffer* offer : offers) others.push_back(join(offer->toolchain, " "));
  drop_repeats(others);
  others.erase(others.begin());
  add_reason(
      mend, Mend::Fault::toolchain,
      fmt::format(
          "{} needs the toolchain {} loaded first{}", subject_of(mend), join(offers.front()->toolchain, " "),
          others.empty() ? "" : fmt::format(" (it is also built with {})", listed(others, kMostListed))));
}

void add_other_trees(Mend& mend, const std::string& tree, const TreeNames& having, const Offers& kin) {
  add_reason(mend, Mend::Fault::tree,
             fmt::format("{} is built for {} but not for {}{}", subject_of(mend),
                         listed({having.begin(), having.end()}), tree,
                         kin.empty() ? "" : ", which has " + listed(versions_of(kin), kMostListed)));
}

}  // namespace

bool stands_for(std::string_view word, std::string_view full_name) {
  return full_name.starts_with(word) && (full_name.size() == word.size() || full_name[word.size()] == '/');
}

std::optional<Mend> mend_load(const std::string& word, const std::string& tree, const ModuleCompany& company,
                              const ModuleLibrary& library) {
  const auto shelf = library.trees.find(tree);
  if (shelf == library.trees.end()) return std::nullopt;
  const auto spelling = spelling_of(word, library);
  if (!spelling) return Mend{.why = "there is no module " + word, .meant = word};
  Mend mend{.meant = spelling->name + spelling->version};
  if (mend.meant != word) {
    mend.why = fmt::format("there is no module {}; the closest is {}",
                           word.substr(0, word.size() - spelling->version.size()), spelling->name);
  }
  const Offers kin = best_first(spelling->name, shelf->second, company);
  if (!spelling->version.empty() && library.trees_with(mend.meant).empty()) {
    mend.meant = spelling->name;
    add_reason(mend, Mend::Fault::version,
               fmt::format("{} has no version {}{}", subject_of(mend), spelling->version.substr(1),
                           kin.empty() ? "" : ", only " + listed(versions_of(kin), kMostListed)));
    if (!kin.empty()) mend.meant = kin.front()->full_name;
  }
  const Offers offers = best_first(mend.meant, shelf->second, company);
  if (offers.empty()) {
    add_other_trees(mend, tree, library.trees_with(mend.meant), kin);
  } else {
    add_toolchain(mend, offers, company);
  }
  return mend.why.empty() ? std::nullopt : std::optional{std::move(mend)};
}

}  // namespace allot::advice
