// What makes a host a member of a cluster, kept in the folder "host" of its state folder:
//
//   identity.pem    its key and its certificate
//   authority.pem   the certificate of the cluster's authority
//   membership      a Membership; written last
#pragma once

#include "model/site/cluster.h"
#include "trust/crypto.h"

namespace allot::trust {

// Of this folder and of the authority's.
inline constexpr std::uint32_t kFolderVersion = 1;

struct Membership {
  std::uint32_t version = kFolderVersion;
  std::string name;
  std::string controller;  // its address; empty on a controller that does not listen
  std::string address;     // where this host's agent listens; if empty, that is worked out at each start
  ClaimedHardware hardware;
  std::string site_file;  // on a controller: absolute, or within the state folder
  // These two are the controller's latest word, and are kept so that they also hold while it is away.
  std::uint64_t epoch = 0;
  std::vector<std::string> revoked_keys;

  static void fields(auto& s, auto& f) {
    f(1, s.version)(2, s.name)(3, s.controller)(4, s.address)(5, s.hardware)(6, s.epoch)(7, s.revoked_keys)(
        8, s.site_file);
  }
};

// The names that TLS checks. A host's is derived from its own, in which TLS would ignore case and see dots.
inline constexpr const char* kControllerTlsName = "controller.allot";
[[nodiscard]] std::string tls_name_of(std::string_view host);

class HostFolder {
 public:
  // Replaces what was there.
  [[nodiscard]] static Result<HostFolder> create(const std::string& state_dir, Membership membership,
                                                 const PrivateKey& key, const Certificate& own,
                                                 const Certificate& authority);
  [[nodiscard]] static Result<HostFolder> open(const std::string& state_dir);

  [[nodiscard]] const Membership& membership() const { return membership_; }
  [[nodiscard]] PublicKey key() const { return key_.public_key(); }
  [[nodiscard]] const Certificate& certificate() const { return certificate_; }
  [[nodiscard]] const Certificate& authority() const { return authority_; }
  // What those files hold.
  [[nodiscard]] const std::string& identity_pem() const { return identity_pem_; }
  [[nodiscard]] const std::string& authority_pem() const { return authority_pem_; }
  [[nodiscard]] std::string identity_file() const { return path_ + "/identity.pem"; }
  [[nodiscard]] std::string authority_file() const { return path_ + "/authority.pem"; }

  // It holds from now on, even if it cannot be saved.
  [[nodiscard]] Result<> update(Membership membership);
  // Refuses a certificate of another key. After a failure the old one stays.
  [[nodiscard]] Result<> renew(Certificate certificate);

 private:
  HostFolder(std::string path, PrivateKey key, Certificate own, Certificate authority)
      : path_(std::move(path)),
        key_(std::move(key)),
        certificate_(std::move(own)),
        authority_(std::move(authority)) {}

  std::string path_;
  Membership membership_;
  PrivateKey key_;
  Certificate certificate_;
  Certificate authority_;
  std::string identity_pem_ = key_.pem() + certificate_.pem();
  std::string authority_pem_ = authority_.pem();
};

}  // namespace allot::trust
