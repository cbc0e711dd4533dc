// The kinds of value that partitions and reservations have. An Error says what is wrong with the text.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/site/site.h"

namespace allot::cli::scontrol {

// A list of names that is given whole, or as names to add ("+a,b") and to remove ("-a,b", "+a,-b").
struct ListEdit {
  bool replaces = true;
  std::vector<std::string> added;
  std::vector<std::string> removed;

  // Keeps the order, and leaves each name there once.
  void apply_to(std::vector<std::string>& names) const;
};

[[nodiscard]] ListEdit parse_list_edit(std::string_view text);
// The same, where each word is a host list.
[[nodiscard]] Result<ListEdit> parse_node_edit(std::string_view text);

// As a time limit, but "0" is refused: it could be meant as no time or as no limit. Absent for no limit.
[[nodiscard]] Result<std::optional<Minutes>> parse_span(std::string_view text);

// "CPU=1.0,Mem=0.25G,GRES/gpu=8". Memory is weighed by the MiB, or by the unit that follows.
[[nodiscard]] Result<std::vector<Weight>> parse_billing_weights(std::string_view text);
// What parse_billing_weights() reads back, with memory by the GiB.
[[nodiscard]] std::string billing_weights_text(const std::vector<Weight>& weights);

// What "ALL" stands for.
[[nodiscard]] std::vector<std::string> compute_nodes(const Site& site);

}  // namespace allot::cli::scontrol
