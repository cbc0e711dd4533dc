// What hosts say to each other. Each gRPC method is a stream both ways, and the client speaks first.
//
//   Authority   anybody      --> (empty)                  <-- the authority's certificate
//   Enrol       anybody      --> Application              <-- Admission
//   Link        an agent     --> Greeting                 <-- Terms, and again when they change
//                            --> Report, Beat, Synced     <-- Order, Echo and Renewal, Sync
//   Call        an agent     --> HostCall                 <-- Answer, up to the last
//                            --> (empty), if the caller has left
//   Attach      an agent     --> call::Tunnel as a Request, to another agent; then both send Parcels as
//   frames
//
// A server refuses with the status PERMISSION_DENIED and a sentence. It speaks the newest version that both
// sides have, so a release must keep speaking that of the release before.
#pragma once

#include "model/orders.h"
#include "wire/calls.h"

namespace allot::net {

inline constexpr const char* kAuthorityMethod = "/allot.Controller/Authority";
inline constexpr const char* kEnrolMethod = "/allot.Controller/Enrol";
inline constexpr const char* kLinkMethod = "/allot.Controller/Link";
inline constexpr const char* kCallMethod = "/allot.Controller/Call";
inline constexpr const char* kAttachMethod = "/allot.Agent/Attach";

// Either end gives a link up after hearing nothing for so many beats.
inline constexpr int kBeatsMissed = 4;

struct Versions {
  std::uint32_t oldest = 0;
  std::uint32_t newest = 0;

  static void fields(auto& s, auto& f) { f(1, s.oldest)(2, s.newest); }
};

// Raise `newest` for a new kind of message, or a field that must not be ignored.
inline constexpr Versions kSpoken{1, 3};
inline constexpr std::uint32_t kFirstWithAppraisals = 2;
inline constexpr std::uint32_t kFirstWithHostRules = 3;

// The error says which side to upgrade.
[[nodiscard]] Result<std::uint32_t> common_version(Versions controller, Versions agent);

struct Application {
  Versions versions;
  std::string secret;
  std::string name;
  std::string key;  // the public one
  Node hardware;

  static void fields(auto& s, auto& f) { f(1, s.versions)(2, s.secret)(3, s.name)(4, s.key)(5, s.hardware); }
};

struct Admission {
  std::string certificate;

  static void fields(auto& s, auto& f) { f(1, s.certificate); }
};

namespace up {

struct Greeting {
  Versions versions;
  std::string release;
  std::string address;      // for other agents
  Instant started;          // tells this process from another that has the same certificate
  std::uint64_t epoch = 0;  // the highest that it has obeyed

  static void fields(auto& s, auto& f) {
    f(1, s.versions)(2, s.release)(3, s.address)(4, s.started)(5, s.epoch);
  }
};

struct Beat {
  std::optional<HostVitals> vitals;
  Instant certificate_expires;

  static void fields(auto& s, auto& f) { f(1, s.vitals)(2, s.certificate_expires); }
};

// The agent has every order that came before the oldest unanswered Sync.
struct Synced {};

}  // namespace up

namespace down {

// Every order on the link is under this epoch.
struct Terms {
  std::uint32_t version = 0;
  std::uint64_t epoch = 0;
  Millis beat_every{0};
  std::vector<std::string> revoked_keys;

  static void fields(auto& s, auto& f) { f(1, s.version)(2, s.epoch)(3, s.beat_every)(4, s.revoked_keys); }
};

struct Echo {};

struct Renewal {
  std::string certificate;

  static void fields(auto& s, auto& f) { f(1, s.certificate); }
};

struct Sync {};

}  // namespace down

using Up = std::variant<up::Greeting, up::Beat, up::Synced, Report>;
using Down = std::variant<down::Terms, down::Echo, down::Renewal, down::Sync, Order>;

struct HostCall {
  Identity caller;
  std::string request;  // a wire::Request

  static void fields(auto& s, auto& f) { f(1, s.caller)(2, s.request); }
};

struct Answer {
  std::string reply;  // a wire::Reply
  bool last = false;

  static void fields(auto& s, auto& f) { f(1, s.reply)(2, s.last); }
};

}  // namespace allot::net
