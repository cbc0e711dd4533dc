#include "cli/json/writer.h"

#include <nlohmann/json.hpp>

#include "base/text/strings.h"
#include "cli/common/console.h"

namespace allot::cli::json {

void Writer::text(Key key, std::string_view value) {
  // Most of a record's texts are empty, and setting up the serialiser is most of what a short one costs.
  if (value.empty()) return literal(key, "\"\"");
  literal(key, nlohmann::json(value).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

void Writer::texts(Key key, const std::vector<std::string>& values) {
  list(key, [&] {
    for (const std::string& value : values) text({}, value);
  });
}

void Writer::real(Key key, double value) { literal(key, nlohmann::json(value).dump()); }

void Writer::close() {
  constexpr std::size_t kBytesPerWrite = 1 << 16;
  while (!levels_.back().implied_by.empty()) end_level();
  end_level();
  if (levels_.empty()) unwritten_ += '\n';
  if (!levels_.empty() && unwritten_.size() < kBytesPerWrite) return;
  print(unwritten_);
  unwritten_.clear();
}

void Writer::literal(Key key, std::string_view value) {
  lead_up_to(key);
  unwritten_ += value;
}

void Writer::open(Key key, char opener, char closer) {
  lead_up_to(key);
  unwritten_ += opener;
  levels_.push_back({closer});
}

void Writer::lead_up_to(Key key) {
  if (levels_.empty()) return;
  std::size_t kept = levels_.size();
  while (!levels_[kept - 1].implied_by.empty()) --kept;
  auto path = cut(key, '/');
  for (; path.second && kept < levels_.size() && levels_[kept].implied_by == path.first; ++kept)
    path = cut(*path.second, '/');
  while (levels_.size() > kept) end_level();
  for (; path.second; path = cut(*path.second, '/')) {
    begin_entry(path.first);
    unwritten_ += '{';
    levels_.push_back({'}', path.first});
  }
  begin_entry(path.first);
}

void Writer::begin_entry(std::string_view name) {
  if (!std::exchange(levels_.back().empty, false)) unwritten_ += ',';
  break_line();
  if (name.empty()) return;
  unwritten_ += '"';
  unwritten_.append(name).append(spacing_ == Spacing::indented ? "\": " : "\":");
}

void Writer::end_level() {
  const Level level = levels_.back();
  levels_.pop_back();
  if (!level.empty) break_line();
  unwritten_ += level.closer;
}

void Writer::break_line() {
  if (spacing_ == Spacing::compact) return;
  unwritten_ += '\n';
  unwritten_.append(2 * levels_.size(), ' ');
}

}  // namespace allot::cli::json
