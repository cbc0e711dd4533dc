// Reads the keys of one table of the file, and reports whatever is wrong with them.
#pragma once

#include <functional>

#include "site/draft.h"
#include "site/text/document.h"

namespace allot::site {

using NameParser = Parsed<std::string> (*)(std::string_view);

// A key is known by being asked for, so every reader asks for all its keys, whatever it has found so far.
// Keys must be literals. The draft and the table must outlive the section.
class Section {
 public:
  using Reader = std::function<void(Section&)>;
  using NamedReader = std::function<void(const std::string& name, Section&)>;

  // Has `reader` read `table`, and then reports the keys that it did not ask for.
  static void read_table(Draft& draft, const Value& table, std::string path, const Reader& reader);

  [[nodiscard]] Draft& draft() const { return draft_; }
  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] Place place() const { return table_.place; }
  [[nodiscard]] Place place(std::string_view key) const;  // the table's, if the key is absent
  [[nodiscard]] bool has(std::string_view key) const;

  // Null if it is absent or spoilt.
  [[nodiscard]] const Value* find(std::string_view key);

  // Keeps the place of a value further down, such as "gpus.a100", for the checks. find() does so by itself.
  void note(const Value& value, std::string_view key);

  // Leaves `out` alone, and returns false, unless `key` has one value that `parse` takes.
  template <class Out, class Parse>
  bool read(std::string_view key, Out& out, const Parse& parse) {
    const Value* value = find(key);
    return value != nullptr && take(*value, out, parse);
  }
  template <class Out, class Parse>
  bool take(const Value& value, Out& out, const Parse& parse) {
    if (!is_single(value)) return false;
    auto parsed = parse(value.text);
    if (parsed) out = std::move(*parsed);
    if (!parsed) refuse(value, parsed.error());
    return parsed.has_value();
  }

  // These read names, which must be among `declared` if that is given. An unknown one is reported, and kept.
  bool read_name(std::string_view key, std::string& out, NameParser parse,
                 const Declared* declared = nullptr);
  bool take_name(const Value& value, std::string& out, NameParser parse, const Declared* declared = nullptr);
  // A list, or one string with commas. Repeats are dropped.
  bool read_names(std::string_view key, std::vector<std::string>& out, NameParser parse,
                  const Declared* declared = nullptr);
  // The same for a list that restricts nothing if it is empty, which is seldom what was meant.
  void read_restriction(std::string_view key, std::vector<std::string>& out, NameParser parse,
                        const Declared* declared = nullptr);
  // The items of such a list, and any tables among them.
  void each_item(const Value& list, const std::function<void(const Value&)>& take_item);
  // A host list, or a list of them, with its repeats. Nothing if it cannot be read.
  [[nodiscard]] std::optional<std::vector<std::string>> expand(const Value& value);

  void read_table(std::string_view key, const Reader& reader);
  // Each [KEY.NAME], in the file's order.
  void read_named(std::string_view key, NameParser parse, std::size_t most, const NamedReader& reader);

  // Report a key that is absent, unless a misspelling of it is there, and two keys of which one is too many.
  void require(std::string_view key, std::string_view example);
  void refuse_both(std::string_view first, std::string_view second);

  [[nodiscard]] bool is_table(const Value& value, std::string_view example);
  void refuse(const Value& value, const Mistake& mistake);

 private:
  Section(Draft& draft, const Value& table, std::string path)
      : draft_(draft), table_(table), path_(std::move(path)) {}

  [[nodiscard]] const Value* entry(std::string_view key) const;
  [[nodiscard]] std::string path_to(std::string_view key) const;
  [[nodiscard]] bool is_single(const Value& value);
  void report_unknown_and_missing();

  Draft& draft_;
  const Value& table_;
  std::string path_;
  std::vector<std::string_view> known_;
  std::map<std::string_view, std::string> missing_;  // with an example of each
};

}  // namespace allot::site
