#include "mpi/pmi_wire.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "base/text/strings.h"

namespace allot::mpi {
namespace {

using Taken = Result<std::optional<PmiCommand>>;

constexpr std::size_t kLengthDigits = 6;
constexpr std::string_view kSpawnStart = "mcmd=";
constexpr std::string_view kSpawnEnd = "\nendcmd\n";

Taken command_of(const std::vector<std::string>& items) {
  PmiCommand command;
  for (const std::string& item : items) {
    const auto [key, value] = cut(item, '=');
    if (!value || key.empty()) return fail("a field of a command is not KEY=VALUE");
    command.fields.emplace_back(key, *value);
  }
  if (command.fields.empty() || command.fields.front().first != "cmd")
    return fail("a command does not begin with cmd=");
  command.name = std::move(command.fields.front().second);
  command.fields.erase(command.fields.begin());
  return command;
}

// A value or a message is the last field, and may have spaces.
std::vector<std::string> words_of(std::string_view line) {
  std::vector<std::string> words;
  while (!line.empty()) {
    const bool takes_rest = line.starts_with("value=") || line.starts_with("message=");
    const std::string_view word = takes_rest ? line : cut(line, ' ').first;
    if (!word.empty()) words.emplace_back(word);
    line.remove_prefix(std::min(word.size() + 1, line.size()));
  }
  return words;
}

Taken take_line(std::string_view& bytes) {
  const bool has_lines = bytes.starts_with(kSpawnStart);
  const std::string_view ending = has_lines ? kSpawnEnd : "\n";
  const std::size_t end = bytes.substr(0, kMaxCommandBytes).find(ending);
  if (end == bytes.npos) return bytes.size() < kMaxCommandBytes ? Taken{} : fail("a command is too long");
  const std::string_view text = bytes.substr(0, end);
  bytes.remove_prefix(end + ending.size());
  if (!has_lines) return command_of(words_of(text));
  const auto lines = split(text.substr(1), '\n');
  return command_of({lines.begin(), lines.end()});
}

Taken take_counted(std::string_view& bytes) {
  if (bytes.size() < kLengthDigits) return {};
  const auto length = parse_u32(trim(bytes.substr(0, kLengthDigits)));
  if (!length) return fail("a command does not begin with its length");
  if (*length > kMaxCommandBytes) return fail("a command is too long");
  if (bytes.size() < kLengthDigits + *length) return {};
  std::string_view text = bytes.substr(kLengthDigits, *length);
  bytes.remove_prefix(kLengthDigits + *length);
  std::vector<std::string> items(1);
  while (!text.empty()) {
    const auto [piece, rest] = cut(text, ';');
    items.back() += piece;
    const bool doubled = rest && rest->starts_with(';');
    if (doubled) items.back() += ';';
    if (rest && !doubled) items.emplace_back();
    text = rest.value_or("").substr(doubled ? 1 : 0);
  }
  if (!items.back().empty()) return fail("a command does not end with a semicolon");
  items.pop_back();
  return command_of(items);
}

std::string escaped(std::string text) {
  for (std::size_t at = 0; (at = text.find(';', at)) != text.npos; at += 2) text.insert(at, 1, ';');
  return text;
}

std::string mapping_text(std::span<const std::uint32_t> nodes) {
  struct Block {
    std::uint32_t first_node = 0;
    std::uint32_t nodes = 0;
    std::size_t ranks_each = 0;
  };
  std::vector<Block> blocks;
  for (std::size_t first = 0, end = 0; first < nodes.size(); first = end) {
    while (end < nodes.size() && nodes[end] == nodes[first]) ++end;
    const bool goes_on = !blocks.empty() && blocks.back().ranks_each == end - first &&
                         blocks.back().first_node + blocks.back().nodes == nodes[first];
    if (!goes_on) blocks.push_back({nodes[first], 0, end - first});
    ++blocks.back().nodes;
  }
  std::string text = "(vector";
  for (const Block& block : blocks)
    text += fmt::format(",({},{},{})", block.first_node, block.nodes, block.ranks_each);
  return text + ')';
}

// The length of the shortest beginning that, repeated, gives all of `values`.
std::size_t period_of(const std::vector<std::uint32_t>& values) {
  std::vector<std::size_t> border(values.size());
  for (std::size_t at = 1, length = 0; at < values.size(); ++at) {
    while (length > 0 && values[at] != values[length]) length = border[length - 1];
    if (values[at] == values[length]) ++length;
    border[at] = length;
  }
  return values.size() - border.back();
}

}  // namespace

std::string_view PmiCommand::operator[](std::string_view key) const {
  const auto field =
      std::find_if(fields.begin(), fields.end(), [&](const auto& f) { return f.first == key; });
  return field == fields.end() ? std::string_view{} : field->second;
}

Taken take_pmi_command(std::string_view& bytes, PmiVersion version) {
  return version == PmiVersion::one ? take_line(bytes) : take_counted(bytes);
}

std::string pmi_text(const PmiCommand& command, PmiVersion version) {
  std::string text = "cmd=" + (version == PmiVersion::one ? command.name : escaped(command.name));
  if (version == PmiVersion::one) {
    for (const auto& [key, value] : command.fields) text += fmt::format(" {}={}", key, value);
    return text + '\n';
  }
  for (const auto& [key, value] : command.fields) text += fmt::format(";{}={}", escaped(key), escaped(value));
  return fmt::format("{:<{}}{};", text.size() + 1, kLengthDigits, text);
}

// A reader repeats the blocks until every rank has a node.
std::optional<std::string> process_mapping(const std::vector<std::uint32_t>& node_of_ranks) {
  std::string text = mapping_text(node_of_ranks);
  if (text.size() >= kMaxValueBytes) text = mapping_text({node_of_ranks.data(), period_of(node_of_ranks)});
  return text.size() < kMaxValueBytes ? std::optional{text} : std::nullopt;
}

}  // namespace allot::mpi
