#include "warden/ssh/sshd_setup.h"

#include <fmt/core.h>
#include <glob.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/os/links.h"
#include "base/text/strings.h"
#include "host/files.h"
#include "warden/ssh/pam_stack.h"

namespace allot::warden {
namespace {

using Stack = std::vector<PamLine>;

constexpr std::string_view kUsualState = "/var/lib/allot";
// As "required", but root still gets in if allot has been removed.
constexpr std::string_view kControl = "[success=ok module_unknown=ignore default=bad]";
constexpr int kDeepestInclude = 4;

bool exists(const std::string& path) { return ::access(path.c_str(), F_OK) == 0; }

std::vector<std::string> matches_of(const std::string& pattern) {
  glob_t found{};
  std::vector<std::string> paths;
  if (::glob(pattern.c_str(), 0, nullptr, &found) == 0)
    paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  ::globfree(&found);
  return paths;
}

// By sshd_config(5), the first value counts.
std::optional<bool> uses_pam(const std::string& folder, const std::string& pattern, int depth) {
  const auto paths = matches_of(pattern.starts_with('/') ? pattern : folder + '/' + pattern);
  for (const std::string& path : paths) {
    std::string text = host::read_small(path);
    std::replace_if(
        text.begin(), text.end(), [](char c) { return c == '\t' || c == '\r' || c == '=' || c == '"'; }, ' ');
    for (const std::string_view line : split(text, '\n')) {
      const auto words = split(cut(line, '#').first, ' ');
      if (words.size() < 2) continue;
      if (equals_ignoring_case(words[0], "UsePAM")) return equals_ignoring_case(words[1], "yes");
      if (!equals_ignoring_case(words[0], "Include") || depth == kDeepestInclude) continue;
      for (std::size_t at = 1; at < words.size(); ++at) {
        if (const auto said = uses_pam(folder, std::string{words[at]}, depth + 1)) return said;
      }
    }
  }
  return std::nullopt;
}

bool is_module(const PamLine& line, const std::string& name) {
  return ('/' + line.module).ends_with('/' + name);
}

bool has_action(const PamLine& line, std::string_view action) {
  const auto actions = split(line.control, ' ');
  return std::find(actions.begin(), actions.end(), action) != actions.end();
}

bool has_spool(const PamLine& line, const std::string& spool) {
  std::string state{kUsualState};
  for (const std::string& argument : line.arguments) {
    if (argument.starts_with("state=")) state = *cut(argument, '=').second;
  }
  const auto real = real_path(state + "/spool");
  return real && *real == spool;
}

// Its refusal counts, and it speaks for this agent.
Stack::const_iterator find_ours(const Stack& stack, const SshdPlaces& places) {
  return std::find_if(stack.begin(), stack.end(), [&](const PamLine& line) {
    const bool binds = line.control == "required" || line.control == "requisite" ||
                       has_action(line, "default=bad") || has_action(line, "default=die");
    return is_module(line, "pam_allot.so") && binds && has_spool(line, places.spool) &&
           (!line.module.starts_with('/') || exists(line.module));
  });
}

std::string line_for(std::string_view type, const SshdPlaces& places) {
  const std::string state = host::parent_of(places.spool);
  std::string argument = "state=" + state;
  if (state.find(' ') != state.npos) argument = '[' + argument + ']';
  return fmt::format("'{} {} {}{}'", type, kControl, places.module,
                     state == kUsualState ? "" : ' ' + argument);
}

std::optional<std::string> fault_of_order(const Stack& session, Stack::const_iterator ours,
                                          const std::string& file) {
  const auto ends_stack = [](const PamLine& line) {
    return !line.in_substack && (line.control == "sufficient" || has_action(line, "success=done"));
  };
  if (const auto line = std::find_if(session.begin(), ours, ends_stack); line != ours) {
    return fmt::format("{} can end sshd's session lines before pam_allot.so; move that above it in {}",
                       line->module, file);
  }
  if (std::none_of(ours, session.end(),
                   [](const PamLine& line) { return is_module(line, "pam_systemd.so"); }))
    return std::nullopt;
  return "pam_systemd.so would take sessions out of their jobs; move pam_allot.so's session line to the end "
         "of " +
         file;
}

std::optional<std::string> fault_of_pam(const SshdPlaces& places) {
  const std::vector folders{places.pam_folder, places.vendor_pam_folder};
  const Stack account = pam_stack(folders, "sshd", "account");
  const Stack session = pam_stack(folders, "sshd", "session");
  const auto ours = find_ours(session, places);
  const std::string file = places.pam_folder + "/sshd";
  std::vector<std::string> missing;
  if (find_ours(account, places) == account.end()) missing.push_back(line_for("account", places));
  if (ours == session.end()) missing.push_back(line_for("session", places));
  if (missing.empty()) return fault_of_order(session, ours, file);
  return fmt::format("sshd does not ask allot about logins; end {} with {} {}", file,
                     missing.size() == 1 ? "the line" : "the lines", join(missing, " and "));
}

}  // namespace

std::optional<std::string> fault_of_sshd(const SshdPlaces& places) {
  const std::string settings = places.sshd_folder + "/sshd_config";
  if (!exists(settings) && !exists(places.pam_folder + "/sshd") &&
      !exists(places.vendor_pam_folder + "/sshd"))
    return std::nullopt;
  if (auto fault = fault_of_pam(places)) return fault;
  if (!exists(settings) || uses_pam(places.sshd_folder, "sshd_config", 0).value_or(false))
    return std::nullopt;
  return fmt::format("sshd does not use PAM; begin {} with 'UsePAM yes', and reload sshd", settings);
}

}  // namespace allot::warden
