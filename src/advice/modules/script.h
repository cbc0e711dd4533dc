// The `module` commands of a script whose effect can be known before it runs. Pure.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace allot::advice {

inline constexpr std::size_t kMostModuleCommands = 64;

struct ModuleCommand {
  std::uint32_t line = 0;
  std::vector<std::string> options;  // "--force"
  std::string verb;                  // in full, also where `ml` leaves it out: "load"
  std::vector<std::string> names;

  // As Lmod takes them.
  [[nodiscard]] std::vector<std::string> words() const;
  friend bool operator==(const ModuleCommand&, const ModuleCommand&) = default;
};

// Those that change what is loaded, up to the first thing that may do so in a way that cannot be known: one
// with a variable or under a condition, `module use`, a file that is sourced. No name leads outside the
// module trees.
[[nodiscard]] std::vector<ModuleCommand> certain_module_commands(std::string_view script);
// The line of the first load after those; 0 if there is none.
[[nodiscard]] std::uint32_t first_uncertain_load(std::string_view script,
                                                 const std::vector<ModuleCommand>& certain);

}  // namespace allot::advice
