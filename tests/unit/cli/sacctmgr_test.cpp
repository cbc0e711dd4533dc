#include <gtest/gtest.h>

#include "base/text/times.h"
#include "cli/sacctmgr/change/plan.h"
#include "cli/sacctmgr/show/show.h"
#include "cli/scontrol/words.h"

namespace allot::cli::sacctmgr {
namespace {

using scontrol::split_command;

Site plain_site() { return {.name = "allot", .qos = {{"normal"}}, .accounts = {{"root"}}}; }

// phys has theo beneath it, and the site file declares chem.
Site faculty() {
  Site site = plain_site();
  site.file = "/etc/site.toml";
  site.qos.push_back({"short"});
  site.accounts.push_back({.name = "chem", .line = 12, .parent = "root"});
  site.accounts.push_back(
      {.name = "phys", .parent = "root", .entitlement = {.limits = {.time = Minutes{60}}}});
  site.accounts.push_back({.name = "theo", .parent = "phys"});
  site.memberships = {{"theo", "al"}, {"phys", "al"}, {"phys", "staff", true}, {"theo", "bo"}};
  site.users = {{.name = "al", .default_account = "theo"}};
  return site;
}

std::string shown(const Site& site, std::string_view command, const std::vector<Visitor>& visitors = {}) {
  const auto question = parse_question(split_command(command), false);
  if (!question) return question.error().message;
  const Directory directory(site, visitors);
  std::string text;
  for (const Record& record : answer_to(*question, directory, "host")) {
    text += row_text({.layout = accounting::TableStyle::Layout::delimited}, question->fields, record);
  }
  return text;
}

Result<Plan> planned(Verb verb, std::string_view command, const Site& site = faculty()) {
  return parse_statement(verb, split_command(command)).and_then([&](const Statement& statement) {
    return plan_of(statement, site);
  });
}

// The objects of that kind that the command would store.
template <class Object>
std::vector<Object> stored(Verb verb, std::string_view command, const Site& site = faculty()) {
  const auto plan = planned(verb, command, site);
  EXPECT_TRUE(plan) << command << ": " << plan.error().message;
  std::vector<Object> objects;
  for (const Amendment& amendment : plan.value_or(Plan{}).amendments) {
    if (const auto* object = std::get_if<Object>(&amendment)) objects.push_back(*object);
  }
  return objects;
}

void expect_refusal(Verb verb, std::string_view command, std::string_view part) {
  const auto plan = planned(verb, command);
  ASSERT_FALSE(plan) << command;
  EXPECT_NE(plan.error().message.find(part), std::string::npos) << command << ": " << plan.error().message;
}

TEST(SacctmgrShow, AccountsInUseFormATreeBeneathRoot) {
  const std::vector<Visitor> visitors{{"bo", {}, {"Lab"}}, {"al", {}, {"lab", "zoo"}}, {"cy"}};
  EXPECT_EQ(shown(plain_site(), "assoc tree format=account,user", visitors),
            "root|\n root|root\n lab|\n  lab|al\n  lab|bo\n zoo|\n  zoo|al\n");
  EXPECT_EQ(shown(plain_site(), "user al withassoc format=account", visitors), "lab\nzoo\n");
  EXPECT_EQ(shown(plain_site(), "user al,cy", visitors), "al||None\ncy||None\n");
  EXPECT_EQ(shown(plain_site(), "user cy withassoc", visitors), "");
}

TEST(SacctmgrShow, OnceThereAreAccountsUseGivesNoMembership) {
  EXPECT_EQ(shown(faculty(), "assoc user=cy", {{"cy", {}, {"lab", "phys"}}}), "");
}

TEST(SacctmgrShow, AUsersOwnMembershipComesBeforeTheGroups) {
  const std::vector<Visitor> visitors{{"al", {"staff"}}, {"cy", {"staff"}}};
  EXPECT_EQ(shown(faculty(), "assoc account=phys format=user,group,defaultaccount,maxwall", visitors),
            "|||01:00:00\nal||theo|01:00:00\ncy|staff|phys|01:00:00\n@staff|staff||01:00:00\n");
  EXPECT_EQ(shown(faculty(), "group format=group,account", visitors), "staff|phys\n");
}

TEST(SacctmgrChange, ResourcesAreSetAndLiftedOneByOne) {
  Site site = faculty();
  site.qos.back() = stored<Qos>(Verb::modify, "qos short set maxtres=CPU=4,mem=1536m,gres/gpu:a100=2").at(0);
  EXPECT_EQ(shown(site, "qos short format=maxtres"), "cpu=4,gres/gpu:a100=2,mem=1.50G\n");
  site.qos.back() = stored<Qos>(Verb::modify, "qos short set maxtres=cpu=-1 maxnodes=1k", site).at(0);
  EXPECT_EQ(shown(site, "qos short format=maxtres"), "gres/gpu:a100=2,mem=1.50G,node=1024\n");
  EXPECT_TRUE(stored<Qos>(Verb::modify, "qos short set maxtres=-1", site).at(0).limits.per_job.empty());
}

TEST(SacctmgrChange, AddingAQosKeepsTheInheritedOnes) {
  for (const std::string_view command : {"user bo set qos+=short", "user bo set qos=+SHORT"}) {
    EXPECT_EQ(stored<Membership>(Verb::modify, command).at(0).entitlement.qos,
              (std::vector<std::string>{"normal", "short"}));
  }
  expect_refusal(Verb::modify, "user bo set qos-=normal", "no QOS");
}

TEST(SacctmgrChange, ADayLastsToItsEnd) {
  const auto until = [](const std::string& text) {
    return stored<Membership>(Verb::modify, "group staff set until=" + text).at(0).until;
  };
  EXPECT_EQ(format_instant(until("2099-03-31").value()), "2099-04-01T00:00:00");
  EXPECT_EQ(format_instant(until("'2099-03-31 08:00'").value()), "2099-03-31T08:00:00");
  EXPECT_FALSE(until("-1"));
}

TEST(SacctmgrChange, AnExceptionAndABlockAreTheUsers) {
  Site site = faculty();
  site.users =
      stored<User>(Verb::modify, "user al set exceptionmaxwall=14-0 exceptionmaxnodes=8 blocked='On Leave'");
  EXPECT_EQ(shown(site, "user al format=defaultaccount,blocked,exception"),
            "theo|On Leave|MaxWall=14-00:00:00 MaxTRES=node=8\n");
  site.users = stored<User>(Verb::modify, "user al set exception=-1 blocked=no", site);
  EXPECT_EQ(shown(site, "user al format=defaultaccount,blocked,exception"), "theo||\n");
}

TEST(SacctmgrChange, AnAccountTakesAllBeneathItAlong) {
  EXPECT_EQ(planned(Verb::remove, "account phys")->report, " Deleting accounts...\n  phys\n  theo\n");
  EXPECT_EQ(stored<Removal>(Verb::remove, "account phys,theo").size(), 6U);
  EXPECT_EQ(stored<User>(Verb::remove, "account phys").at(0).default_account, "");
}

TEST(SacctmgrChange, AnEmptyConditionIsNotEverybody) {
  for (const std::string_view command : {"user ''", "user name=", "user al account=", "user name=,"}) {
    expect_refusal(Verb::remove, command, "names nothing");
  }
  expect_refusal(Verb::modify, "user where name= set maxjobs=0", "names nothing");
  expect_refusal(Verb::remove, "user cluster=allot", "No conditions");
}

TEST(SacctmgrChange, MistakesNameTheirCause) {
  for (const auto& [command, part] : std::initializer_list<std::pair<std::string_view, std::string_view>>{
           {"account chem set maxjobs=1", "account chem is declared in /etc/site.toml, line 12"},
           {"account phys set parent=theo", "cannot go beneath"},
           {"account phys set fairshare=parent", "does not have 'parent'"},
           {"account phys set maxjobs+=1", "+= and -="},
           {"account phys set maxjobs=4294967296", "not a count"},
           {"account phys set maxjobspa=1", "Unknown option"},
           {"account phys set fiarshare=1", "did you mean FairShare?"},
           {"account phys set description=a|b", "would break"},
           {"qos short set grptresmins=cpu=1", "GrpTRESMins is not supported"},
           {"qos short set maxtres=gpu=1", "gres/gpu"},
           {"qos short set maxtres=cpu=", "RESOURCE=COUNT"},
           {"qos short set maxwall=0", "no job fits"},
           {"qos short set flags=NoDecay", "no flag 'NoDecay'"},
           {"qos short set usagefactor=nan", "from 0 to"},
           {"qos short set preemptmode=suspend", "cancel, requeue"},
           {"user al set adminlevel=admin", "site file"},
           {"user al set exceptiongrpjobs=1", "Unknown option"},
           {"user al set until=2099-02-30", "is not a time"},
           {"user bo set defaultaccount=chem", "aren't associated"},
       }) {
    expect_refusal(Verb::modify, command, part);
  }
  expect_refusal(Verb::add, "account 'two words'", "cannot be a name");
  expect_refusal(Verb::add, "user @staff account=phys", "add group");
  expect_refusal(Verb::remove, "qos normal", "every cluster has");
  expect_refusal(Verb::remove, "user root", "always a member");
}

}  // namespace
}  // namespace allot::cli::sacctmgr
