// A TOML document as a plain tree that keeps the file's order. Nothing else knows the TOML library.
#pragma once

#include "site/findings.h"

namespace allot::site {

struct Value {
  // A `spoilt` value has been reported as a mistake of syntax, and is passed over.
  enum class Kind : std::uint8_t { string, integer, real, boolean, moment, list, table, spoilt };
  Kind kind = Kind::table;
  Place place;
  std::string key;  // these two are of the table's entry that it is, or that it is listed in
  Place key_place;
  std::string text;          // a string's; any other single value is spelt out, dates as in RFC 3339
  std::vector<Value> items;  // a list's or a table's
};

// Reports each mistake of syntax, and goes on past those that spoil only one value. Nothing if there is
// another.
[[nodiscard]] std::optional<Value> parse_document(std::string_view text, Findings& findings);

}  // namespace allot::site
