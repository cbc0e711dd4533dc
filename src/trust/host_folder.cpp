#include "trust/host_folder.h"

#include "trust/records.h"
#include "wire/places.h"

namespace allot::trust {
namespace {

constexpr std::size_t kLabelDigits = 40;

template <class Thing>
Result<Thing> read_pem(const std::string& path) {
  const auto text = read_private_file(path);
  ALLOT_TRY(text);
  auto thing = Thing::from_pem(*text);
  if (!thing) return fail(path + " is damaged: " + thing.error().message);
  return thing;
}

}  // namespace

std::string tls_name_of(std::string_view host) {
  return sha256_hex(host).substr(0, kLabelDigits) + ".host.allot";
}

Result<HostFolder> HostFolder::create(const std::string& state_dir, Membership membership,
                                      const PrivateKey& key, const Certificate& own,
                                      const Certificate& authority) {
  HostFolder folder{state_dir + '/' + wire::kHostFolder, key, own, authority};
  ALLOT_TRY(make_private_folder(folder.path_));
  ALLOT_TRY(replace_file(folder.authority_file(), authority.pem()));
  ALLOT_TRY(folder.renew(own));
  ALLOT_TRY(folder.update(std::move(membership)));
  return folder;
}

Result<HostFolder> HostFolder::open(const std::string& state_dir) {
  const std::string path = state_dir + '/' + wire::kHostFolder;
  auto membership = load_record<Membership>(path + "/membership");
  ALLOT_TRY(membership);
  if (membership->version > kFolderVersion)
    return fail(path + " was made by a newer allot; install that again");
  const auto key = read_pem<PrivateKey>(path + "/identity.pem");
  ALLOT_TRY(key);
  const auto own = read_pem<Certificate>(path + "/identity.pem");
  ALLOT_TRY(own);
  const auto authority = read_pem<Certificate>(path + "/authority.pem");
  ALLOT_TRY(authority);
  HostFolder folder{path, *key, *own, *authority};
  folder.membership_ = std::move(*membership);
  return folder;
}

Result<> HostFolder::update(Membership membership) {
  membership_ = std::move(membership);
  return save_record(path_ + "/membership", membership_);
}

Result<> HostFolder::renew(Certificate certificate) {
  if (certificate.key().pem() != key_.public_key().pem()) return fail("the certificate is of another key");
  ALLOT_TRY(replace_file(identity_file(), key_.pem() + certificate.pem()));
  certificate_ = std::move(certificate);
  identity_pem_ = key_.pem() + certificate_.pem();
  return {};
}

}  // namespace allot::trust
