// The store's way of speaking SQL. Everything here reports failure as SQLiteCpp does, by an exception, which
// guarded() turns into a Result at the edge of the store.
#pragma once

#include <SQLiteCpp/SQLiteCpp.h>

#include <map>
#include <optional>
#include <string>
#include <type_traits>

#include "base/ids.h"
#include "base/result.h"
#include "base/time.h"

namespace allot::store {

struct Blob {
  std::string_view bytes;
};

// The rows of one execution of a statement. Only one may exist for a statement at a time.
class Rows {
 public:
  explicit Rows(SQLite::Statement& statement) : statement_(statement) {}
  Rows(const Rows&) = delete;
  Rows& operator=(const Rows&) = delete;
  ~Rows() { statement_.tryReset(); }

  [[nodiscard]] bool next() { return statement_.executeStep(); }
  template <class T = std::int64_t>
  [[nodiscard]] T number(int column) const {
    return static_cast<T>(statement_.getColumn(column).getInt64());
  }
  // Valid until the next row. Empty for NULL.
  [[nodiscard]] std::string_view bytes(int column) const {
    const SQLite::Column value = statement_.getColumn(column);
    const auto* data = static_cast<const char*>(value.getBlob());
    return {data, static_cast<std::size_t>(value.getBytes())};
  }

 private:
  SQLite::Statement& statement_;
};

// A connection that keeps its statements prepared. One thread at a time may use it.
class Sql {
 public:
  Sql(const std::string& path, int flags) : database_(path, flags | SQLite::OPEN_NOMUTEX, kBusyTimeoutMs) {}

  [[nodiscard]] SQLite::Database& database() { return database_; }

  // `text` must be a literal: statements are kept by its address.
  template <class... Values>
  [[nodiscard]] Rows query(const char* text, const Values&... values) {
    SQLite::Statement& statement = statements_.try_emplace(text, database_, text).first->second;
    [[maybe_unused]] int index = 0;
    (bind(statement, ++index, values), ...);
    return Rows{statement};
  }

  template <class... Values>
  void run(const char* text, const Values&... values) {
    std::ignore = query(text, values...).next();
  }

  // The first column of the first row.
  template <class T = std::int64_t, class... Values>
  [[nodiscard]] std::optional<T> number(const char* text, const Values&... values) {
    Rows rows = query(text, values...);
    return rows.next() ? std::optional{rows.number<T>(0)} : std::nullopt;
  }

 private:
  static constexpr int kBusyTimeoutMs = 5000;

  template <class T>
  static void bind(SQLite::Statement& statement, int index, const T& value) {
    if constexpr (std::is_same_v<T, Blob>) {
      // A null pointer would be stored as NULL.
      const char* data = value.bytes.empty() ? "" : value.bytes.data();
      statement.bind(index, data, static_cast<int>(value.bytes.size()));
    } else if constexpr (std::is_same_v<T, std::string>) {
      statement.bind(index, value);
    } else if constexpr (std::is_same_v<T, Instant>) {
      statement.bind(index, std::int64_t{value.time_since_epoch().count()});
    } else if constexpr (requires { value.has_value(); }) {
      value ? bind(statement, index, *value) : statement.bind(index);
    } else {
      statement.bind(index, static_cast<std::int64_t>(value));
    }
  }

  SQLite::Database database_;
  std::map<const char*, SQLite::Statement> statements_;
};

// SQLite's own words. The system_code is EBADMSG if the file is damaged.
[[nodiscard]] Error plain_fault(const SQLite::Exception& error);
// The same, with what an administrator should do if the file is the store.
[[nodiscard]] Error store_fault(const SQLite::Exception& error);

template <class Work>
[[nodiscard]] auto guarded(const Work& work, Error (*word)(const SQLite::Exception&) = store_fault)
    -> Result<decltype(work())> {
  try {
    if constexpr (std::is_void_v<decltype(work())>) {
      work();
      return {};
    } else {
      return work();
    }
  } catch (const SQLite::Exception& error) {
    return tl::make_unexpected(word(error));
  }
}

}  // namespace allot::store
