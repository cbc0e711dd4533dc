#include "cli/allot/lmod/spider.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <nlohmann/json.hpp>

#include "base/os/capture.h"
#include "base/text/strings.h"
#include "host/lmod/session.h"
#include "model/hosts/rules.h"

namespace allot::cli::lmod {
namespace {

using advice::ModuleOffer;
using nlohmann::json;

constexpr CaptureLimits kLimits{Seconds{60}, std::size_t{256} << 20};

// spider is the program that makes the caches, and so reads none. This lmodrc.lua has it do so. With an Lmod
// that is built otherwise it has no effect, and spider reads the trees themselves.
constexpr const char* kUseCaches = R"lua(scDescriptT = {}
local cache = package.loaded.Cache
local build = type(cache) == "table" and cache.build
if build then
  cache.build = function(self, ...)
    self.buildFresh = false
    return build(self, ...)
  end
end
)lua";

Invocation spider_of(const Modules& modules, const ModuleTree& tree) {
  host::lmod::Session session{modules.lmod, own_environment(), kLimits.time};
  session.forget();
  std::vector<std::string> settings = session.list("LMOD_RC");
  settings.emplace_back("/dev/stdin");
  session.set_list("LMOD_RC", settings);
  return {{modules.lmod + "/libexec/spider", "-o", "spider-json", join(modules.path_of(tree), ":")},
          session.variables(),
          kUseCaches};
}

// Lua has one kind of table, so an empty one may come as either, and what is not there may come as false.
const json& member(const json& object, const char* key) {
  static const json none;
  const auto found = object.find(key);
  return found == object.end() ? none : *found;
}

std::string text_of(const json& value) { return value.is_string() ? value.get<std::string>() : ""; }

std::vector<std::string> texts_of(const json& list) {
  std::vector<std::string> texts;
  for (const json& each : list) {
    if (each.is_string()) texts.push_back(each.get<std::string>());
  }
  return texts;
}

void add_offers(std::vector<ModuleOffer>& offers, const std::string& name, const json& file) {
  ModuleOffer offer{.name = name,
                    .full_name = text_of(member(file, "fullName")),
                    .description = host::lmod::gist_of(text_of(member(file, "Description"))),
                    .rank = text_of(member(file, "wV")),
                    .is_hidden = member(file, "hidden") == true};
  if (offer.full_name.empty()) return;
  const json& parents = member(file, "parentAA");
  for (const json& toolchain :
       parents.is_array() && !parents.empty() ? parents : json::array({json::array()})) {
    offer.toolchain = texts_of(toolchain);
    offers.push_back(offer);
    for (const std::string& extension : texts_of(member(file, "provides"))) {
      offers.push_back({.name = std::string(cut(extension, '/').first),
                        .full_name = extension,
                        .toolchain = offer.toolchain,
                        .rank = offer.rank,
                        .part_of = offer.full_name,
                        .is_hidden = offer.is_hidden});
    }
  }
}

Result<std::vector<ModuleOffer>> offers_in(const Result<Captured>& ran) {
  if (!ran && ran.error().system_code == ETIMEDOUT)
    return fail(
        fmt::format("it took over {} s; a system cache of Lmod's would make it quick", kLimits.time.count()));
  ALLOT_TRY(ran);
  // A module file may have printed something first.
  const std::string_view out = trim(ran->out);
  const json answer = json::parse(out.substr(out.rfind('\n') + 1), nullptr, false);
  if (ran->status != 0 || !answer.is_structured())
    return fail(ran->err.empty() ? "it gave no JSON" : host::lmod::gist_of(ran->err));
  std::vector<ModuleOffer> offers;
  for (const auto& entry : answer.items()) {
    for (const json& file : entry.value()) add_offers(offers, entry.key(), file);
  }
  return offers;
}

}  // namespace

std::vector<const ModuleTree*> trees_in_use(const Site& site) {
  std::vector<const ModuleTree*> used;
  for (const ModuleTree& tree : host_rules_of(site).modules->trees) {
    const auto has_it = [&](const Node& node) { return node.role == NodeRole::compute && tree.serves(node); };
    if (std::ranges::any_of(site.nodes, has_it)) used.push_back(&tree);
  }
  return used;
}

Result<> require_here(const Modules& modules, const ModuleTree& tree) {
  if (::access((modules.lmod + "/libexec/lmod").c_str(), X_OK) != 0)
    return fail(fmt::format("this host has no Lmod in {}; ask on a login node", modules.lmod));
  for (const std::string& folder : modules.path_of(tree)) {
    if (::access((folder + '/').c_str(), R_OK | X_OK) != 0)
      return fail_errno(fmt::format("this host cannot read the module tree {}: {}", tree.name, folder));
  }
  return {};
}

Result<advice::ModuleLibrary> read_library(const Site& site) {
  const Modules& modules = *host_rules_of(site).modules;
  const std::vector<const ModuleTree*> trees = trees_in_use(site);
  std::vector<Invocation> spiders;
  for (const ModuleTree* tree : trees) {
    ALLOT_TRY(require_here(modules, *tree));
    spiders.push_back(spider_of(modules, *tree));
  }
  const auto answers = capture(spiders, kLimits);
  advice::ModuleLibrary library;
  for (std::size_t at = 0; at < trees.size(); ++at) {
    auto offers = offers_in(answers[at]);
    if (!offers)
      return fail(
          fmt::format("Lmod's spider failed on the tree {}: {}", trees[at]->name, offers.error().message));
    library.trees.emplace(trees[at]->name, std::move(*offers));
  }
  return library;
}

}  // namespace allot::cli::lmod
