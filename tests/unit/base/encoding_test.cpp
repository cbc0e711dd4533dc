// IndexSet and the codec.
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <set>

#include "base/codec.h"
#include "base/index_set.h"
#include "base/time.h"

namespace allot {
namespace {

using Values = std::vector<std::uint32_t>;

Values some_values() { return *rc::gen::container<Values>(rc::gen::inRange<std::uint32_t>(0, 60)); }

TEST(IndexSet, AgreesWithAPlainSet) {
  EXPECT_TRUE(rc::check([] {
    const Values left = some_values();
    const Values right = *rc::gen::arbitrary<bool>() ? some_values() : Values{*rc::gen::inRange(0U, 60U)};
    const std::set<std::uint32_t> in_right(right.begin(), right.end());
    Values common;
    Values rest;
    for (const auto value : std::set(left.begin(), left.end())) {
      (in_right.contains(value) ? common : rest).push_back(value);
    }
    const IndexSet a = IndexSet::of(left);
    const IndexSet b = IndexSet::of(right);
    RC_ASSERT(a.size() == common.size() + rest.size());
    RC_ASSERT(a.intersection(b).values() == common);
    RC_ASSERT(a.without(b).values() == rest);
    RC_ASSERT(a.without(b).valid());
    for (std::uint32_t value = 0; value < 61; ++value)
      RC_ASSERT(b.contains(value) == in_right.contains(value));
  }));
}

TEST(IndexSet, AgreesWithAPlainSetOnLongRuns) {
  const auto some_run = [] {
    const auto first = *rc::gen::inRange(0U, 40U);
    return IndexSet::range(first, first + *rc::gen::inRange(0U, 200U), *rc::gen::inRange(1U, 8U));
  };
  const auto kept = [](const IndexSet& from, const IndexSet& other, bool if_in_other) {
    Values values = from.values();
    std::erase_if(values, [&](auto value) { return other.contains(value) != if_in_other; });
    return values;
  };
  EXPECT_TRUE(rc::check([&] {
    IndexSet a = some_run();
    for (int round = 0; round < 4; ++round) {
      const IndexSet b = some_run();
      RC_ASSERT(a.intersection(b).values() == kept(a, b, true) && a.intersection(b).valid());
      RC_ASSERT(b.without(a).values() == kept(b, a, false) && b.without(a).valid());
      RC_ASSERT(a.without(b).to_string() == IndexSet::of(kept(a, b, false)).to_string());
      a = a.without(b);
    }
  }));
}

TEST(IndexSet, TheMostRaggedSetOfTasksCanBeReadBack) {
  const IndexSet ragged = IndexSet::range(0, 4'000'000).without(IndexSet::range(0, 4'000'000, 3));
  EXPECT_EQ(codec::decode<IndexSet>(codec::encode(ragged)).value().size(), 2'666'667U);
}

TEST(IndexSet, AMillionTasksStayAFewRuns) {
  const IndexSet rest = IndexSet::range(0, 2'999'999, 3).without(IndexSet::of({300}));
  EXPECT_EQ(rest.size(), 999'999U);
  EXPECT_EQ(rest.runs().size(), 2U);
  EXPECT_EQ(rest.back(), 2'999'997U);
}

TEST(IndexSet, ReachesTheLargestNumber) {
  EXPECT_EQ(IndexSet::range(0xfffffffe, 0xffffffff).values(), (Values{0xfffffffe, 0xffffffff}));
  EXPECT_EQ(IndexSet::range(0, 0xffffffff).size(), std::uint64_t{1} << 32);
}

TEST(IndexSet, PrintsAsSlurmDoes) {
  EXPECT_EQ(IndexSet::of({7, 1, 3, 5, 6, 3}).to_string(), "1,3,5-7");
  EXPECT_EQ(IndexSet::range(0, 15, 4).to_string(), "0-12:4");
  EXPECT_EQ(IndexSet{}.to_string(), "");
}

struct Nothing {
  friend bool operator==(Nothing, Nothing) = default;
};

struct Older {
  std::string name;

  friend bool operator==(const Older&, const Older&) = default;
  static void fields(auto& s, auto& f) { f(1, s.name); }
};

struct Newer {
  std::string name;
  std::int32_t nice = 7;
  std::optional<Millis> limit;
  std::vector<std::string> words;
  IndexSet cpus;
  std::variant<Older, Nothing> choice;

  friend bool operator==(const Newer&, const Newer&) = default;
  static void fields(auto& s, auto& f) {
    f(1, s.name)(2, s.nice)(3, s.limit)(4, s.words)(5, s.cpus)(6, s.choice);
  }
};

Newer some_message() {
  Newer message{.name = *rc::gen::arbitrary<std::string>(),
                .nice = *rc::gen::arbitrary<std::int32_t>(),
                .words = *rc::gen::scale(0.1, rc::gen::arbitrary<std::vector<std::string>>()),
                .cpus = IndexSet::of(some_values())};
  if (*rc::gen::arbitrary<bool>()) message.limit = Millis{*rc::gen::inRange(-2, 3)};
  if (*rc::gen::arbitrary<bool>()) message.choice = Nothing{};
  return message;
}

TEST(Codec, DecodesWhatItEncodes) {
  EXPECT_TRUE(rc::check([] {
    const Newer message = some_message();
    RC_ASSERT(codec::decode<Newer>(codec::encode(message)).value() == message);
  }));
}

TEST(Codec, WritesProtocolBuffers) { EXPECT_EQ(codec::encode(Older{"hi"}), "\x0a\x02hi"); }

TEST(Codec, ANestedMessageHasTheShortestLengthThatHoldsIt) {
  const auto head_of = [](std::size_t letters, std::size_t bytes) {
    const std::variant<Older> message = Older{std::string(letters, 'x')};
    const std::string encoded = codec::encode(message);
    EXPECT_EQ(codec::decode<std::variant<Older>>(encoded), message);
    return encoded.substr(0, bytes);
  };
  EXPECT_EQ(head_of(0, 9), std::string("\x0a\x00", 2));
  EXPECT_EQ(head_of(125, 5), "\x0a\x7f\x0a\x7dx");
  EXPECT_EQ(head_of(126, 6), "\x0a\x80\x01\x0a\x7ex");
  EXPECT_EQ(head_of(16'381, 8), "\x0a\x80\x80\x01\x0a\xfd\x7fx");
}

TEST(Codec, FieldsMayComeInAnyOrder) {
  const auto bytes =
      "\x22\x01x"   // words
      "\x48\x05"    // unknown
      "\x10\x03"    // nice
      "\x22\x01y"   // words
      "\x0a\x01z";  // name
  EXPECT_EQ(codec::decode<Newer>(bytes), (Newer{.name = "z", .nice = 3, .words = {"x", "y"}}));
}

TEST(Codec, FieldsMayBeAdded) {
  EXPECT_EQ(codec::decode<Older>(codec::encode(Newer{.name = "a", .words = {"b"}}))->name, "a");
  EXPECT_EQ(codec::decode<Newer>(codec::encode(Older{"a"})), Newer{.name = "a"});
}

TEST(Codec, RefusesWhatItCannotMean) {
  EXPECT_FALSE(codec::decode<Older>("\x0a\x05hi"));                        // cut short
  EXPECT_FALSE(codec::decode<Older>("\x08\x01"));                          // a number for a string
  EXPECT_FALSE(codec::decode<IndexSet>("\x0a\x04\x08\x05\x10\x01"));       // a run from 5 to 1
  EXPECT_FALSE((codec::decode<std::variant<Older>>("\x12\x02\x08\x01")));  // an alternative that came later
}

TEST(Codec, ADamagedMessageIsRefusedOrWellFormed) {
  EXPECT_TRUE(rc::check([] {
    std::string bytes = codec::encode(some_message());
    bytes[*rc::gen::inRange<std::size_t>(0, bytes.size())] = *rc::gen::arbitrary<char>();
    const auto message = codec::decode<Newer>(bytes);
    if (message) RC_ASSERT(message->cpus.valid());
  }));
}

}  // namespace
}  // namespace allot
