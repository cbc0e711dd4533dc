#include "cli/scontrol/site/values.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <set>

#include "base/text/hostlist.h"
#include "base/text/repeats.h"
#include "base/text/strings.h"
#include "base/text/times.h"
#include "cli/common/filters.h"

namespace allot::cli::scontrol {
namespace {

constexpr double kUnitStep = 1024;

bool has_sign(std::string_view word) { return word.starts_with('+') || word.starts_with('-'); }

Result<> expand_in_place(std::vector<std::string>& hostlists) {
  auto names = expand_hostlist(join(hostlists, ","));
  ALLOT_TRY(names);
  hostlists = std::move(*names);
  return {};
}

std::optional<double> mib_in_unit(std::string_view unit) {
  const std::size_t place = std::string_view("KMGTP").find(to_upper(unit));
  if (unit.size() != 1 || place == std::string_view::npos) return std::nullopt;
  return std::pow(kUnitStep, static_cast<double>(place) - 1);
}

Result<Weight> parse_weight(std::string_view item) {
  const auto [name, amount] = cut(item, '=');
  const auto resource = parse_tres_name(name);
  if (!resource || resource->kind == Resource::Kind::billing || !amount) {
    return fail(
        fmt::format("'{}' is not RESOURCE=WEIGHT, for CPU, Mem, Node, GRES/gpu[:MODEL] or License/NAME",
                    printable(item)));
  }
  double each = 0;
  const char* const end = amount->end();
  const auto [stop, error] = std::from_chars(amount->begin(), end, each);
  std::optional<double> unit = 1;
  if (stop != end) unit = resource->kind == Resource::Kind::memory ? mib_in_unit({stop, end}) : std::nullopt;
  if (error != std::errc{} || !unit || !std::isfinite(each / *unit) || std::signbit(each))
    return fail(fmt::format("'{}' needs a weight of 0 or more, as in CPU=1.0,Mem=0.25G", printable(item)));
  return Weight{*resource, each / *unit};
}

std::string weight_name(const Resource& resource) {
  switch (resource.kind) {
    case Resource::Kind::cpu: return "CPU";
    case Resource::Kind::memory: return "Mem";
    case Resource::Kind::node: return "Node";
    case Resource::Kind::gpu: return resource.name.empty() ? "GRES/gpu" : "GRES/gpu:" + resource.name;
    case Resource::Kind::licence: return "License/" + resource.name;
    case Resource::Kind::billing: break;
  }
  return tres_name(resource);
}

}  // namespace

void ListEdit::apply_to(std::vector<std::string>& names) const {
  if (replaces) names.clear();
  names.insert(names.end(), added.begin(), added.end());
  const std::set<std::string_view> unwanted(removed.begin(), removed.end());
  std::erase_if(names, [&](const std::string& name) { return unwanted.contains(name); });
  drop_repeats(names);
}

ListEdit parse_list_edit(std::string_view text) {
  ListEdit edit{.replaces = !has_sign(text)};
  bool removing = false;
  for (std::string word : comma_list(text)) {
    if (has_sign(word)) {
      removing = word.front() == '-';
      word.erase(0, 1);
    }
    if (!word.empty()) (removing ? edit.removed : edit.added).push_back(std::move(word));
  }
  return edit;
}

Result<ListEdit> parse_node_edit(std::string_view text) {
  ListEdit edit = parse_list_edit(text);
  ALLOT_TRY(expand_in_place(edit.added));
  ALLOT_TRY(expand_in_place(edit.removed));
  return edit;
}

Result<std::optional<Minutes>> parse_span(std::string_view text) {
  auto span = parse_time_limit(text);
  if (span && !*span && text.starts_with('0')) return fail("give a time above 0, or UNLIMITED");
  return span;
}

Result<std::vector<Weight>> parse_billing_weights(std::string_view text) {
  std::vector<Weight> weights;
  for (const std::string_view item : split(text, ',')) {
    auto weight = parse_weight(trim(item));
    ALLOT_TRY(weight);
    std::erase_if(weights, [&](const Weight& earlier) { return earlier.resource == weight->resource; });
    weights.push_back(std::move(*weight));
  }
  return weights;
}

std::string billing_weights_text(const std::vector<Weight>& weights) {
  std::vector<std::string> words;
  for (const Weight& weight : weights) {
    const bool is_memory = weight.resource.kind == Resource::Kind::memory;
    std::string figure = fmt::format("{}", is_memory ? weight.each * kUnitStep : weight.each);
    if (figure.find_first_of(".e") == std::string::npos) figure += ".0";
    words.push_back(fmt::format("{}={}{}", weight_name(weight.resource), figure, is_memory ? "G" : ""));
  }
  return join(words, ",");
}

std::vector<std::string> compute_nodes(const Site& site) {
  std::vector<std::string> names;
  for (const Node& node : site.nodes) {
    if (node.role == NodeRole::compute) names.push_back(node.name);
  }
  return names;
}

}  // namespace allot::cli::scontrol
