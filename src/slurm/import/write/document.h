// A site file as a tree, from which whatever a finding points at can be taken out.
#pragma once

#include "site/site_file.h"
#include "slurm/import/omission.h"

namespace allot::slurm {

// An entry of a table, or an item of a list. A list or a table with nothing in it is not written.
struct Item {
  enum class Form : std::uint8_t { single, list, table };
  std::string key;   // empty in a list
  std::string text;  // a single value, as TOML spells it
  Form form = Form::single;
  std::vector<Item> items;
  bool is_vital = false;  // what holds it means something else without it
  bool is_dropped = false;

  friend bool operator==(const Item&, const Item&) = default;
};

struct Section {
  std::string heading;  // with its brackets; empty for the top of the file
  Subject subject;
  Item body{.form = Item::Form::table};
  std::string remark;  // a comment above it
};

[[nodiscard]] bool is_written(const Item& item);
[[nodiscard]] std::string toml_string(std::string_view text);
// In quotes if it needs them.
[[nodiscard]] std::string toml_key(std::string_view name);

// The text of some sections, which must outlive it and stay where they are.
class Document {
 public:
  explicit Document(std::vector<Section>& sections);

  [[nodiscard]] const std::string& text() const { return text_; }

  // Marks as dropped what the finding points at, and returns that with no origin. Nothing if it points at
  // nothing that can go, or that has gone already.
  [[nodiscard]] std::optional<Omission> drop(const site::Finding& finding);

 private:
  // Where an item begins.
  struct Mark {
    std::uint32_t line = 0;
    std::uint32_t column = 0;
    Section* section = nullptr;
    Item* item = nullptr;
    std::string_view key;  // its own, or that of its list
  };

  void put(std::string_view text);
  void write(Item& item, const Mark& holder);
  void write_list(Item& list, const Mark& mark);

  std::string text_;
  std::uint32_t line_ = 1;
  std::uint32_t column_ = 1;
  std::vector<Mark> marks_;
};

}  // namespace allot::slurm
