// The few things that allot asks of OpenSSL. Keys are ECDSA on P-256, and travel as PEM.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/result.h"
#include "base/time.h"

struct evp_pkey_st;
struct x509_st;

namespace allot::trust {

// Both in lower-case hexadecimal.
[[nodiscard]] std::string random_hex(std::size_t bytes);
[[nodiscard]] std::string sha256_hex(std::string_view bytes);

class PublicKey {
 public:
  // Refuses a key of any other kind.
  [[nodiscard]] static Result<PublicKey> from_pem(std::string_view pem);

  [[nodiscard]] std::string pem() const;
  [[nodiscard]] std::string fingerprint() const { return sha256_hex(pem()); }
  [[nodiscard]] bool has_signed(std::string_view bytes, std::string_view signature) const;

 private:
  friend class PrivateKey;
  friend class Certificate;
  explicit PublicKey(std::shared_ptr<evp_pkey_st> key) : key_(std::move(key)) {}

  std::shared_ptr<evp_pkey_st> key_;
};

class PrivateKey {
 public:
  [[nodiscard]] static PrivateKey generate();
  [[nodiscard]] static Result<PrivateKey> from_pem(std::string_view pem);

  [[nodiscard]] std::string pem() const;
  [[nodiscard]] PublicKey public_key() const { return PublicKey{key_}; }
  [[nodiscard]] std::string sign(std::string_view bytes) const;

 private:
  friend class Certificate;
  explicit PrivateKey(std::shared_ptr<evp_pkey_st> key) : key_(std::move(key)) {}

  std::shared_ptr<evp_pkey_st> key_;
};

struct Subject {
  std::string name;                    // at most 64 bytes
  std::vector<std::string> tls_names;  // those that it may serve under
  PublicKey key;
  Window validity;
};

class Certificate {
 public:
  // One that can sign others, but no further authority.
  [[nodiscard]] static Certificate of_authority(const PrivateKey& key, Window validity);
  // The first in the text.
  [[nodiscard]] static Result<Certificate> from_pem(std::string_view pem);

  // For a TLS client and server. Requires: this is an authority's, and `own_key` is its key.
  [[nodiscard]] Certificate issue(const PrivateKey& own_key, const Subject& subject) const;

  [[nodiscard]] std::string pem() const;
  [[nodiscard]] PublicKey key() const;
  [[nodiscard]] Window validity() const;

 private:
  explicit Certificate(std::shared_ptr<x509_st> certificate) : certificate_(std::move(certificate)) {}

  std::shared_ptr<x509_st> certificate_;
};

}  // namespace allot::trust
