// Whether a list holds a value.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>

namespace allot {

template <class Value, class List>
[[nodiscard]] bool is_among(const Value& value, const List& list) {
  return std::find(list.begin(), list.end(), value) != list.end();
}

[[nodiscard]] inline bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

}  // namespace allot
