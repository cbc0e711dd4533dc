// The controller's certificate authority, and its register of hosts and tokens, in the folder "authority" of
// its state folder:
//
//   key.pem      the key and its certificate
//   charter      a Charter
//   hosts/KEY    an Enrolled, under its key's fingerprint
//   tokens/HASH  an Invitation, under its secret's hash
//
// A certificate counts only while its key is in the register and not revoked. For one thread. A change is on
// disk by its return.
#pragma once

#include <map>
#include <set>

#include "trust/host_folder.h"
#include "trust/ticket.h"

namespace allot::trust {

struct Charter {
  std::uint32_t version = kFolderVersion;
  // Raised when the controller moves. An agent never goes back to a lower one.
  std::uint64_t epoch = 0;
  Seconds certificate_life = std::chrono::days{365};

  static void fields(auto& s, auto& f) { f(1, s.version)(2, s.epoch)(3, s.certificate_life); }
};

struct Enrolled {
  std::string host;
  Instant expires;  // its latest certificate
  bool revoked = false;

  static void fields(auto& s, auto& f) { f(1, s.host)(2, s.expires)(3, s.revoked); }
};

// What a token allows: see call::MakeToken.
struct Invitation {
  Instant expires;
  std::vector<std::string> hosts;
  NodeRole role = NodeRole::compute;
  std::vector<std::string> used_by;  // those of `hosts` that have joined or been revoked since it was made

  static void fields(auto& s, auto& f) { f(1, s.expires)(2, s.hosts)(3, s.role)(4, s.used_by); }
};

class Authority {
 public:
  // Makes one, unless the state folder has one.
  [[nodiscard]] static Result<> found(const std::string& state_dir, Instant now);
  [[nodiscard]] static Result<Authority> open(const std::string& state_dir);

  [[nodiscard]] const Certificate& certificate() const { return certificate_; }
  [[nodiscard]] const Charter& charter() const { return charter_; }
  [[nodiscard]] Result<> amend(const Charter& charter);

  // Gives the token's secret.
  [[nodiscard]] Result<std::string> invite(const Invitation& invitation, Instant now);
  // The error says whether the token is unknown or has expired.
  [[nodiscard]] Result<Invitation> invitation_for(std::string_view secret, Instant now) const;
  [[nodiscard]] Result<> withdraw_invitations();

  // Enrols the key, and revokes any other that the host had; or renews its certificate. Refuses a key that is
  // revoked or is another host's.
  [[nodiscard]] Result<Certificate> certify(const std::string& host, const PublicKey& key, Instant now);
  // The controller's is in no register, since it is issued to whoever has this folder.
  [[nodiscard]] Certificate certify_controller(const std::string& host, const PublicKey& key,
                                               Instant now) const;
  [[nodiscard]] bool is_due_for_renewal(Instant expires, Instant now) const;
  // Also strikes the host from the tokens that name it, as its enrolment does.
  [[nodiscard]] Result<> revoke(const std::string& host);

  [[nodiscard]] bool has_known(const std::string& host) const { return known_.contains(host); }
  [[nodiscard]] bool is_enrolled(const std::string& host) const { return key_of_.contains(host); }
  // Its fingerprint. Empty unless the host is enrolled.
  [[nodiscard]] std::string key_of(const std::string& host) const {
    return is_enrolled(host) ? key_of_.at(host) : "";
  }
  [[nodiscard]] bool is_enrolled(const std::string& host, const std::string& fingerprint) const;
  // By fingerprint.
  [[nodiscard]] const std::map<std::string, Enrolled>& keys() const { return keys_; }
  // Those whose certificates TLS would still accept.
  [[nodiscard]] std::vector<std::string> revoked_keys(Instant now) const;

  [[nodiscard]] std::string seal(const Ticket& ticket) const { return seal_ticket(ticket, key_); }

 private:
  Authority(std::string path, PrivateKey key, Certificate certificate)
      : path_(std::move(path)), key_(std::move(key)), certificate_(std::move(certificate)) {}

  [[nodiscard]] Window validity_from(Instant now) const;
  [[nodiscard]] Result<> record(const std::string& fingerprint, const Enrolled& enrolled);
  [[nodiscard]] Result<> drop_invitations_ending_by(Instant time);
  [[nodiscard]] Result<> strike_from_invitations(const std::string& host);

  std::string path_;
  PrivateKey key_;
  Certificate certificate_;
  Charter charter_;
  std::map<std::string, Enrolled> keys_;
  std::map<std::string, std::string> key_of_;  // each host's one key that is not revoked
  std::set<std::string> known_;
  std::map<std::string, Invitation> invitations_;
};

}  // namespace allot::trust
