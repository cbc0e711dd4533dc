// Keeps passwords, tokens and keys out of what is sent to others.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace allot::advice {

class Censor {
 public:
  // Learns the values of the variables ("NAME=value") that look secret, here and where the script sets them.
  Censor(std::vector<std::string> environment, std::string_view script);

  // One line for each variable. A value is shown only if its name is among those known to be harmless.
  [[nodiscard]] std::string environment() const;
  // With the values that were learnt replaced, and also anything else that has the form of a secret.
  [[nodiscard]] std::string operator()(std::string text) const;

 private:
  void learn(std::string_view value);

  std::vector<std::string> environment_;
  std::vector<std::string> secrets_;  // the longest first
};

}  // namespace allot::advice
