// Values of options that are spelled as in the site file.
#pragma once

#include "base/text/sizes.h"
#include "site/text/amounts.h"

namespace allot::cli {

template <class Value>
[[nodiscard]] Result<Value> as_result(site::Parsed<Value> parsed) {
  if (!parsed) return fail(parsed.error().message + "; " + parsed.error().fix);
  return std::move(*parsed);
}

[[nodiscard]] inline Result<Seconds> read_duration(std::string_view text) {
  return as_result(site::duration(text));
}

[[nodiscard]] inline Result<std::uint64_t> read_node_memory_mib(std::string_view text) {
  const auto mib = parse_size_mib(text);
  if (!mib || *mib == 0) return fail(mib ? "a node needs some" : mib.error().message);
  return *mib;
}

}  // namespace allot::cli
