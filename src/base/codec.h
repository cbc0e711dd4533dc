// Plain structs to and from the Protocol Buffers encoding, for the wire, the store and the spool.
//
// A struct describes itself once, with numbered fields:
//
//   static void fields(auto& s, auto& f) { f(1, s.name)(2, s.cpus); }
//
// A number is never changed or reused. An unknown field is skipped, and a missing one keeps its default, so
// fields may be added freely. A variant's alternatives and an enumeration's values are numbered by position:
// add new ones at the end. A struct with a `valid()` member is checked after decoding. Empty strings and
// lists are not written, so a member of those types must default to empty.
//
// This header is slow to compile. Include it in one source file for each family of messages.
#pragma once

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstring>
#include <memory>
#include <optional>
#include <protozero/pbf_reader.hpp>
#include <protozero/varint.hpp>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "base/result.h"

namespace allot::codec {

// Bounds the memory that a small hostile message can make its reader allocate. What is written must
// stay readable, so a list of small items may be longer: the runs of any set of array tasks fit.
template <class Item>
inline constexpr std::size_t kMaxListLength = std::max<std::size_t>(1 << 20, (64 << 20) / sizeof(Item));

// Bounds the items of all of a message's lists together. Specialise it for one that any user can send.
template <class Message>
inline constexpr std::size_t kMaxListedBytes = SIZE_MAX;

template <class T, template <class...> class Template>
struct IsInstance : std::false_type {};
template <template <class...> class Template, class... Arguments>
struct IsInstance<Template<Arguments...>, Template> : std::true_type {};
template <class T, template <class...> class Template>
concept Is = IsInstance<T, Template>::value;

template <class T>
concept Scalar = std::is_integral_v<T> || std::is_same_v<T, double> || std::is_enum_v<T> ||
                 Is<T, std::chrono::duration> || Is<T, std::chrono::time_point>;

template <Scalar T>
std::uint64_t to_varint(T value) {
  if constexpr (Is<T, std::chrono::time_point>) {
    return to_varint(value.time_since_epoch());
  } else if constexpr (Is<T, std::chrono::duration>) {
    return to_varint(value.count());
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<std::uint64_t>(value);
  } else {
    return static_cast<std::uint64_t>(value);
  }
}

template <Scalar T>
T from_varint(std::uint64_t bits) {
  if constexpr (Is<T, std::chrono::time_point>) {
    return T{from_varint<typename T::duration>(bits)};
  } else if constexpr (Is<T, std::chrono::duration>) {
    return T{static_cast<typename T::rep>(bits)};
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<double>(bits);
  } else {
    return static_cast<T>(bits);
  }
}

// protozero's own writer drops an empty nested message, and here its presence has meaning.
class Writer {
 public:
  template <class T>
  void message(const T& value) {
    if constexpr (Is<T, std::variant>) {
      const auto tag = static_cast<std::uint32_t>(value.index() + 1);
      std::visit([&](const auto& chosen) { write(tag, chosen); }, value);
    } else if constexpr (!std::is_empty_v<T>) {
      T::fields(value, *this);
    }
  }

  template <class T>
  Writer& operator()(std::uint32_t tag, const T& member) {
    if constexpr (Is<T, std::vector>) {
      for (const auto& item : member) write(tag, item);
    } else if constexpr (Is<T, std::optional> || Is<T, std::shared_ptr>) {
      if (member) write(tag, *member);
    } else if constexpr (std::is_same_v<T, std::string>) {
      if (!member.empty()) write(tag, member);
    } else {
      write(tag, member);
    }
    return *this;
  }

  [[nodiscard]] std::string bytes() && {
    buffer_.resize(size_);
    return std::move(buffer_);
  }

 private:
  using Kind = protozero::pbf_wire_type;

  template <class T>
  void write(std::uint32_t tag, const T& value) {
    if constexpr (Scalar<T>) {
      begin_field(tag, Kind::varint, to_varint(value));
    } else if constexpr (std::is_same_v<T, std::string>) {
      begin_field(tag, Kind::length_delimited, value.size());
      size_ += value.copy(room_for(value.size()), value.size());
    } else {
      begin_field(tag, Kind::length_delimited, 0);
      const std::size_t start = size_;
      message(value);
      set_length(start);
    }
  }

  void begin_field(std::uint32_t tag, Kind kind, std::uint64_t number) {
    char* const end = room_for(std::size_t{2} * protozero::max_varint_length);
    const int key_bytes =
        protozero::add_varint_to_buffer(end, (tag << 3U) | static_cast<std::uint32_t>(kind));
    size_ += key_bytes + protozero::add_varint_to_buffer(end + key_bytes, number);
  }

  // Of all that follows `start`. One byte before it was left for that, which is enough for most messages.
  void set_length(std::size_t start) {
    const std::size_t length = size_ - start;
    if (const std::size_t more = protozero::length_of_varint(length) - 1; more > 0) {
      char* const body = room_for(more) - length;
      std::memmove(body + more, body, length);
      size_ += more;
    }
    protozero::add_varint_to_buffer(&buffer_[start - 1], length);
  }

  char* room_for(std::size_t bytes) {
    if (buffer_.size() - size_ < bytes) buffer_.resize((2 * size_) + bytes + kFirstBytes);
    return buffer_.data() + size_;
  }

  static constexpr std::size_t kFirstBytes = 128;
  std::string buffer_;
  std::size_t size_ = 0;  // of what has been written
};

// Reports malformed input as protozero does, by an exception that decode() catches.
class Reader {
 public:
  template <class T>
  static void message(protozero::data_view bytes, T& value, std::size_t& room) {
    Reader reader{bytes, room};
    if constexpr (Is<T, std::variant>) {
      require(reader.in_.next());
      reader.choose(value, std::make_index_sequence<std::variant_size_v<T>>{});
    } else if constexpr (!std::is_empty_v<T>) {
      // Fields come in the order of the struct's list, so one pass over that usually reads them all.
      for (reader.advance(); reader.tag_ != kEnd;) {
        reader.matched_ = false;
        T::fields(value, reader);
        if (reader.matched_) continue;
        reader.in_.skip();
        reader.advance();
      }
    }
    if constexpr (requires { value.valid(); }) require(value.valid());
  }

  template <class T>
  Reader& operator()(std::uint32_t tag, T& member) {
    for (; tag == tag_; advance()) take(member);
    return *this;
  }

 private:
  static constexpr std::uint32_t kEnd = 0;
  // A list of items so large is counted before it is read, since moving them costs more than that.
  static constexpr std::size_t kLargeBytes = 1024;

  Reader(protozero::data_view bytes, std::size_t& room) : in_(bytes), room_(room) {}

  void advance() { tag_ = in_.next() ? in_.tag() : kEnd; }

  [[nodiscard]] std::size_t count_alike() const {
    constexpr std::size_t kMost = 1024;
    protozero::pbf_reader ahead = in_;
    std::size_t count = 1;
    for (ahead.skip(); count < kMost && ahead.next(tag_); ahead.skip()) ++count;
    return count;
  }

  template <class T>
  void take(T& member) {
    matched_ = true;
    if constexpr (Is<T, std::vector>) {
      using Item = typename T::value_type;
      if (sizeof(Item) >= kLargeBytes && member.empty()) member.reserve(count_alike());
      require(member.size() < kMaxListLength<Item> && room_ >= sizeof(Item));
      room_ -= sizeof(Item);
      read(member.emplace_back());
    } else if constexpr (Is<T, std::optional>) {
      read(member.emplace(typename T::value_type{}));
    } else if constexpr (Is<T, std::shared_ptr>) {
      auto fresh = std::make_shared<std::remove_const_t<typename T::element_type>>();
      read(*fresh);
      member = std::move(fresh);
    } else {
      read(member);
    }
  }

  static void require(bool well_formed) {
    if (!well_formed) throw protozero::exception{};
  }

  template <class Variant, std::size_t... Index>
  void choose(Variant& value, std::index_sequence<Index...> /*alternatives*/) {
    const std::size_t chosen = in_.tag() - 1;
    require(((chosen == Index && (read(value.template emplace<Index>()), true)) || ...));
  }

  template <class T>
  void read(T& value) {
    using protozero::pbf_wire_type;
    require(in_.wire_type() == (Scalar<T> ? pbf_wire_type::varint : pbf_wire_type::length_delimited));
    if constexpr (Scalar<T>) {
      value = from_varint<T>(in_.get_uint64());
    } else if constexpr (std::is_same_v<T, std::string>) {
      const protozero::data_view bytes = in_.get_view();
      value.assign(bytes.data(), bytes.size());
    } else {
      message(in_.get_view(), value, room_);
    }
  }

  protozero::pbf_reader in_;
  std::size_t& room_;  // for further items of lists, in the whole message
  std::uint32_t tag_ = kEnd;
  bool matched_ = false;
};

template <class T>
[[nodiscard]] std::string encode(const T& value) {
  Writer writer;
  writer.message(value);
  return std::move(writer).bytes();
}

template <class T>
[[nodiscard]] Result<T> decode(std::string_view bytes) {
  try {
    T value{};
    std::size_t room = kMaxListedBytes<T>;
    Reader::message({bytes.data(), bytes.size()}, value, room);
    return value;
  } catch (const protozero::exception&) {
    return fail("the message is damaged, or comes from a newer allot");
  }
}

}  // namespace allot::codec
