// For the source files that keep a struct in a private file of its own.
#pragma once

#include "base/codec.h"
#include "trust/files.h"

namespace allot::trust {

template <class Record>
[[nodiscard]] Result<> save_record(const std::string& path, const Record& record) {
  return replace_file(path, codec::encode(record));
}

template <class Record>
[[nodiscard]] Result<Record> load_record(const std::string& path) {
  const auto bytes = read_private_file(path);
  ALLOT_TRY(bytes);
  auto record = codec::decode<Record>(*bytes);
  if (!record || bytes->empty()) return fail(path + " is damaged, or comes from a newer allot");
  return record;
}

}  // namespace allot::trust
