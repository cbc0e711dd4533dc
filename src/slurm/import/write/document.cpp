#include "slurm/import/write/document.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text/utf8.h"

namespace allot::slurm {
namespace {

constexpr std::size_t kWidth = 100;

// About what it takes on one line.
std::size_t width_of(const Item& item) {
  std::size_t width = item.key.size() + item.text.size() + (item.key.empty() ? 2 : 5);
  for (const Item& each : item.items) width += width_of(each);
  return width;
}

}  // namespace

bool is_written(const Item& item) {
  return !item.is_dropped && (item.form == Item::Form::single || std::ranges::any_of(item.items, is_written));
}

std::string toml_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += byte < 0x20 || byte == 0x7f ? fmt::format("\\u{:04x}", byte) : std::string{c};
  }
  return quoted + '"';
}

std::string toml_key(std::string_view name) {
  const auto is_bare = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '-';
  };
  return !name.empty() && std::ranges::all_of(name, is_bare) ? std::string{name} : toml_string(name);
}

Document::Document(std::vector<Section>& sections) {
  for (Section& section : sections) {
    const bool stands_for_itself = section.subject.kind != Subject::Kind::cluster;
    if (section.body.is_dropped || !(stands_for_itself || is_written(section.body))) continue;
    if (!text_.empty()) put("\n");
    if (!section.remark.empty()) put("# " + section.remark + '\n');
    const Mark heading{line_, 1, &section, &section.body};
    if (!section.heading.empty()) {
      marks_.push_back(heading);
      put(section.heading + '\n');
    }
    for (Item& entry : section.body.items) {
      if (!is_written(entry)) continue;
      write(entry, heading);
      put("\n");
    }
  }
}

void Document::put(std::string_view text) {
  text_ += text;
  for (const char c : text) {
    column_ += begins_character(c) ? 1 : 0;
    if (c != '\n') continue;
    ++line_;
    column_ = 1;
  }
}

void Document::write(Item& item, const Mark& holder) {
  Mark mark = holder;
  mark.line = line_;
  mark.column = column_;
  if (!item.is_vital) mark.item = &item;
  if (!item.is_vital && !item.key.empty()) mark.key = item.key;
  marks_.push_back(mark);
  if (!item.key.empty()) put(toml_key(item.key) + " = ");
  if (item.form == Item::Form::single) return put(item.text);
  if (item.form == Item::Form::list) return write_list(item, mark);
  const char* before = "{ ";
  for (Item& entry : item.items) {
    if (!is_written(entry)) continue;
    put(std::exchange(before, ", "));
    write(entry, mark);
  }
  put(" }");
}

// A long one has its tables each on a line, and as many names on one as fit.
void Document::write_list(Item& list, const Mark& mark) {
  const bool is_long =
      list.items.size() > 1 && column_ == toml_key(list.key).size() + 4 && width_of(list) > kWidth;
  const Item* previous = nullptr;
  put("[");
  for (Item& item : list.items) {
    if (!is_written(item)) continue;
    const bool shares_line = previous != nullptr && previous->items.empty() && item.items.empty() &&
                             column_ + width_of(item) < kWidth;
    if (previous != nullptr) put(",");
    if (is_long && !shares_line) put("\n ");
    if (is_long || previous != nullptr) put(" ");
    write(item, mark);
    previous = &item;
  }
  put(is_long ? ",\n]" : "]");
}

std::optional<Omission> Document::drop(const site::Finding& finding) {
  const auto place = [](const Mark& mark) { return std::pair{mark.line, mark.column}; };
  const auto after = std::ranges::upper_bound(marks_, std::pair{finding.line, finding.column}, {}, place);
  if (after == marks_.begin()) return std::nullopt;
  const Mark& mark = *std::prev(after);
  if (mark.section->body.is_dropped || std::exchange(mark.item->is_dropped, true)) return std::nullopt;
  const bool is_whole = mark.item == &mark.section->body;
  const std::string key =
      is_whole && mark.section->subject.text().empty() ? mark.section->heading : std::string{mark.key};
  return Omission{Loss::behaviour,
                  mark.section->subject,
                  {key, mark.item->text},
                  "allot would refuse it: " + finding.message};
}

}  // namespace allot::slurm
