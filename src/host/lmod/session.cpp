#include "host/lmod/session.h"

#include <algorithm>
#include <array>

#include "base/os/capture.h"
#include "base/text/strings.h"
#include "model/limits.h"

namespace allot::host::lmod {
namespace {

// What `module` does, and then a listing. The words are arguments, and never part of this text.
constexpr const char* kScript = R"(__allot_code=$("$0" bash "$@"); __allot_status=$?
eval "$__allot_code" >&2
/usr/bin/env -0 && exit $__allot_status)";

std::string_view name_of(std::string_view variable) { return cut(variable, '=').first; }

// The shell that we run would act on these, or change them.
bool is_the_shells(const std::string& variable) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"BASH_ENV", "SHELLOPTS", "BASHOPTS", "POSIXLY_CORRECT", "SHLVL", "PWD", "OLDPWD", "PS1", "PS2", "_"});
  return std::ranges::count(kNames, name_of(variable)) > 0;
}

}  // namespace

Result<Session::Answer> Session::module(const std::vector<std::string>& words) {
  Invocation shell{.words = {"/bin/bash", "--norc", "-c", kScript, lmod_ + "/libexec/lmod"}};
  shell.words.insert(shell.words.end(), words.begin(), words.end());
  std::vector<std::string> after;
  for (const std::string& each : variables_)
    (is_the_shells(each) ? after : shell.environment).push_back(each);

  const auto ran = std::move(capture({&shell, 1}, {patience_, 2 * limits::kEnvironmentBytes}).front());
  if (!ran) return fail("Lmod failed: " + ran.error().message);
  // Lmod refuses with 1. A shell has other statuses for a program that is missing or was killed.
  if (ran->status > 1 || ran->out.empty()) return fail("Lmod failed: " + gist_of(ran->err));
  for (const std::string_view each : split(ran->out, '\0')) {
    if (std::string variable{each}; !is_the_shells(variable)) after.push_back(std::move(variable));
  }
  variables_ = std::move(after);
  return Answer{ran->status == 0, gist_of(ran->err)};
}

void Session::forget() {
  std::erase_if(variables_, [](const std::string& variable) {
    const std::string_view name = name_of(variable);
    return name.starts_with("_ModuleTable") || name == "LOADEDMODULES" || name == "_LMFILES_" ||
           name == "__LMOD_REF_COUNT_MODULEPATH";
  });
}

std::string Session::value(std::string_view name) const {
  const auto found = std::ranges::find(variables_, name, name_of);
  return found == variables_.end() ? "" : std::string(cut(*found, '=').second.value_or(""));
}

std::vector<std::string> Session::list(std::string_view name) const {
  const std::string text = value(name);
  const auto items = split(text, ':');
  return {items.begin(), items.end()};
}

void Session::set(std::string_view name, std::string_view value) {
  std::erase_if(variables_, [&](const std::string& variable) { return name_of(variable) == name; });
  if (!value.empty()) variables_.push_back(std::string(name).append("=").append(value));
}

void Session::set_list(std::string_view name, const std::vector<std::string>& items) {
  set(name, join(items, ":"));
}

std::string gist_of(std::string_view output) {
  constexpr std::size_t kLongest = 300;
  std::string text{trim(output).substr(0, kLongest)};
  std::ranges::replace_if(text, [](char c) { return c == '\n' || c == '\t'; }, ' ');
  const auto words = split(text, ' ');
  return printable(join({words.begin(), words.end()}, " "));
}

}  // namespace allot::host::lmod
