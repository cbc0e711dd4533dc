// Metrics in Prometheus's data model, and in its text format 0.0.4.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace allot::cli::metrics {

enum class Type : std::uint8_t { gauge, counter, histogram };

struct Label {
  std::string_view name;
  std::string value;
};

struct Series {
  std::vector<Label> labels;
  double value = 0;
  std::string_view suffix;  // of its family's name: "_bucket", "_sum" or "_count" in a histogram
};

// Only the values of labels are escaped, so nothing else may come from outside the program.
struct Family {
  std::string name;
  Type type = Type::gauge;
  std::string help;
  std::vector<Series> series;
};

using Families = std::vector<Family>;

[[nodiscard]] std::string_view type_name(Type type);
// "12", "0.25"
[[nodiscard]] std::string number_text(double value);
// Prometheus refuses a whole page for one label that is not UTF-8, so a label's bytes other than printable
// ASCII are written as in a URL, "%C3%A9", as is '%' itself.
[[nodiscard]] std::string exposition(const Families& families);

}  // namespace allot::cli::metrics
