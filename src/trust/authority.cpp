#include "trust/authority.h"

#include <unistd.h>

#include <filesystem>

#include "base/text/times.h"
#include "trust/records.h"
#include "trust/token.h"
#include "wire/places.h"

namespace allot::trust {
namespace {

constexpr std::chrono::days kAuthorityLife{50 * 365};
// A certificate is also good on a host whose clock is this far behind.
constexpr std::chrono::days kBackdating{1};
// So long after its end, a token is still known to have expired.
constexpr std::chrono::days kInvitationMemory{30};

bool lists(const std::vector<std::string>& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

template <class Record>
Result<std::map<std::string, Record>> load_all(const std::string& folder) {
  std::map<std::string, Record> records;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator{folder, error}) {
    if (entry.path().has_extension()) continue;  // a write that was cut short
    auto record = load_record<Record>(entry.path());
    ALLOT_TRY(record);
    records.emplace(entry.path().filename(), std::move(*record));
  }
  if (error) return fail(folder + ": " + error.message());
  return records;
}

}  // namespace

Result<> Authority::found(const std::string& state_dir, Instant now) {
  const std::string path = state_dir + '/' + wire::kAuthorityFolder;
  if (::access(path.c_str(), F_OK) == 0) return {};
  const std::string fresh = path + ".new";
  for (const char* folder : {"", "/hosts", "/tokens"}) ALLOT_TRY(make_private_folder(fresh + folder));
  const PrivateKey key = PrivateKey::generate();
  const Certificate certificate = Certificate::of_authority(key, {now - kBackdating, now + kAuthorityLife});
  ALLOT_TRY(replace_file(fresh + "/key.pem", key.pem() + certificate.pem()));
  ALLOT_TRY(save_record(fresh + "/charter", Charter{}));
  return rename_durably(fresh, path);
}

Result<Authority> Authority::open(const std::string& state_dir) {
  const std::string path = state_dir + '/' + wire::kAuthorityFolder;
  const auto charter = load_record<Charter>(path + "/charter");
  ALLOT_TRY(charter);
  if (charter->version > kFolderVersion) return fail(path + " was made by a newer allot; install that again");
  const auto pem = read_private_file(path + "/key.pem");
  ALLOT_TRY(pem);
  const auto key = PrivateKey::from_pem(*pem);
  const auto certificate = Certificate::from_pem(*pem);
  if (!key || !certificate) return fail(path + "/key.pem is damaged; restore it from a backup");
  auto keys = load_all<Enrolled>(path + "/hosts");
  ALLOT_TRY(keys);
  auto invitations = load_all<Invitation>(path + "/tokens");
  ALLOT_TRY(invitations);

  Authority authority{path, *key, *certificate};
  authority.charter_ = *charter;
  authority.keys_ = std::move(*keys);
  authority.invitations_ = std::move(*invitations);
  for (const auto& [fingerprint, enrolled] : authority.keys_) {
    authority.known_.insert(enrolled.host);
    if (!enrolled.revoked) authority.key_of_.emplace(enrolled.host, fingerprint);
  }
  return authority;
}

Result<> Authority::amend(const Charter& charter) {
  ALLOT_TRY(save_record(path_ + "/charter", charter));
  charter_ = charter;
  return {};
}

Result<std::string> Authority::invite(const Invitation& invitation, Instant now) {
  ALLOT_TRY(drop_invitations_ending_by(now - kInvitationMemory));
  std::string secret = fresh_secret();
  ALLOT_TRY(save_record(path_ + "/tokens/" + sha256_hex(secret), invitation));
  invitations_.emplace(sha256_hex(secret), invitation);
  return secret;
}

Result<Invitation> Authority::invitation_for(std::string_view secret, Instant now) const {
  const auto found = invitations_.find(sha256_hex(secret));
  if (found == invitations_.end()) return fail("the token is unknown, or has been revoked");
  if (found->second.expires <= now)
    return fail("the token expired at " + format_instant(found->second.expires));
  return found->second;
}

Result<> Authority::withdraw_invitations() {
  ALLOT_TRY(drop_invitations_ending_by(Instant::max()));
  return sync_folder(path_ + "/tokens");
}

Result<> Authority::drop_invitations_ending_by(Instant time) {
  for (auto entry = invitations_.begin(); entry != invitations_.end();) {
    const std::string file = path_ + "/tokens/" + entry->first;
    const bool ends = entry->second.expires <= time;
    if (ends && ::unlink(file.c_str()) != 0 && errno != ENOENT) return fail_errno(file);
    entry = ends ? invitations_.erase(entry) : std::next(entry);
  }
  return {};
}

Result<> Authority::strike_from_invitations(const std::string& host) {
  for (auto& [hash, invitation] : invitations_) {
    if (!lists(invitation.hosts, host) || lists(invitation.used_by, host)) continue;
    invitation.used_by.push_back(host);
    ALLOT_TRY(save_record(path_ + "/tokens/" + hash, invitation));
  }
  return {};
}

Window Authority::validity_from(Instant now) const {
  return {now - kBackdating, now + charter_.certificate_life};
}

bool Authority::is_due_for_renewal(Instant expires, Instant now) const {
  return expires < now + charter_.certificate_life * 2 / 3;
}

Result<Certificate> Authority::certify(const std::string& host, const PublicKey& key, Instant now) {
  const std::string fingerprint = key.fingerprint();
  if (!is_enrolled(host, fingerprint)) {
    if (keys_.contains(fingerprint)) return fail("this key has been used before");
    ALLOT_TRY(revoke(host));
  }
  Certificate issued = certificate_.issue(key_, {host, {tls_name_of(host)}, key, validity_from(now)});
  ALLOT_TRY(record(fingerprint, {host, issued.validity().end}));
  key_of_[host] = fingerprint;
  known_.insert(host);
  return issued;
}

Certificate Authority::certify_controller(const std::string& host, const PublicKey& key, Instant now) const {
  return certificate_.issue(key_, {host, {kControllerTlsName, tls_name_of(host)}, key, validity_from(now)});
}

Result<> Authority::revoke(const std::string& host) {
  ALLOT_TRY(strike_from_invitations(host));
  if (!is_enrolled(host)) return {};
  const std::string fingerprint = key_of_.at(host);
  ALLOT_TRY(record(fingerprint, {host, keys_.at(fingerprint).expires, true}));
  key_of_.erase(host);
  return {};
}

Result<> Authority::record(const std::string& fingerprint, const Enrolled& enrolled) {
  ALLOT_TRY(save_record(path_ + "/hosts/" + fingerprint, enrolled));
  keys_.insert_or_assign(fingerprint, enrolled);
  return {};
}

bool Authority::is_enrolled(const std::string& host, const std::string& fingerprint) const {
  const auto found = key_of_.find(host);
  return found != key_of_.end() && found->second == fingerprint;
}

std::vector<std::string> Authority::revoked_keys(Instant now) const {
  std::vector<std::string> revoked;
  for (const auto& [fingerprint, enrolled] : keys_) {
    if (enrolled.revoked && enrolled.expires + kBackdating > now) revoked.push_back(fingerprint);
  }
  return revoked;
}

}  // namespace allot::trust
