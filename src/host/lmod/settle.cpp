#include "host/lmod/settle.h"

#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdlib>

#include "base/among.h"
#include "base/os/links.h"
#include "base/text/repeats.h"

namespace allot::host::lmod {
namespace {

using Names = std::vector<std::string>;

// A profile may reach a tree through a link.
std::string real_or_plain(std::string path) {
  if (auto real = real_path(path)) return std::move(*real);
  while (path.size() > 1 && path.ends_with('/')) path.pop_back();
  return path;
}

Names real_paths(Names paths) {
  for (std::string& path : paths) path = real_or_plain(std::move(path));
  return paths;
}

// Tells which folders are another tree's.
class Borders {
 public:
  Borders(const Modules& modules, const ModuleTree& own) : modules_(modules), own_(modules.path_of(own)) {}

  [[nodiscard]] const ModuleTree* other_tree_of(const std::string& folder) const {
    if (is_among(folder, own_)) return nullptr;
    const std::string real = real_or_plain(folder);
    if (is_among(real, real_paths(own_))) return nullptr;
    const auto found = std::ranges::find_if(
        modules_.trees, [&](const ModuleTree& tree) { return is_among(real, real_paths(tree.paths)); });
    return found == modules_.trees.end() ? nullptr : &*found;
  }

  // Ours take the place of the first of the others', or else go last.
  [[nodiscard]] Names with_own(const Names& folders) const {
    Names path;
    for (const std::string& folder : folders) {
      if (other_tree_of(folder) == nullptr) {
        path.push_back(folder);
      } else {
        path.insert(path.end(), own_.begin(), own_.end());
      }
    }
    path.insert(path.end(), own_.begin(), own_.end());
    drop_repeats(path);
    return path;
  }

 private:
  const Modules& modules_;
  Names own_;
};

Names without_files(const Session& session) {
  const Names loaded = session.loaded();
  const Names files = session.list("_LMFILES_");
  Names stuck;
  for (std::size_t at = 0; at < loaded.size(); ++at) {
    if (at >= files.size() || ::access(files[at].c_str(), R_OK) != 0) stuck.push_back(loaded[at]);
  }
  return stuck;
}

// Gives those that it could not load. After a swap of toolchains, a module is listed before the one that it
// needs, so this goes on for as long as it gets further.
Result<Names> load_again(Session& session, Names wanted) {
  for (std::size_t before = SIZE_MAX; !wanted.empty() && wanted.size() < before;) {
    before = wanted.size();
    Names words = wanted;
    words.insert(words.begin(), {"--quiet", "try-load"});
    ALLOT_TRY(session.module(words));
    std::erase_if(wanted,
                  [loaded = session.loaded()](const std::string& name) { return is_among(name, loaded); });
  }
  return wanted;
}

// What was put before the modules' programs, as a virtual environment is, stays before them.
void keep_in_front(Session& session, const Names& at_first, const Names& unloaded) {
  const auto end =
      std::ranges::find_if(at_first, [&](const std::string& each) { return !is_among(each, unloaded); });
  if (end == at_first.end() || end == at_first.begin()) return;
  Names path{at_first.begin(), end};
  for (std::string& folder : session.list("PATH")) path.push_back(std::move(folder));
  drop_repeats(path);
  session.set_list("PATH", path);
}

Result<Settled> move_over(Session& session, const Borders& borders, std::string from) {
  const Names wanted = session.loaded();
  const Names programs = session.list("PATH");
  Settled settled{.from = std::move(from), .stuck = without_files(session)};
  if (!wanted.empty()) {
    const auto purged = session.module({"--quiet", "--force", "purge"});
    ALLOT_TRY(purged);
    if (!purged->ok) return fail("`module purge` failed: " + purged->said);
  }
  const Names unloaded = session.list("PATH");
  // Its table has the old tree as the one that `module reset` goes back to.
  session.forget();
  session.set_list("MODULEPATH", borders.with_own(session.list("MODULEPATH")));
  auto missing = load_again(session, wanted);
  ALLOT_TRY(missing);
  settled.missing = std::move(*missing);
  keep_in_front(session, programs, unloaded);
  return settled;
}

Result<Settled> give_tree(Session& session, const Borders& borders, const Names& folders) {
  for (const std::string& folder : folders) {
    if (const ModuleTree* other = borders.other_tree_of(folder))
      return move_over(session, borders, other->name);
  }
  const Names path = borders.with_own(folders);
  if (path != folders && session.loaded().empty()) session.forget();
  session.set_list("MODULEPATH", path);
  return Settled{};
}

}  // namespace

Result<Settled> settle(Session& session, const Modules& modules, const ModuleTree& tree) {
  const Names folders = session.list("MODULEPATH");
  // What a script has done to MODULEPATH on a node of this type, it has done on purpose.
  if (session.value(kTreeVariable) == tree.name && !folders.empty()) return Settled{};
  session.set(kTreeVariable, "");
  auto settled = give_tree(session, {modules, tree}, folders);
  session.set(kTreeVariable, tree.name);
  return settled;
}

}  // namespace allot::host::lmod
