// An environment, and what Lmod's `module` command makes of it.
//
// Lmod runs with this process's rights, and module files are programs. So the environment must be the
// user's own, and this process must have that user's rights and no more.
#pragma once

#include <string>
#include <vector>

#include "base/result.h"
#include "base/time.h"

namespace allot::host::lmod {

class Session {
 public:
  // `lmod` is where it is installed. Each command may take `patience`.
  Session(std::string lmod, std::vector<std::string> variables, Seconds patience)
      : lmod_(std::move(lmod)), variables_(std::move(variables)), patience_(patience) {}

  struct Answer {
    bool ok = false;
    std::string said;  // by Lmod, on one line
  };
  // `module WORDS...`. Fails, and changes nothing, only if Lmod gave no answer.
  [[nodiscard]] Result<Answer> module(const std::vector<std::string>& words);
  // Lmod starts afresh, with nothing loaded. What the modules have set stays.
  void forget();

  // Empty if it is not set.
  [[nodiscard]] std::string value(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> list(std::string_view name) const;  // parted by colons
  [[nodiscard]] std::vector<std::string> loaded() const { return list("LOADEDMODULES"); }
  // An empty value unsets it.
  void set(std::string_view name, std::string_view value);
  void set_list(std::string_view name, const std::vector<std::string>& items);

  [[nodiscard]] const std::vector<std::string>& variables() const { return variables_; }  // "NAME=value"

 private:
  std::string lmod_;
  std::vector<std::string> variables_;
  Seconds patience_;
};

// The start of what a program has printed, on one line and safe for a terminal.
[[nodiscard]] std::string gist_of(std::string_view output);

}  // namespace allot::host::lmod
