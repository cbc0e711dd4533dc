// Keeps allot's table in the firewall as the site's policy has it, whoever flushes or edits it.
#include <ifaddrs.h>
#include <netinet/in.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include "warden/enforcer.h"
#include "warden/network/nftables.h"
#include "warden/network/ruleset.h"

namespace allot::warden {
namespace {

// Lets a reload of the firewall finish, and keeps a program that changes it often from keeping us busy.
constexpr Millis kSettlingTime{200};
constexpr Seconds kRetryPause{3};

template <class Address>
AddressRange range_of(const Address& address) {
  return {{reinterpret_cast<const char*>(&address), sizeof address}, sizeof address * 8};
}

std::optional<AddressRange> range_of(const sockaddr* address) {
  if (address == nullptr) return std::nullopt;
  if (address->sa_family == AF_INET) return range_of(reinterpret_cast<const sockaddr_in*>(address)->sin_addr);
  if (address->sa_family == AF_INET6)
    return range_of(reinterpret_cast<const sockaddr_in6*>(address)->sin6_addr);
  return std::nullopt;
}

// Otherwise jobs on other nodes could not reach this one, and would fail in ways that nobody could explain.
Result<> check_is_within(const std::vector<AddressRange>& cluster) {
  ifaddrs* first = nullptr;
  if (::getifaddrs(&first) != 0) return fail_errno("cannot list this host's addresses");
  const std::unique_ptr<ifaddrs, decltype(&::freeifaddrs)> owner{first, ::freeifaddrs};
  for (const ifaddrs* each = first; each != nullptr; each = each->ifa_next) {
    const auto own = range_of(static_cast<const sockaddr*>(each->ifa_addr));
    if (own && std::ranges::any_of(cluster, [&](const AddressRange& range) { return range.contains(*own); }))
      return {};
  }
  return fail("no address of this host is within `cluster`; add its network there");
}

class NetworkEnforcer final : public Enforcer {
 public:
  explicit NetworkEnforcer(Post post) : post_(std::move(post)), timer_(post_.loop) {}

  void follow(const NodeRules& rules) override {
    if (!rules.rules.network) return undo();
    cluster_ = rules.rules.network->cluster;
    std::string script = ruleset_script(rules, UserId{::geteuid()});
    if (script == script_) return;
    script_ = std::move(script);
    listing_.reset();
    enforce();
  }

 private:
  void enforce() {
    const auto held = hold_table().and_then([&] { return check_is_within(cluster_); });
    post_.breach(held ? std::nullopt : std::optional{"[network]: " + held.error().message});
    if (!held) timer_.set(kRetryPause, [this] { enforce(); });
  }

  Result<> hold_table() {
    if (::geteuid() != 0) return fail("the agent must run as root to set the firewall");
    ALLOT_TRY(begin_watching());
    if (listing_ && list_own_table().value_or("") == *listing_) return {};
    if (listing_) spdlog::warn("the firewall's table {} was changed or removed; setting it again", kTable);
    listing_.reset();
    ALLOT_TRY(run_nft_script(script_));
    return list_own_table().map([&](std::string listing) { listing_ = std::move(listing); });
  }

  Result<> begin_watching() {
    if (!news_) {
      ALLOT_TRY(watch_nftables().map([&](Fd socket) { news_ = std::move(socket); }));
      watch_.emplace(post_.loop, news_.get(), EPOLLIN, [this] { hear_of_change(); });
    }
    drop_news(news_);
    watch_->await(EPOLLIN);
    return {};
  }

  // After a failure there may be news of our own attempt, which must not hurry the next.
  void hear_of_change() {
    watch_->await(0);
    if (listing_) timer_.set(kSettlingTime, [this] { enforce(); });
  }

  void undo() {
    if (std::exchange(script_, {}).empty()) return;
    timer_.cancel();
    watch_.reset();
    news_.reset();
    post_.breach(std::nullopt);
    if (const auto removed = run_nft_script(removal_script()); !removed && listing_)
      spdlog::error("cannot remove the firewall's table {}: {}", kTable, removed.error().message);
  }

  Post post_;
  std::vector<AddressRange> cluster_;
  std::string script_;                  // empty while the rule is off
  std::optional<std::string> listing_;  // of the table as `script_` made it
  Fd news_;
  std::optional<host::Watch> watch_;
  host::Timer timer_;
};

}  // namespace

std::unique_ptr<Enforcer> enforce_network(Post post) {
  return std::make_unique<NetworkEnforcer>(std::move(post));
}

}  // namespace allot::warden
