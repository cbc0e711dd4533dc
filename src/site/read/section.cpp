#include "site/read/section.h"

#include <fmt/core.h>

#include "base/among.h"
#include "base/text/hostlist.h"
#include "base/text/repeats.h"
#include "base/text/strings.h"
#include "site/read/key_advice.h"
#include "site/text/amounts.h"
#include "site/text/names.h"

namespace allot::site {

using Kind = Value::Kind;

void Section::read_table(Draft& draft, const Value& table, std::string path, const Reader& reader) {
  draft.places[path] = table.place;
  Section section{draft, table, std::move(path)};
  reader(section);
  section.report_unknown_and_missing();
}

const Value* Section::entry(std::string_view key) const {
  const auto found = std::find_if(table_.items.begin(), table_.items.end(),
                                  [&](const Value& each) { return each.key == key; });
  return found == table_.items.end() ? nullptr : &*found;
}

std::string Section::path_to(std::string_view key) const {
  return path_.empty() ? std::string{key} : fmt::format("{}.{}", path_, key);
}

Place Section::place(std::string_view key) const { return has(key) ? entry(key)->place : place(); }

bool Section::has(std::string_view key) const { return entry(key) != nullptr; }

const Value* Section::find(std::string_view key) {
  if (!is_among(key, known_)) known_.push_back(key);
  const Value* value = entry(key);
  if (value == nullptr || value->kind == Kind::spoilt) return nullptr;
  note(*value, key);
  return value;
}

void Section::note(const Value& value, std::string_view key) {
  draft_.places[path_to(key)] = value.place;
  if (means_unlimited(value.text)) draft_.unlimited.insert(path_to(key));
}

void Section::refuse(const Value& value, const Mistake& mistake) {
  draft_.findings.error(value.place, fmt::format("{:.80}: {}", value.key, mistake.message), mistake.fix);
}

bool Section::is_single(const Value& value) {
  if (value.kind == Kind::list) refuse(value, {"this is a list", "write one value, with no brackets"});
  if (value.kind == Kind::table)
    refuse(value, {"this is a table", fmt::format("write {:.80} = VALUE", value.key)});
  return value.kind != Kind::list && value.kind != Kind::table && value.kind != Kind::spoilt;
}

bool Section::is_table(const Value& value, std::string_view example) {
  if (value.kind != Kind::table && value.kind != Kind::spoilt) {
    refuse(value,
           {value.kind == Kind::list ? "this is a list, not a table" : "this is one value, not a table",
            fmt::format("write its keys under {}", example)});
  }
  return value.kind == Kind::table;
}

bool Section::take_name(const Value& value, std::string& out, NameParser parse, const Declared* declared) {
  if (value.kind == Kind::real || value.kind == Kind::boolean || value.kind == Kind::moment) {
    refuse(value, {value.text + " is not a name", "if it is meant as one, put it in quotes"});
    return false;
  }
  if (!take(value, out, parse)) return false;
  if (declared != nullptr) draft_.resolve(*declared, out, value.place);
  if (parse == unix_name && equals_ignoring_case(out, "all")) {
    draft_.findings.warning(value.place,
                            in_quotes(out) + " is read as the name of one user or group, not as everybody",
                            "to restrict nothing, leave the key out");
  }
  return true;
}

bool Section::read_name(std::string_view key, std::string& out, NameParser parse, const Declared* declared) {
  const Value* value = find(key);
  return value != nullptr && take_name(*value, out, parse, declared);
}

void Section::each_item(const Value& list, const std::function<void(const Value&)>& take_item) {
  if (list.kind == Kind::list) {
    for (const Value& item : list.items) each_item(item, take_item);
  } else if (list.kind == Kind::string) {
    for (const std::string_view piece : split(trim(list.text), ','))
      take_item({Kind::string, list.place, list.key, list.key_place, std::string{piece}});
  } else {
    take_item(list);
  }
}

bool Section::read_names(std::string_view key, std::vector<std::string>& out, NameParser parse,
                         const Declared* declared) {
  const Value* list = find(key);
  if (list == nullptr) return false;
  bool all_read = true;
  out.clear();
  each_item(*list, [&](const Value& item) {
    std::string name;
    if (take_name(item, name, parse, declared)) return out.push_back(std::move(name));
    all_read = false;
  });
  drop_repeats(out);
  return all_read;
}

void Section::read_restriction(std::string_view key, std::vector<std::string>& out, NameParser parse,
                               const Declared* declared) {
  const bool lifts_a_default = !out.empty();
  if (read_names(key, out, parse, declared) && out.empty() && !lifts_a_default) {
    draft_.findings.warning(place(key), fmt::format("{}: an empty list restricts nothing", key),
                            "name those that are allowed, or remove the line");
  }
}

std::optional<std::vector<std::string>> Section::expand(const Value& value) {
  std::vector<std::string> names;
  if (value.kind == Kind::list) {
    for (const Value& item : value.items) {
      const auto more = expand(item);
      if (!more) return std::nullopt;
      names.insert(names.end(), more->begin(), more->end());
    }
    return names;
  }
  if (!draft_.afford(0, value.place)) return std::nullopt;
  auto expanded = value.kind == Kind::string ? expand_hostlist(value.text) : fail("this is not a host list");
  if (!expanded) {
    refuse(value, {expanded.error().message, R"(write it as in "n[01-16],gpu1")"});
    return std::nullopt;
  }
  std::size_t bytes = 0;
  for (const std::string& name : *expanded) bytes += sizeof(std::string) + name.size();
  return draft_.afford(bytes, value.place) ? std::optional{std::move(*expanded)} : std::nullopt;
}

void Section::read_table(std::string_view key, const Reader& reader) {
  const Value* table = find(key);
  if (table != nullptr && is_table(*table, '[' + path_to(key) + ']'))
    read_table(draft_, *table, path_to(key), reader);
}

void Section::read_named(std::string_view key, NameParser parse, std::size_t most,
                         const NamedReader& reader) {
  const Value* tables = find(key);
  const std::string heading = fmt::format("[{}.NAME]", path_to(key));
  if (tables == nullptr || !is_table(*tables, heading)) return;
  if (tables->items.size() > most)
    return refuse(tables->items[most],
                  {fmt::format("there are more than {} {}", most, key), "declare fewer"});
  std::map<std::string, std::uint32_t> lines;
  for (const Value& table : tables->items) {
    if (!is_table(table, heading)) continue;
    const auto name = parse(table.key);
    if (!name) {
      draft_.findings.error(table.key_place, name.error().message, name.error().fix);
    } else if (const auto [first, is_new] = lines.emplace(*name, table.place.line); !is_new) {
      draft_.findings.error(table.key_place,
                            fmt::format("{} is also declared on line {}", in_quotes(*name), first->second),
                            "keep one of the two");
    } else {
      read_table(draft_, table, fmt::format("{}.{}", path_to(key), *name),
                 [&](Section& each) { reader(*name, each); });
    }
  }
}

void Section::require(std::string_view key, std::string_view example) {
  if (!has(key)) missing_.emplace(key, example);
}

void Section::refuse_both(std::string_view first, std::string_view second) {
  if (!has(first) || !has(second)) return;
  draft_.findings.error(std::max(place(first), place(second)),
                        fmt::format("both {} and {} are given", first, second), "keep one of the two");
}

void Section::report_unknown_and_missing() {
  const std::string where = path_.empty() ? "at the top of the file" : "in " + path_;
  for (const Value& each : table_.items) {
    if (is_among(each.key, known_)) continue;
    const KeyAdvice advice = draft_.findings.full() ? KeyAdvice{} : advice_for_key(each, known_);
    missing_.erase(advice.meant);
    draft_.findings.error(each.key_place, fmt::format("unknown key {} {}", in_quotes(each.key), where),
                          advice.fix);
  }
  for (const auto& [key, example] : missing_)
    draft_.findings.error(place(),
                          fmt::format("{} is missing {}", key, path_.empty() ? "from the file" : where),
                          fmt::format("add it, as in {}", example));
}

}  // namespace allot::site
