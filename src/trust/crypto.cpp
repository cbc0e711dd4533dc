// OpenSSL fails on input of our own making only if memory runs out, so that is checked and not reported.
#include "trust/crypto.h"

#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/sha.h>
#include <openssl/x509v3.h>

#include <array>
#include <ctime>

#include "base/check.h"

namespace allot::trust {
namespace {

constexpr int kKeyBits = 256;

using Bio = std::unique_ptr<BIO, decltype(&BIO_free)>;
using Digester = std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)>;

const unsigned char* data_of(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

Bio reading(std::string_view text) {
  return {BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free};
}

template <class Write>
std::string written_by(const Write& write) {
  const Bio out{BIO_new(BIO_s_mem()), BIO_free};
  ALLOT_CHECK(write(out.get()) == 1);
  BUF_MEM* text = nullptr;
  BIO_ctrl(out.get(), BIO_C_GET_BUF_MEM_PTR, 0, static_cast<void*>(&text));
  return {text->data, text->length};
}

// Without this, a PEM that claims to be encrypted would make OpenSSL prompt on the terminal.
int no_password(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*context*/) { return -1; }

Result<std::shared_ptr<EVP_PKEY>> checked(EVP_PKEY* read) {
  std::shared_ptr<EVP_PKEY> key{read, EVP_PKEY_free};
  ERR_clear_error();
  if (key && EVP_PKEY_is_a(read, "EC") == 1 && EVP_PKEY_get_bits(read) == kKeyBits) return key;
  return fail("this is not a key on P-256");
}

Instant instant_of(const ASN1_TIME* time) {
  std::tm parts{};
  ASN1_TIME_to_tm(time, &parts);
  return Instant{Seconds{::timegm(&parts)}};
}

std::shared_ptr<X509> blank_certificate(std::string_view name, EVP_PKEY* key, Window validity) {
  std::shared_ptr<X509> made{X509_new(), X509_free};
  std::uint64_t serial = 0;
  ALLOT_CHECK(RAND_bytes(reinterpret_cast<unsigned char*>(&serial), sizeof serial) == 1);
  X509_set_version(made.get(), X509_VERSION_3);
  ASN1_INTEGER_set_uint64(X509_get_serialNumber(made.get()), serial | 1U);
  ASN1_TIME_set(X509_getm_notBefore(made.get()), unix_seconds(validity.start));
  ASN1_TIME_set(X509_getm_notAfter(made.get()), unix_seconds(validity.end));
  ALLOT_CHECK(X509_NAME_add_entry_by_NID(X509_get_subject_name(made.get()), NID_commonName, MBSTRING_UTF8,
                                         data_of(name), static_cast<int>(name.size()), -1, 0) == 1);
  ALLOT_CHECK(X509_set_pubkey(made.get(), key) == 1);
  return made;
}

using Extensions = std::initializer_list<std::pair<int, std::string>>;

void seal(X509* certificate, X509* issuer, EVP_PKEY* issuer_key, Extensions extensions) {
  X509_set_issuer_name(certificate, X509_get_subject_name(issuer));
  X509V3_CTX context{};
  X509V3_set_ctx(&context, issuer, certificate, nullptr, nullptr, 0);
  for (const auto& [id, value] : extensions) {
    X509_EXTENSION* extension = X509V3_EXT_conf_nid(nullptr, &context, id, value.c_str());
    ALLOT_CHECK(extension != nullptr && X509_add_ext(certificate, extension, -1) == 1);
    X509_EXTENSION_free(extension);
  }
  ALLOT_CHECK(X509_sign(certificate, issuer_key, EVP_sha256()) > 0);
}

}  // namespace

std::string random_hex(std::size_t bytes) {
  std::vector<unsigned char> random(bytes);
  ALLOT_CHECK(RAND_bytes(random.data(), static_cast<int>(bytes)) == 1);
  return fmt::format("{:02x}", fmt::join(random, ""));
}

std::string sha256_hex(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  ALLOT_CHECK(SHA256(data_of(bytes), bytes.size(), digest.data()) != nullptr);
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

Result<PublicKey> PublicKey::from_pem(std::string_view pem) {
  auto key = checked(PEM_read_bio_PUBKEY(reading(pem).get(), nullptr, no_password, nullptr));
  ALLOT_TRY(key);
  return PublicKey{std::move(*key)};
}

std::string PublicKey::pem() const {
  return written_by([&](BIO* out) { return PEM_write_bio_PUBKEY(out, key_.get()); });
}

bool PublicKey::has_signed(std::string_view bytes, std::string_view signature) const {
  const Digester digester{EVP_MD_CTX_new(), EVP_MD_CTX_free};
  const bool valid = EVP_DigestVerifyInit(digester.get(), nullptr, EVP_sha256(), nullptr, key_.get()) == 1 &&
                     EVP_DigestVerify(digester.get(), data_of(signature), signature.size(), data_of(bytes),
                                      bytes.size()) == 1;
  ERR_clear_error();
  return valid;
}

PrivateKey PrivateKey::generate() {
  std::shared_ptr<EVP_PKEY> key{EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free};
  ALLOT_CHECK(key != nullptr);
  return PrivateKey{std::move(key)};
}

Result<PrivateKey> PrivateKey::from_pem(std::string_view pem) {
  auto key = checked(PEM_read_bio_PrivateKey(reading(pem).get(), nullptr, no_password, nullptr));
  ALLOT_TRY(key);
  return PrivateKey{std::move(*key)};
}

std::string PrivateKey::pem() const {
  return written_by([&](BIO* out) {
    return PEM_write_bio_PrivateKey(out, key_.get(), nullptr, nullptr, 0, nullptr, nullptr);
  });
}

std::string PrivateKey::sign(std::string_view bytes) const {
  const Digester digester{EVP_MD_CTX_new(), EVP_MD_CTX_free};
  auto size = static_cast<std::size_t>(EVP_PKEY_get_size(key_.get()));
  std::string signature(size, '\0');
  ALLOT_CHECK(EVP_DigestSignInit(digester.get(), nullptr, EVP_sha256(), nullptr, key_.get()) == 1);
  ALLOT_CHECK(EVP_DigestSign(digester.get(), reinterpret_cast<unsigned char*>(signature.data()), &size,
                             data_of(bytes), bytes.size()) == 1);
  signature.resize(size);
  return signature;
}

Certificate Certificate::of_authority(const PrivateKey& key, Window validity) {
  auto made = blank_certificate("allot authority " + random_hex(4), key.key_.get(), validity);
  seal(made.get(), made.get(), key.key_.get(),
       {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
        {NID_key_usage, "critical,keyCertSign"},
        {NID_subject_key_identifier, "hash"}});
  return Certificate{std::move(made)};
}

Result<Certificate> Certificate::from_pem(std::string_view pem) {
  std::shared_ptr<X509> read{PEM_read_bio_X509(reading(pem).get(), nullptr, no_password, nullptr), X509_free};
  const bool has_key = read && X509_get0_pubkey(read.get()) != nullptr;
  ERR_clear_error();
  if (!has_key) return fail("this is not a certificate");
  return Certificate{std::move(read)};
}

Certificate Certificate::issue(const PrivateKey& own_key, const Subject& subject) const {
  auto made = blank_certificate(subject.name, subject.key.key_.get(), subject.validity);
  seal(made.get(), certificate_.get(), own_key.key_.get(),
       {{NID_basic_constraints, "critical,CA:FALSE"},
        {NID_key_usage, "critical,digitalSignature"},
        {NID_ext_key_usage, "serverAuth,clientAuth"},
        {NID_authority_key_identifier, "keyid"},
        {NID_subject_alt_name, fmt::format("DNS:{}", fmt::join(subject.tls_names, ",DNS:"))}});
  return Certificate{std::move(made)};
}

std::string Certificate::pem() const {
  return written_by([&](BIO* out) { return PEM_write_bio_X509(out, certificate_.get()); });
}

PublicKey Certificate::key() const { return PublicKey{{X509_get_pubkey(certificate_.get()), EVP_PKEY_free}}; }

Window Certificate::validity() const {
  return {instant_of(X509_get0_notBefore(certificate_.get())),
          instant_of(X509_get0_notAfter(certificate_.get()))};
}

}  // namespace allot::trust
