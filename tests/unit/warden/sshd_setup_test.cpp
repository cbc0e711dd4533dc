#include "warden/ssh/sshd_setup.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace allot::warden {
namespace {

class SshdSetup : public testing::Test {
 public:
  SshdSetup() {
    top = std::filesystem::canonical(::mkdtemp(top.data()));
    for (const char* folder : {"/spool", "/pam.d", "/ssh/more"})
      std::filesystem::create_directories(top + folder);
    write("pam_allot.so", "");
    write("ssh/sshd_config", "UsePAM yes\n");
    ours = top + "/pam_allot.so state=" + top + '\n';
    good = "account required " + ours + "session required " + ours;
  }
  ~SshdSetup() override { std::filesystem::remove_all(top); }

  void write(const std::string& name, const std::string& text) const {
    std::ofstream{top + '/' + name} << text;
  }
  [[nodiscard]] std::string fault() const {
    return fault_of_sshd(
               {top + "/pam_allot.so", top + "/spool", top + "/pam.d", top + "/vendor", top + "/ssh"})
        .value_or("");
  }
  [[nodiscard]] std::string fault_with(const std::string& pam) const {
    write("pam.d/sshd", pam);
    return fault();
  }

  std::string top = "/tmp/allot-sshd.XXXXXX";
  std::string ours;
  std::string good;
};

TEST_F(SshdSetup, HasNoFaultWithoutSshd) {
  EXPECT_NE(fault(), "");
  std::filesystem::remove(top + "/ssh/sshd_config");
  EXPECT_EQ(fault(), "");
}

TEST_F(SshdSetup, ReadsPamsSpellings) {
  EXPECT_EQ(fault_with(good), "");
  write("pam.d/common", good);
  EXPECT_EQ(fault_with("@include common\n"), "");
  EXPECT_EQ(fault_with("account include common\nsession substack common\n"), "");
  EXPECT_EQ(fault_with("Account\tREQUISITE \\\n " + ours +
                       "-session [success=ok default=die] pam_allot.so [state=" + top + "/] # last\n"),
            "");
}

TEST_F(SshdSetup, NamesTheLineThatIsMissingOrHasNoEffect) {
  const std::string advice = "with the line 'session [success=ok module_unknown=ignore default=bad] " + top +
                             "/pam_allot.so state=" + top + "'";
  for (const std::string& session :
       {std::string{"@include sshd\n"}, "#session required " + ours, "session optional " + ours,
        std::string{"session required pam_allot.so\n"}, "session required /missing" + ours}) {
    EXPECT_TRUE(fault_with("account required " + ours + session).ends_with(advice)) << session << fault();
  }
}

TEST_F(SshdSetup, MindsTheOrder) {
  write("pam.d/common", "session optional pam_systemd.so\n");
  EXPECT_EQ(fault_with("@include common\n" + good), "");
  EXPECT_TRUE(fault_with(good + "@include common\n").starts_with("pam_systemd.so would take sessions out"));
  write("pam.d/common", "session sufficient pam_sss.so\n");
  EXPECT_EQ(fault_with("session substack common\n" + good), "");
  EXPECT_TRUE(fault_with("session include common\n" + good).starts_with("pam_sss.so can end"));
}

TEST_F(SshdSetup, TakesTheFirstWordOnPam) {
  write("ssh/sshd_config", "#UsePAM yes\n");
  EXPECT_TRUE(fault_with(good).starts_with("sshd does not use PAM"));
  write("ssh/sshd_config", "Include more/*.conf\nusepam=yes\r\n");
  EXPECT_EQ(fault(), "");
  write("ssh/more/first.conf", "UsePAM no\n");
  EXPECT_TRUE(fault().starts_with("sshd does not use PAM"));
}

}  // namespace
}  // namespace allot::warden
