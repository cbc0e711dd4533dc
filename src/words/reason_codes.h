// What Slurm's reason codes mean. reason_code(), in slurm_words.h, takes its codes from the same table.
#pragma once

#include <string_view>
#include <vector>

namespace allot {

// In the sentences, `this` is to be typed.
struct ReasonText {
  std::vector<std::string_view> codes;  // a host list may follow one that ends in ':' or ' '
  std::string_view meaning;
  std::string_view remedy;
};

// Every code that a job can have, the commonest first.
[[nodiscard]] std::vector<ReasonText> reason_texts();

}  // namespace allot
