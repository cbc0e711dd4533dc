#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "mpi/pmi_service.h"

namespace allot::mpi {
namespace {

using enum PmiVersion;
using Verdict = PmiService::Verdict;

Result<std::optional<PmiCommand>> first_of(std::string_view bytes, PmiVersion version) {
  return take_pmi_command(bytes, version);
}

TEST(PmiWire, ReadsVersionOne) {
  std::string_view bytes = "cmd=put  kvsname=a key=b value=c d=e\ncmd=bar";
  EXPECT_EQ(take_pmi_command(bytes, one).value(),
            (PmiCommand{"put", {{"kvsname", "a"}, {"key", "b"}, {"value", "c d=e"}}}));
  EXPECT_EQ(take_pmi_command(bytes, one).value(), std::nullopt);
  EXPECT_EQ(bytes, "cmd=bar");
  EXPECT_EQ(first_of("mcmd=spawn\nnprocs=2\n", one).value(), std::nullopt);
  EXPECT_EQ(first_of("mcmd=spawn\narg1=a b\nendcmd\n", one).value(),
            (PmiCommand{"spawn", {{"arg1", "a b"}}}));
}

TEST(PmiWire, ReadsVersionTwoWithItsLengthPaddedOnEitherSide) {
  const PmiCommand put{"kvs-put", {{"key", "b"}, {"value", "c;\n"}}};
  EXPECT_EQ(first_of("29    cmd=kvs-put;key=b;value=c;;\n;", two).value(), put);
  EXPECT_EQ(first_of("    29cmd=kvs-put;key=b;value=c;;\n;", two).value(), put);
}

TEST(PmiWire, RefusesWhatIsMalformedOrTooLong) {
  for (const char* line : {"\n", "hello\n", "key=a cmd=get\n", "cmd=get =a\n"})
    EXPECT_FALSE(first_of(line, one)) << line;
  for (const char* text : {"cmd=init ", "-1    ", "999999", "0     ", "5     cmd=a", "8     cmd=a;b;"})
    EXPECT_FALSE(first_of(text, two)) << text;
  EXPECT_FALSE(first_of(std::string(kMaxCommandBytes, 'x'), one));
}

TEST(PmiWire, AnyValueSurvivesVersionTwoAndNoPartOfACommandIsTaken) {
  EXPECT_TRUE(rc::check([](const std::string& value, const std::string& other) {
    const PmiCommand command{"kvs-put", {{"key", other}, {"value", value}}};
    const std::string text = pmi_text(command, two);
    RC_ASSERT(first_of(text, two).value() == command);
    RC_ASSERT(!first_of(text.substr(0, *rc::gen::inRange<std::size_t>(0, text.size())), two).value());
  }));
}

TEST(PmiWire, MapsRanksToNodes) {
  EXPECT_EQ(process_mapping({0, 0, 1, 1, 2}), "(vector,(0,2,2),(2,1,1))");
  EXPECT_EQ(process_mapping({0, 1, 0, 1}), "(vector,(0,2,1),(0,2,1))");
  std::vector<std::uint32_t> cyclic;
  std::vector<std::uint32_t> ragged;
  for (std::uint32_t rank = 0; rank < 1000; ++rank) {
    cyclic.push_back(rank % 3);
    ragged.push_back(1000 - rank);
  }
  EXPECT_EQ(process_mapping(cyclic), "(vector,(0,3,1))");
  EXPECT_EQ(process_mapping(ragged), std::nullopt);
}

// The server of n1, which has ranks 0 and 1 of three.
struct Node {
  std::vector<ToHub> to_hub;
  std::map<std::uint32_t, std::string> to_rank;
  PmiService service{{"space", {{"n1", IndexSet::range(0, 1)}, {"n2", IndexSet::range(2, 2)}}},
                     0,
                     {[this](const ToHub& message) { to_hub.push_back(message); },
                      [this](std::uint32_t rank, std::string_view bytes) { to_rank[rank] += bytes; }}};

  std::string heard_by(std::uint32_t rank) { return std::exchange(to_rank[rank], {}); }
  std::string ask(std::uint32_t rank, std::string_view bytes) {
    EXPECT_EQ(service.hear(rank, bytes), Verdict::go_on);
    return heard_by(rank);
  }
  std::string ask_two(std::uint32_t rank, const PmiCommand& command) {
    const std::string answer = ask(rank, pmi_text(command, two));
    return answer.empty() ? "" : answer.substr(6);
  }
};

TEST(PmiService, AFenceWaitsForTheNodesRanksAndBringsOtherNodesValues) {
  Node node;
  EXPECT_EQ(node.ask(0, "cmd=put kvsname=space key=a value=1;2\n"), "cmd=put_result rc=0 msg=success\n");
  EXPECT_EQ(node.ask(0, "cmd=barrier_in\n"), "");
  EXPECT_TRUE(node.to_hub.empty());
  EXPECT_EQ(node.ask(1, "cmd=barrier_in\n"), "");
  const Fence fence = std::get<Fence>(node.to_hub.at(0));
  EXPECT_EQ(fence.ranks, IndexSet::range(0, 2));

  Node other;
  EXPECT_EQ(other.ask(1, "cmd=get key=a\n"), "cmd=get_result rc=-1 msg=key_not_found\n");
  other.service.fence_done(fence.data);
  EXPECT_EQ(other.ask(1, "cmd=get key=a\n"), "cmd=get_result rc=0 msg=success value=1;2\n");
  node.service.fence_done(fence.data);
  EXPECT_EQ(node.heard_by(0) + node.heard_by(1), "cmd=barrier_out rc=0\ncmd=barrier_out rc=0\n");
}

TEST(PmiService, ServesVersionTwoAndAnswersAWaitForANodeAttribute) {
  Node node;
  for (const std::uint32_t rank : {0, 1}) {
    EXPECT_EQ(node.ask(rank, "cmd=init pmi_version=2 pmi_subversion=0\n"),
              "cmd=response_to_init pmi_version=2 pmi_subversion=0 rc=0\n");
  }
  EXPECT_NE(node.ask_two(1, {"fullinit"}).find(";rank=1;size=3;"), std::string::npos);
  EXPECT_EQ(node.ask_two(0, {"info-getjobattr", {{"key", "PMI_process_mapping"}}}),
            "cmd=info-getjobattr-response;found=TRUE;value=(vector,(0,1,2),(1,1,1));rc=0;");
  EXPECT_EQ(node.ask_two(1, {"info-getnodeattr", {{"key", "k"}, {"wait", "FALSE"}}}),
            "cmd=info-getnodeattr-response;found=FALSE;rc=0;");
  EXPECT_EQ(node.ask_two(1, {"info-getnodeattr", {{"thrid", "9"}, {"key", "k"}, {"wait", "TRUE"}}}), "");
  EXPECT_EQ(node.ask_two(0, {"info-putnodeattr", {{"key", "k"}, {"value", "v"}}}),
            "cmd=info-putnodeattr-response;rc=0;");
  EXPECT_EQ(node.heard_by(1).substr(6), "cmd=info-getnodeattr-response;thrid=9;found=TRUE;value=v;rc=0;");
  EXPECT_EQ(node.ask_two(0, {"finalize"}), "cmd=finalize-response;rc=0;");
  EXPECT_EQ(std::get<Left>(node.to_hub.back()).rank, 0);
}

TEST(PmiService, AnswersWhatItCannotDoWithAnError) {
  Node node;
  EXPECT_EQ(node.ask(0, "cmd=publish_name service=a port=b\n"),
            "cmd=publish_result rc=-1 msg=not_supported\n");
  EXPECT_EQ(node.ask(0, "mcmd=spawn\ntotspawns=2\nspawnssofar=1\nendcmd\n"), "");
  EXPECT_EQ(node.ask(0, "mcmd=spawn\ntotspawns=2\nspawnssofar=2\nendcmd\n"),
            "cmd=spawn_result rc=-1 msg=not_supported\n");
  EXPECT_EQ(node.ask(0, "cmd=put key=a value=" + std::string(2000, 'x') + '\n'),
            "cmd=put_result rc=-1 msg=key_or_value_too_long\n");
}

TEST(PmiService, NonsenseIsTroubleOnlyFromARankThatHasJoined) {
  Node node;
  EXPECT_EQ(node.service.hear(0, "a script's own log\n"), Verdict::hang_up);
  EXPECT_TRUE(node.to_hub.empty());
  EXPECT_EQ(node.service.hear(1, "cmd=init pmi_version=1\nnonsense\n"), Verdict::hang_up);
  EXPECT_TRUE(std::get<Trouble>(node.to_hub.back()).message.starts_with("rank 1 does not speak PMI"));
}

// Pieces of real commands, so that junk gets past the first check.
std::string some_junk() {
  const auto piece = rc::gen::oneOf(
      rc::gen::arbitrary<std::string>(),
      rc::gen::element<std::string>("cmd=init pmi_version=1\n", "cmd=init pmi_version=2\n",
                                    "cmd=", "mcmd=spawn\n", "endcmd\n", "put", "get", "barrier_in\n",
                                    "finalize\n", "abort", " key=", " value=", "\n", ";", ";;",
                                    "14    cmd=kvs-fence;", "13    cmd=finalize;", "12    ", "cmd=kvs-get;"));
  std::string junk;
  for (const std::string& each : *rc::gen::container<std::vector<std::string>>(piece)) junk += each;
  return junk;
}

TEST(PmiService, TreatsJunkTheSameHoweverItIsCutUp) {
  EXPECT_TRUE(rc::check([] {
    const std::string junk =
        "cmd=init pmi_version=" + *rc::gen::element<std::string>("1\n", "2\n") + some_junk();
    Node whole;
    const Verdict verdict = whole.service.hear(0, junk);
    Node by_byte;
    Verdict last = Verdict::go_on;
    for (std::size_t at = 0; at < junk.size() && last == Verdict::go_on; ++at)
      last = by_byte.service.hear(0, junk.substr(at, 1));
    RC_ASSERT(last == verdict);
    RC_ASSERT(whole.to_rank == by_byte.to_rank);
    RC_ASSERT(whole.to_hub.size() == by_byte.to_hub.size());
    whole.service.fence_done(some_junk());
    RC_ASSERT(whole.ask(1, "cmd=get_appnum\n") == "cmd=appnum rc=0 appnum=0\n");
  }));
}

}  // namespace
}  // namespace allot::mpi
