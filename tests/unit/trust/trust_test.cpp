#include <gtest/gtest.h>
#include <sys/stat.h>

#include <filesystem>

#include "base/text/strings.h"
#include "trust/authority.h"
#include "trust/files.h"
#include "trust/token.h"

namespace allot::trust {
namespace {

using std::chrono::days;

const Instant now{days{20'000}};

struct AuthorityTest : testing::Test {
  void SetUp() override {
    ASSERT_NE(::mkdtemp(folder.data()), nullptr);
    ASSERT_TRUE(Authority::found(folder, now));
  }
  void TearDown() override { std::filesystem::remove_all(folder); }

  // Each use reads the folder again, so every test is also of what is on disk.
  [[nodiscard]] Authority authority() const { return Authority::open(folder).value(); }

  std::string folder = testing::TempDir() + "allot-trust.XXXXXX";
  PublicKey key = PrivateKey::generate().public_key();
  PublicKey other_key = PrivateKey::generate().public_key();
};

TEST_F(AuthorityTest, FoundingAgainKeepsIt) {
  const std::string before = authority().certificate().pem();
  ASSERT_TRUE(Authority::found(folder, now + days{1}));
  EXPECT_EQ(authority().certificate().pem(), before);
}

TEST_F(AuthorityTest, NothingInItIsOpenToOthers) {
  ASSERT_TRUE(authority().invite({now + days{1}}, now) && authority().certify("n1", key, now));
  std::size_t entries = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator{folder}) {
    EXPECT_EQ(static_cast<unsigned>(entry.status().permissions()) & 077U, 0U) << entry.path();
    ++entries;
  }
  EXPECT_EQ(entries, 7U);
}

TEST_F(AuthorityTest, ATokenLastsUntilItsEndOrItsWithdrawal) {
  const std::string secret = authority().invite({now + Seconds{60}}, now).value();
  EXPECT_TRUE(authority().invitation_for(secret, now + Seconds{59}));
  EXPECT_TRUE(
      authority().invitation_for(secret, now + Seconds{60}).error().message.starts_with("the token expired"));
  EXPECT_FALSE(authority().invitation_for(sha256_hex(secret), now));  // what the folder holds is no token
  ASSERT_TRUE(authority().withdraw_invitations());
  EXPECT_FALSE(authority().invitation_for(secret, now));
}

TEST_F(AuthorityTest, ANamedHostUsesItsTokenUp) {
  const std::string secret = authority().invite({now + days{1}, {"n1", "n2", "n3"}}, now).value();
  ASSERT_TRUE(authority().certify("n1", key, now) && authority().revoke("n3"));
  EXPECT_EQ(authority().invitation_for(secret, now)->used_by, (std::vector<std::string>{"n1", "n3"}));
}

TEST_F(AuthorityTest, AHostHasOneKeyAndARevokedKeyNeverReturns) {
  ASSERT_TRUE(authority().certify("n1", key, now));
  EXPECT_FALSE(authority().certify("n2", key, now));
  ASSERT_TRUE(authority().certify("n1", other_key, now));
  EXPECT_FALSE(authority().is_enrolled("n1", key.fingerprint()));
  EXPECT_TRUE(authority().is_enrolled("n1", other_key.fingerprint()));
  EXPECT_FALSE(authority().certify("n1", key, now));
  EXPECT_EQ(authority().revoked_keys(now + days{365}), std::vector{key.fingerprint()});
  EXPECT_TRUE(authority().revoked_keys(now + days{367}).empty());
}

TEST_F(AuthorityTest, ACertificateIsRenewedAfterAThirdOfItsLife) {
  const Instant end = authority().certify("n1", key, now)->validity().end;
  EXPECT_EQ(end, now + days{365});
  EXPECT_FALSE(authority().is_due_for_renewal(end, now + days{121}));
  EXPECT_TRUE(authority().is_due_for_renewal(end, now + days{122}));
}

TEST_F(AuthorityTest, NoChangedTicketSaysAnythingElse) {
  const PublicKey signer = authority().certificate().key();
  const std::string sealed = authority().seal({{JobId{7}, 1}, UserId{1000}, "login", "n1", "10.0.0.1:6818"});
  EXPECT_EQ(open_ticket(sealed, signer)->address, "10.0.0.1:6818");
  EXPECT_FALSE(open_ticket(sealed, key));
  for (std::size_t at = 0; at < sealed.size(); ++at) {
    std::string changed = sealed;
    changed[at] = static_cast<char>(changed[at] ^ 1);
    EXPECT_FALSE(open_ticket(changed, signer)) << at;
  }
}

TEST_F(AuthorityTest, AHostFolderTakesOnlyCertificatesOfItsOwnKey) {
  const PrivateKey own = PrivateKey::generate();
  ASSERT_TRUE(HostFolder::create(folder, {.name = "n1"}, own,
                                 *authority().certify("n1", own.public_key(), now),
                                 authority().certificate()));
  EXPECT_FALSE(HostFolder::open(folder)->renew(*authority().certify("n2", key, now)));
  EXPECT_TRUE(HostFolder::open(folder)->renew(*authority().certify("n1", own.public_key(), now + days{5})));
  EXPECT_EQ(HostFolder::open(folder)->certificate().validity().end, now + days{370});
}

// These bytes are version 1 of both folders, and must open in every release.
TEST_F(AuthorityTest, TheFirstVersionOfEachRecordOpens) {
  using namespace std::string_literals;
  const PrivateKey own = PrivateKey::generate();
  ASSERT_TRUE(HostFolder::create(folder, {}, own, authority().certify_controller("n1", own.public_key(), now),
                                 authority().certificate()));
  for (const auto& [file, bytes] :
       {std::pair{"/authority/charter"s, "\x08\x01\x10\x05\x18\x3c"s},
        {"/authority/hosts/k1", "\x0a\x02n1\x10\x07\x18\x00"s},
        {"/authority/hosts/k2", "\x0a\x02n2\x10\x07\x18\x01"s},
        {"/authority/tokens/" + sha256_hex("s"), "\x08\x09\x12\x02n3\x18\x01\x22\x02n4"s},
        {"/host/membership",
         "\x08\x01\x12\x02n1\x1a\x03h:1\x22\x03n:2\x2a\x02\x10\x04\x30\x05\x3a\x02k2\x42\x01s"s}})
    ASSERT_TRUE(replace_file(folder + file, bytes));

  const Authority opened = authority();
  EXPECT_TRUE(opened.charter().epoch == 5 && opened.charter().certificate_life == Seconds{60});
  EXPECT_TRUE(opened.is_enrolled("n1", "k1") && opened.keys().at("k1").expires == Instant{Millis{7}});
  EXPECT_EQ(opened.revoked_keys({}), std::vector{"k2"s});
  const Invitation token = opened.invitation_for("s", {}).value();
  EXPECT_TRUE(token.hosts == std::vector{"n3"s} && token.role == NodeRole::login &&
              token.used_by == std::vector{"n4"s});
  const Membership host = HostFolder::open(folder)->membership();
  EXPECT_EQ((std::vector{host.name, host.controller, host.address, host.revoked_keys.at(0), host.site_file}),
            (std::vector<std::string>{"n1", "h:1", "n:2", "k2", "s"}));
  EXPECT_TRUE(host.hardware.cpus == 4U && host.epoch == 5);
}

TEST(Token, SurvivesATerminalAndAnEditor) {
  const Token made{"[fd00::1]:6817", fresh_secret(), fresh_secret()};
  std::string pasted = to_upper(made.text());
  pasted.insert(40, "\r\n  ");
  EXPECT_EQ(Token::parse("\xef\xbb\xbf" + pasted + '\n')->text(), made.text());
  for (std::size_t size = 0; size < made.text().size(); ++size)
    EXPECT_FALSE(Token::parse(made.text().substr(0, size)));
}

TEST(Names, ThatDifferOnlyInCaseDifferInTls) {
  EXPECT_NE(to_lower(tls_name_of("N1")), to_lower(tls_name_of("n1")));
}

}  // namespace
}  // namespace allot::trust
