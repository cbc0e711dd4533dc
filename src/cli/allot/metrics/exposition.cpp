#include "cli/allot/metrics/exposition.h"

#include <fmt/core.h>

namespace allot::cli::metrics {
namespace {

std::string escaped(std::string_view value) {
  std::string text;
  for (const char letter : value) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte < ' ' || byte > '~' || letter == '%') {
      text += fmt::format("%{:02X}", byte);
      continue;
    }
    if (letter == '"' || letter == '\\') text += '\\';
    text += letter;
  }
  return text;
}

std::string labels_text(const std::vector<Label>& labels) {
  std::string text;
  for (const Label& label : labels)
    text += fmt::format("{}{}=\"{}\"", text.empty() ? '{' : ',', label.name, escaped(label.value));
  return text.empty() ? text : text + '}';
}

}  // namespace

std::string_view type_name(Type type) {
  switch (type) {
    case Type::counter: return "counter";
    case Type::histogram: return "histogram";
    case Type::gauge: break;
  }
  return "gauge";
}

std::string number_text(double value) { return fmt::format("{:.15g}", value); }

std::string exposition(const Families& families) {
  std::string text;
  for (const Family& family : families) {
    text += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", family.name, family.help, type_name(family.type));
    for (const Series& series : family.series) {
      text += fmt::format("{}{}{} {}\n", family.name, series.suffix, labels_text(series.labels),
                          number_text(series.value));
    }
  }
  return text;
}

}  // namespace allot::cli::metrics
