// Writes JSON text as it goes. To build a tree of values first would cost several times what the controller
// takes to answer, for a page of a thousand nodes.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <type_traits>

#include "base/time.h"

namespace allot::web {

class JsonWriter {
 public:
  // A function with no arguments writes the value itself. An Instant is in Unix seconds, and a duration in
  // seconds.
  template <class Value>
  void value(const Value& given) {
    if constexpr (std::is_invocable_v<Value>) {
      given();
    } else if constexpr (std::is_same_v<Value, std::nullopt_t>) {
      plain("null");
    } else if constexpr (std::is_same_v<Value, bool>) {
      plain(given ? "true" : "false");
    } else if constexpr (std::is_integral_v<Value>) {
      plain(std::to_string(given));
    } else if constexpr (std::is_floating_point_v<Value>) {
      real(given);
    } else if constexpr (std::is_same_v<Value, Instant>) {
      value(unix_seconds(given));
    } else if constexpr (std::is_convertible_v<Value, Seconds>) {
      value(Seconds{given}.count());
    } else if constexpr (std::is_convertible_v<Value, std::string_view>) {
      string(given);
    } else if constexpr (requires { given.has_value(); }) {
      given ? value(*given) : value(std::nullopt);
    } else {
      list(given, [this](const auto& item) { value(item); });
    }
  }

  template <class Value>
  JsonWriter& member(std::string_view key, const Value& given) {
    string(key);
    text_ += ':';
    value(given);
    return *this;
  }

  template <class Members>
  void object(const Members& write_members) {
    plain("{");
    write_members();
    text_ += '}';
  }

  template <class Items, class Write>
  void list(const Items& items, const Write& write_item) {
    plain("[");
    for (const auto& item : items) write_item(item);
    text_ += ']';
  }

  // A member that is a list of what `project` gives for each item.
  template <class Items, class Project>
  JsonWriter& column(std::string_view key, const Items& items, const Project& project) {
    return member(key, [&] { list(items, [&](const auto& item) { value(std::invoke(project, item)); }); });
  }

  // A member that is a list of objects.
  template <class Items, class Members>
  JsonWriter& objects(std::string_view key, const Items& items, const Members& write_members) {
    return member(key, [&] { list(items, [&](const auto& item) { object([&] { write_members(item); }); }); });
  }

  [[nodiscard]] std::string take() && { return std::move(text_); }

 private:
  // Begins a value or a key, with a comma if it follows another.
  void plain(std::string_view text);
  void real(double number);
  void string(std::string_view text);

  std::string text_;
};

}  // namespace allot::web
