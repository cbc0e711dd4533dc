#include "supervisor/spares.h"

#include <gtest/gtest.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>

namespace allot::supervisor {
namespace {

// Gives the spare's own end of its line.
Fd add_spare(Spares& spares, std::string owner) {
  auto [line, own] = socket_pair().value();
  spares.add(std::move(owner), std::move(line));
  return std::move(own);
}

// Empty if the spare was dismissed.
std::optional<std::string> heard_by(const Fd& spare) {
  std::array<char, 16> text{};
  const ssize_t size = ::recv(spare.get(), text.data(), text.size(), MSG_DONTWAIT);
  return size < 0 ? std::nullopt : std::optional{std::string(text.data(), size)};
}

TEST(Spares, OneTakesASingleRunAndOnlyOfItsUser) {
  Spares spares;
  const Fd of_ann = add_spare(spares, "1001");
  const Fd of_ben = add_spare(spares, "1002");
  EXPECT_FALSE(spares.hand_over("100", "7.0.n1", {}));
  EXPECT_TRUE(spares.hand_over("1001", "8.0.n1", {}));
  EXPECT_FALSE(spares.hand_over("1001", "9.0.n1", {}));
  EXPECT_EQ(heard_by(of_ann), "8.0.n1");
  EXPECT_EQ(heard_by(of_ben), std::nullopt);
}

TEST(Spares, OneThatHasDiedTakesNothing) {
  Spares spares;
  add_spare(spares, "1001").reset();
  EXPECT_FALSE(spares.hand_over("1001", "8.0.n1", {}));
}

TEST(Spares, OneThatIsNotNeededIsDismissed) {
  Spares spares;
  const Fd spare = add_spare(spares, "1001");
  while (spares.timeout_ms() >= 0) {
    ::poll(nullptr, 0, spares.timeout_ms());
    spares.dismiss_stale();
  }
  EXPECT_EQ(heard_by(spare), "");
}

TEST(Spares, TheOldestMakesRoom) {
  Spares spares;
  std::vector<Fd> all(65);
  for (Fd& spare : all) spare = add_spare(spares, "1001");
  EXPECT_EQ(heard_by(all[0]), "");
  EXPECT_EQ(heard_by(all[1]), std::nullopt);
}

}  // namespace
}  // namespace allot::supervisor
