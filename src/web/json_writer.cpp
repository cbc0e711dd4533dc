#include "web/json_writer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

namespace allot::web {

void JsonWriter::plain(std::string_view text) {
  if (!text_.empty() && text_.back() != '{' && text_.back() != '[' && text_.back() != ':') text_ += ',';
  text_ += text;
}

void JsonWriter::real(double number) {
  plain(std::isfinite(number) ? fmt::format("{:.7g}", number) : "null");
}

void JsonWriter::string(std::string_view text) {
  const auto is_ordinary = [](char each) {
    return each >= ' ' && each <= '~' && each != '"' && each != '\\';
  };
  if (!std::ranges::all_of(text, is_ordinary))
    return plain(nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  plain("\"");
  text_.append(text) += '"';
}

}  // namespace allot::web
