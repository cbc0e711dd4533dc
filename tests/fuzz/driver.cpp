// libFuzzer's entry points: fuzzer --target=NAME [--seeds=FOLDER] [libFuzzer's options] FOLDER_OR_INPUT...
#include <cstdio>
#include <fstream>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>
#include <random>

#include "base/text/strings.h"
#include "target.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

namespace allot::fuzz {
namespace {

Target chosen;

// Changes one field of a message, at any depth, and mends the lengths around it. Nearly every change of the
// bare bytes would only be refused by the decoder.
class MessageMutator {
 public:
  explicit MessageMutator(unsigned seed) : random_(seed) {}

  std::string mutated(const std::string& bytes) {
    auto fields = fields_of(bytes);
    if (!fields) return mutated_text(bytes);
    if (fields->empty() || one_in(6)) {
      fields->push_back(fresh_field());
    } else {
      change_one(*fields);
    }
    std::string message;
    protozero::pbf_writer writer{message};
    for (const Field& field : *fields)
      field.number ? writer.add_uint64(field.tag, *field.number) : writer.add_bytes(field.tag, field.bytes);
    return message;
  }

 private:
  static constexpr std::uint32_t kHighestTag = 36;

  struct Field {
    std::uint32_t tag = 1;
    std::optional<std::uint64_t> number;
    std::string bytes;
  };

  static std::optional<std::vector<Field>> fields_of(const std::string& bytes) try {
    std::vector<Field> fields;
    for (protozero::pbf_reader reader{bytes}; reader.next();) {
      if (reader.tag() > kHighestTag) return std::nullopt;
      if (reader.wire_type() == protozero::pbf_wire_type::varint) {
        fields.push_back({reader.tag(), reader.get_uint64()});
      } else if (reader.wire_type() == protozero::pbf_wire_type::length_delimited) {
        fields.push_back({reader.tag(), std::nullopt, reader.get_bytes()});
      } else {
        return std::nullopt;
      }
    }
    return fields;
  } catch (const protozero::exception&) {
    return std::nullopt;
  }

  static std::string mutated_text(std::string text) {
    const std::size_t size = text.size();
    text.resize(size + 32);
    text.resize(LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(text.data()), size, text.size()));
    return text;
  }

  // Long fields hold many others, and so are chosen more often.
  void change_one(std::vector<Field>& fields) {
    std::vector<std::size_t> weights;
    weights.reserve(fields.size());
    for (const Field& field : fields) weights.push_back(field.bytes.size() + 3);
    const auto at = std::discrete_distribution<std::ptrdiff_t>{weights.begin(), weights.end()}(random_);
    const auto field = fields.begin() + at;
    if (one_in(40)) {
      fields.erase(field);
    } else if (one_in(30)) {
      fields.push_back(Field{*field});
    } else if (field->number) {
      field->number = any_number();
    } else {
      field->bytes = field->bytes.empty() && one_in(2) ? mutated_text("") : mutated(field->bytes);
    }
  }

  Field fresh_field() {
    const auto tag = static_cast<std::uint32_t>(1 + (random_() % (one_in(2) ? 8 : kHighestTag)));
    return one_in(3) ? Field{tag} : Field{tag, any_number()};
  }

  // Small, or next to a power of two of either sign, or an amount that is a double.
  std::uint64_t any_number() {
    constexpr auto kEdges = std::to_array<unsigned>({8, 12, 16, 22, 31, 31, 32, 32, 40, 53, 62, 63, 63});
    if (one_in(2)) return random_() % 10;
    if (one_in(10)) return std::bit_cast<std::uint64_t>(one_in(2) ? 1e300 : std::nan(""));
    const std::uint64_t near = (1ULL << kEdges.at(random_() % kEdges.size())) + (random_() % 3) - 2;
    return one_in(6) ? -near : near;
  }

  bool one_in(unsigned count) { return random_() % count == 0; }

  std::minstd_rand random_;
};

std::optional<std::string_view> option(std::span<char*> words, std::string_view name) {
  for (const char* word : words) {
    if (const auto [key, value] = cut(word, '='); key == name) return value;
  }
  return std::nullopt;
}

void write_seeds(std::string_view folder) {
  if (chosen.messages == nullptr) return;
  for (int number = 0; const std::string& seed : chosen.messages())
    std::ofstream{std::string{folder} + "/seed-" + std::to_string(++number)} << seed;
}

}  // namespace
}  // namespace allot::fuzz

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): libFuzzer's signatures

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  using namespace allot::fuzz;
  const std::span words{*argv, static_cast<std::size_t>(*argc)};
  const Targets targets = all_targets();
  const auto found = std::ranges::find(targets, option(words, "--target").value_or(""), &Target::name);
  if (found == targets.end()) {
    std::fputs("fuzzer: give --target=NAME, with one of these:\n", stderr);
    for (const Target& target : targets) std::puts(std::string{target.name}.c_str());
    std::exit(2);  // NOLINT(concurrency-mt-unsafe): there is one thread
  }
  chosen = *found;
  if (const auto folder = option(words, "--seeds")) write_seeds(*folder);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  allot::fuzz::chosen.run({reinterpret_cast<const char*>(data), size});
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most,
                                               unsigned seed) {
  using namespace allot::fuzz;
  if (chosen.messages == nullptr || seed % 16 == 0) return LLVMFuzzerMutate(data, size, most);
  const std::string bytes = MessageMutator{seed}.mutated({reinterpret_cast<const char*>(data), size});
  return bytes.size() <= most ? bytes.copy(reinterpret_cast<char*>(data), most) : size;
}

// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)
