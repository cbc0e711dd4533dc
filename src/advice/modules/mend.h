// Why Lmod does not find a module, and what to load instead. Pure.
#pragma once

#include "advice/modules/library.h"

namespace allot::advice {

struct Mend {
  enum class Fault : std::uint8_t { name, version, toolchain, tree };
  Fault fault = Fault::name;         // the last of these that holds
  std::string why;                   // begins in lower case, and has no full stop
  std::vector<std::string> instead;  // in place of the word; empty if nothing would do in this tree
  std::string meant;                 // the word, as it should be spelt
};

// What a job has at the time, and what else it names, which tells which toolchain is its owner's choice.
struct ModuleCompany {
  std::vector<std::string> loaded;
  std::vector<std::string> named;
};

// Nothing if the library has it there with all that it needs, so that the cause is another.
[[nodiscard]] std::optional<Mend> mend_load(const std::string& word, const std::string& tree,
                                            const ModuleCompany& company, const ModuleLibrary& library);

// Whether `module load WORD` could have loaded it.
[[nodiscard]] bool stands_for(std::string_view word, std::string_view full_name);

}  // namespace allot::advice
