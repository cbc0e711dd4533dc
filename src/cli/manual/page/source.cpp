#include "cli/manual/page/source.h"

#include <algorithm>
#include <cerrno>

#include "base/os/fd.h"
#include "base/text/strings.h"

namespace allot::cli::manual {
namespace {

using Kind = Block::Kind;

constexpr std::size_t kMostBytes = 1 << 20;

Block begun_by(std::string_view line) {
  if (line.starts_with("## ")) return {Kind::subsection, std::string(line.substr(3))};
  if (line.starts_with("# ")) return {Kind::section, std::string(line.substr(2))};
  if (line.starts_with('@')) return {Kind::directive, std::string(line.substr(1))};
  if (line.starts_with("    ")) return {Kind::example, "", {std::string(line.substr(4))}};
  if (!line.starts_with(": ")) return {Kind::paragraph, "", {std::string(line)}};
  const std::size_t end = std::min(line.find(" ::"), line.size());
  const std::string_view text = trim(line.substr(std::min(end + 3, line.size())));
  return {Kind::item, std::string(line.substr(2, end - 2)), {std::string(text)}};
}

bool continues(const Block& earlier, const Block& next) {
  if (earlier.kind == Kind::item) return next.kind == Kind::paragraph;
  return earlier.kind == next.kind && (next.kind == Kind::paragraph || next.kind == Kind::example);
}

}  // namespace

std::string Block::text() const { return join(lines, " "); }

Blocks parse_source(std::string_view text) {
  Blocks blocks;
  bool after_gap = true;
  for (std::optional<std::string_view> rest = text; rest;) {
    const auto [line, following] = cut(*rest, '\n');
    rest = following;
    if (!line.empty()) {
      Block block = begun_by(line);
      if (!after_gap && continues(blocks.back(), block)) {
        blocks.back().lines.push_back(std::move(block.lines.front()));
      } else {
        blocks.push_back(std::move(block));
      }
    }
    after_gap = line.empty();
  }
  return blocks;
}

Result<std::optional<Blocks>> read_source(const std::string& folder, const std::string& name) {
  const auto text = read_file(folder + '/' + name + ".txt", kMostBytes);
  if (!text && text.error().system_code == ENOENT) return std::nullopt;
  ALLOT_TRY(text);
  Blocks blocks;
  for (Block& block : parse_source(*text)) {
    const auto [directive, part] = cut(block.head, ' ');
    if (block.kind != Kind::directive || directive != "include") {
      blocks.push_back(std::move(block));
      continue;
    }
    const auto included = read_file(folder + "/parts/" + std::string(part.value_or("")) + ".txt", kMostBytes);
    ALLOT_TRY(included);
    for (Block& each : parse_source(*included)) blocks.push_back(std::move(each));
  }
  return blocks;
}

}  // namespace allot::cli::manual
