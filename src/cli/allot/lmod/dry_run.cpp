#include "cli/allot/lmod/dry_run.h"

#include <fmt/core.h>

#include "base/text/shell.h"
#include "base/text/strings.h"

namespace allot::cli::lmod {
namespace {

using advice::Mend;
using advice::ModuleCommand;
using host::lmod::Session;
using Names = std::vector<std::string>;

constexpr Seconds kLongest{60};

std::string line_of(const ModuleCommand& command) {
  std::string line = "module";
  for (const std::string& word : command.words()) line += ' ' + shell_word(word);
  return line;
}

class DryRun {
 public:
  DryRun(Session session, const std::vector<ModuleCommand>& commands, std::string tree,
         const AskLibrary& library)
      : session_(std::move(session)), tree_(std::move(tree)), library_(library) {
    for (const ModuleCommand& each : commands)
      named_.insert(named_.end(), each.names.begin(), each.names.end());
  }

  // Nothing if it works. A load that fails with no `mends` does so for a cause that may not hold in a job.
  Result<std::optional<FailedLoad>> carry_out(const ModuleCommand& command) {
    const Session before = session_;
    const auto answer = run(command.words());
    ALLOT_TRY(answer);
    if (answer->ok) return std::nullopt;
    FailedLoad failed{.line = command.line};
    if (command.verb != "load") return failed;
    session_ = before;
    const auto names = load_one_by_one(command.names, failed.mends);
    ALLOT_TRY(names);
    if (names->empty() || failed.mends.empty()) return failed;
    session_ = before;
    const ModuleCommand mended{.options = command.options, .verb = "load", .names = *names};
    const auto tried = run(mended.words());
    ALLOT_TRY(tried);
    if (tried->ok) failed.instead = line_of(mended);
    return failed;
  }

 private:
  Result<Session::Answer> run(const Names& words) {
    if (std::chrono::steady_clock::now() > deadline_)
      return fail(fmt::format("Lmod took over {} s", kLongest.count()));
    return session_.module(words);
  }

  // Gives the names to load in their place, or none if one cannot be mended.
  Result<Names> load_one_by_one(const Names& names, std::vector<Mend>& mends) {
    Names mended;
    for (const std::string& name : names) {
      // A toolchain that came too late has been put in its place.
      if (std::ranges::any_of(mended,
                              [&](const std::string& each) { return advice::stands_for(name, each); }))
        continue;
      const auto answer = run({"load", name});
      ALLOT_TRY(answer);
      Names loads{name};
      if (!answer->ok) {
        auto mend = mend_of(name, answer->said);
        if (!mend) return Names{};
        loads = mends.emplace_back(std::move(*mend)).instead;
        if (loads.empty()) return Names{};
        ALLOT_TRY(run(ModuleCommand{.verb = "load", .names = loads}.words()));
      }
      mended.insert(mended.end(), loads.begin(), loads.end());
    }
    return mended;
  }

  [[nodiscard]] std::optional<Mend> mend_of(const std::string& name, const std::string& said) const {
    if (const std::size_t at = said.find("Cannot load module"); at != std::string::npos) {
      const std::string_view refusal =
          trim(std::string_view{said}.substr(at, said.find("While processing") - at));
      return Mend{.why = "Lmod refuses this: " + std::string(refusal), .meant = name};
    }
    // A module file may also refuse for what the script or the node would provide.
    const bool is_not_found = said.find("are unknown") != std::string::npos ||
                              said.find("cannot be loaded as requested") != std::string::npos;
    const advice::ModuleLibrary* library = is_not_found ? library_() : nullptr;
    if (library != nullptr) return advice::mend_load(name, tree_, {session_.loaded(), named_}, *library);
    return is_not_found ? std::optional{Mend{.why = "Lmod does not find " + name, .meant = name}}
                        : std::nullopt;
  }

  Session session_;
  std::string tree_;
  const AskLibrary& library_;
  Names named_;
  std::chrono::steady_clock::time_point deadline_ = std::chrono::steady_clock::now() + kLongest;
};

FailedLoad left_behind(const std::string& name, const std::string& tree) {
  return {.mends = {{.fault = Mend::Fault::tree,
                     .why = fmt::format("the job would inherit your module {}, which is not built for {}",
                                        name, tree),
                     .meant = name}}};
}

}  // namespace

Result<std::vector<FailedLoad>> dry_run(Session session, const std::vector<ModuleCommand>& commands,
                                        const Modules& modules, const ModuleTree& tree,
                                        const AskLibrary& library) {
  session.set("LMOD_OVERRIDE_LANG", "en");  // mend_of() reads its messages
  const auto settled = host::lmod::settle(session, modules, tree);
  ALLOT_TRY(settled);
  std::vector<FailedLoad> failures;
  if (commands.empty() || commands.front().verb != "purge") {
    for (const std::string& name : settled->missing) failures.push_back(left_behind(name, tree.name));
  }
  DryRun run{std::move(session), commands, tree.name, library};
  for (const ModuleCommand& command : commands) {
    const auto failed = run.carry_out(command);
    ALLOT_TRY(failed);
    if (!*failed) continue;
    if (!(*failed)->mends.empty()) failures.push_back(**failed);
    if ((*failed)->instead.empty()) break;
  }
  return failures;
}

}  // namespace allot::cli::lmod
