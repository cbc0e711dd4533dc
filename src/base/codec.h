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
#include <memory>
#include <optional>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>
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

class Writer {
 public:
  template <class T>
  static void message(std::string& out, const T& value) {
    Writer writer{out};
    if constexpr (Is<T, std::variant>) {
      const auto tag = static_cast<std::uint32_t>(value.index() + 1);
      std::visit([&](const auto& chosen) { writer.write(tag, chosen); }, value);
    } else if constexpr (!std::is_empty_v<T>) {
      T::fields(value, writer);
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

 private:
  explicit Writer(std::string& out) : out_(out) {}

  template <class T>
  void write(std::uint32_t tag, const T& value) {
    if constexpr (Scalar<T>) {
      out_.add_uint64(tag, to_varint(value));
    } else if constexpr (std::is_same_v<T, std::string>) {
      out_.add_bytes(tag, value);
    } else {
      // protozero's own nested writer drops an empty message, and here its presence has meaning.
      std::string nested;
      message(nested, value);
      out_.add_bytes(tag, nested);
    }
  }

  protozero::pbf_writer out_;
};

// Reports malformed input as protozero does, by an exception that decode() catches.
class Reader {
 public:
  template <class T>
  static void message(protozero::data_view bytes, T& value) {
    Reader reader{bytes};
    if constexpr (Is<T, std::variant>) {
      require(reader.in_.next());
      reader.choose(value, std::make_index_sequence<std::variant_size_v<T>>{});
    } else if constexpr (!std::is_empty_v<T>) {
      while (reader.in_.next()) {
        reader.tag_ = reader.in_.tag();
        T::fields(value, reader);
        if (reader.tag_ != kConsumed) reader.in_.skip();
      }
    }
    if constexpr (requires { value.valid(); }) require(value.valid());
  }

  template <class T>
  Reader& operator()(std::uint32_t tag, T& member) {
    if (tag != tag_) return *this;
    tag_ = kConsumed;
    if constexpr (Is<T, std::vector>) {
      require(member.size() < kMaxListLength<typename T::value_type>);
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
    return *this;
  }

 private:
  static constexpr std::uint32_t kConsumed = 0;

  explicit Reader(protozero::data_view bytes) : in_(bytes) {}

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
      value = in_.get_bytes();
    } else {
      message(in_.get_view(), value);
    }
  }

  protozero::pbf_reader in_;
  std::uint32_t tag_ = kConsumed;
};

template <class T>
[[nodiscard]] std::string encode(const T& value) {
  std::string bytes;
  Writer::message(bytes, value);
  return bytes;
}

template <class T>
[[nodiscard]] Result<T> decode(std::string_view bytes) {
  try {
    T value{};
    Reader::message({bytes.data(), bytes.size()}, value);
    return value;
  } catch (const protozero::exception&) {
    return fail("the message is damaged, or comes from a newer allot");
  }
}

}  // namespace allot::codec
