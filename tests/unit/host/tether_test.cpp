#include "host/io/tether.h"

#include <gtest/gtest.h>
#include <sys/socket.h>

#include <array>
#include <random>

namespace allot::host {
namespace {

TEST(Channel, TakesDescriptorsOnlyIfItIsToldTo) {
  for (const bool takes : {false, true}) {
    auto loop = *EventLoop::make();
    auto [ours, theirs] = *socket_pair();
    ASSERT_GT(send_passing(theirs.get(), severing_frame("why"), std::array{STDERR_FILENO}, 0), 0);
    Channel channel{loop, std::move(ours), [] {}, takes ? Intake{.descriptors = true} : Intake{}};
    loop.turn();
    EXPECT_TRUE(channel.receive<Parcel>());
    EXPECT_EQ(static_cast<bool>(channel.take_passed()), takes);
  }
}

// One owner with its tether.
struct End {
  explicit End(EventLoop& loop, Tether::Excuse excuse = nullptr) {
    auto [ours, theirs] = *socket_pair();
    socket = std::move(ours);
    tether.emplace(loop, std::move(theirs), [] {}, std::move(excuse));
  }

  void write_some(std::size_t most) {
    const std::string_view piece = std::string_view{to_send}.substr(sent, most);
    sent +=
        std::max<ssize_t>(0, ::send(socket.get(), piece.data(), piece.size(), MSG_DONTWAIT | MSG_NOSIGNAL));
  }

  void read_some() {
    std::array<char, 50'000> chunk{};
    const ssize_t count = ::recv(socket.get(), chunk.data(), chunk.size(), MSG_DONTWAIT);
    received.append(chunk.data(), std::max<ssize_t>(count, 0));
    at_end = at_end || count == 0;
  }

  Fd socket;
  std::optional<Tether> tether;
  std::string to_send;
  std::size_t sent = 0;
  std::string received;
  bool at_end = false;
};

// Stands for both agents and the network. What it holds when it is cut is lost, even in the middle of a
// parcel.
struct Path {
  void connect(End& a, End& b) {
    held = {};
    for (const std::size_t side : {0U, 1U}) {
      auto [ours, theirs] = *socket_pair();
      legs.at(side) = std::move(ours);
      (side == 0 ? a : b).tether->take_leg(std::move(theirs));
    }
  }

  void carry(std::size_t from, std::size_t most) {
    std::string& bytes = held.at(from);
    std::string more(most, '\0');
    bytes.append(more.data(),
                 std::max<ssize_t>(0, ::recv(legs.at(from).get(), more.data(), most, MSG_DONTWAIT)));
    bytes.erase(0, std::max<ssize_t>(0, ::send(legs.at(1 - from).get(), bytes.data(), bytes.size(),
                                               MSG_DONTWAIT | MSG_NOSIGNAL)));
  }

  std::array<Fd, 2> legs;
  std::array<std::string, 2> held;
};

struct TetherTest : testing::Test {
  void turn() {
    Timer now{loop};
    now.set({}, [] {});
    loop.turn();
  }

  EventLoop loop = std::move(*EventLoop::make());
};

std::string noise(std::mt19937& random, std::size_t size) {
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

TEST_F(TetherTest, EveryByteArrivesOnceAndInOrderHoweverThePathIsCut) {
  for (unsigned seed = 1; seed <= 8; ++seed) {
    std::mt19937 random{seed};
    End a{loop};
    End b{loop};
    a.to_send = noise(random, 1'500'000);
    b.to_send = noise(random, 700'000);
    Path path;
    path.connect(a, b);
    int cuts = 0;
    for (int step = 0; step < 1'000'000 && !b.at_end; ++step) {
      End& end = random() % 2 == 0 ? a : b;
      if (end.socket) random() % 2 == 0 ? end.write_some(random() % 90'000) : end.read_some();
      path.carry(random() % 2, 1 + (random() % 90'000));
      if (random() % 40 == 0) ++cuts, path.connect(a, b);
      if (a.sent == a.to_send.size() && a.received.size() == b.to_send.size()) a.socket.reset();
      turn();
    }
    EXPECT_GT(cuts, 0) << seed;
    EXPECT_TRUE(b.at_end && b.received == a.to_send && a.received == b.to_send) << seed;
  }
}

TEST_F(TetherTest, AWriterIsHeldUpWhileThereIsNoPath) {
  End alone{loop};
  alone.to_send.resize(8 << 20);
  for (int step = 0; step < 500; ++step) alone.write_some(64 << 10), turn();
  EXPECT_LT(alone.sent, std::size_t{2} << 20);
  EXPECT_TRUE(alone.tether->needs_leg());
}

TEST_F(TetherTest, ASeveredOneGivesItsOwnerTheReasonAndThenTheEnd) {
  End end{loop, [](const std::string& why) { return "because " + why; }};
  auto [agent, leg] = *socket_pair();
  end.tether->take_leg(std::move(leg));
  ASSERT_TRUE(write_all(agent.get(), severing_frame("it is gone")));
  for (int step = 0; step < 10; ++step) turn(), end.read_some();
  EXPECT_EQ(end.received, "because it is gone");
  EXPECT_TRUE(end.at_end && end.tether->finished());
}

TEST_F(TetherTest, AGapInTheStreamEndsIt) {
  End end{loop};
  auto [agent, leg] = *socket_pair();
  end.tether->take_leg(std::move(leg));
  ASSERT_TRUE(write_all(agent.get(), wire::to_frame(Parcel{.bytes = "ab"}) +
                                         wire::to_frame(Parcel{.offset = 3, .bytes = "d"})));
  for (int step = 0; step < 10; ++step) turn(), end.read_some();
  EXPECT_EQ(end.received, "ab");
  EXPECT_TRUE(end.at_end);
}

}  // namespace
}  // namespace allot::host
