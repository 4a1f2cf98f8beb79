// Dumps of print buffers, and all that is done with their records.

#include "base/host/error.h"
#include "harness.h"
#include "print/argument_text.h"
#include "print/dump.h"
#include "print/export.h"
#include "print/field_text.h"
#include "print/findings.h"
#include "print/record_json.h"
#include "print/record_text.h"

using namespace limn;

namespace {

// A record's arguments share out its values, and each number's text is where it is said to be.
void check_arguments(const PrintRecord& record) {
  const size_t bytes = print::Access::words(record).size_bytes();
  size_t count = 0;
  size_t numbers = 0;
  for (const PrintArgument& argument : record.arguments()) {
    fuzz::require(argument.first == count);
    fuzz::require(print::offset_of_value(record, count + argument.size - 1) < bytes);
    fuzz::require(!print::value_text(record, count).contains('\x1b'));
    print::Place{.record = &record, .index = count}.coordinates();
    count += argument.size;
    numbers += argument.is_string() ? 0 : argument.size;
  }
  std::string text;
  std::vector<print::ValueSpan> spans;
  print::append_arguments(text, record, /*is_for_terminal=*/true, &spans);
  fuzz::require(count == record.size() && numbers == spans.size());
  fuzz::require(spans.empty() || spans.back().start + spans.back().size <= text.size());
}

// The input is also a format. Each of its first fields is tried on a string and on every type.
void use_as_format(const std::string& format) {
  constexpr size_t longest = 256;
  const std::string start = format.substr(0, longest);
  uint64_t bits = 0;
  start.copy(reinterpret_cast<char*>(&bits), sizeof bits);
  limn_detail_judge_format(start.c_str(), start.size(), bits % (LIMN_DETAIL_MAX_VALUES + 1), bits);
  for (size_t place = 0; place < start.size(); ++place) {
    const print::Field field =
        start[place] == '{' ? limn_detail_read_field(&start[place]) : print::Field();
    if (field.size == 0) {
      continue;
    }
    std::string text;
    print::append_field(text, field, start, bits % 2 == 0, /*is_for_terminal=*/true);
    for (uint32_t type = LIMN_TYPE_BOOL; type <= LIMN_TYPE_F8E8M0; ++type) {
      const size_t before = text.size();
      const Element element{.type = static_cast<ElementType>(type),
                            .bits = bits >> (64 - (8 * limn_detail_size_of(type)))};
      print::append_field(text, field, element);
      fuzz::require(text.size() - before >= static_cast<size_t>(field.width));
    }
    fuzz::require(!text.contains('\x1b'));
  }
}

void use(print::Snapshot snapshot) {
  const auto decoded = print::decode(std::move(snapshot));
  const print::Records records = decoded->records;
  for (const bool folds : {false, true}) {
    StringSink out;
    print::write_text(records, {.fold = folds, .full = folds}, out);
    print::write_json(records, decoded->warnings, folds, out);
    fuzz::require(!out.text.contains('\x1b'));
  }
  if (const auto place = print::first_non_finite(records)) {
    place->coordinates();
  }
  fuzz::require(!print::first_difference(records, records, {}));
  print::first_difference(records, records.subspan(records.size() / 2), {});
  for (const PrintRecord& record : records) {
    if (print::may_have_compounds(record)) {
      check_arguments(record);
    }
    StringSink out;
    if (const auto stack = print::plan_stack({&record, 1})) {
      print::write_npy(*stack, {&record, 1}, out);
    }
  }
}

// A mutation seldom keeps a record's check, so the checks are also put right.
print::Snapshot as_sound_records(Bytes input) {
  std::vector<uint32_t> words(LIMN_DETAIL_RESERVE_SIZE + (input.size() / print::word_size));
  const std::span records = std::span(words).subspan(LIMN_DETAIL_RESERVE_SIZE);
  std::copy_n(input.data(), records.size_bytes(), reinterpret_cast<uint8_t*>(records.data()));
  const limn_print_buffer header{.capacity = static_cast<limn_word>(records.size()),
                                 .owner = 1,
                                 .used = static_cast<limn_word>(records.size())};
  for (std::span rest = records; !rest.empty();) {
    const size_t size = print::record_size(rest);
    if (size != 0) {
      rest[print::check_place] = print::check_of(rest.first(size), header.owner);
    }
    rest = rest.subspan(std::max<size_t>(size, 1));
  }
  print::Snapshot snapshot;
  snapshot.buffers.emplace_back(
      header,
      Bytes(reinterpret_cast<const uint8_t*>(words.data()), words.size() * print::word_size), "");
  return snapshot;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  use(as_sound_records({data, size}));
  use_as_format(std::string(as_text({data, size})));
  try {
    print::Snapshot snapshot;
    print::read_dump({data, size}, "input", snapshot);
    use(std::move(snapshot));
  } catch (const Error& error) {
    fuzz::require(std::string_view(error.what()).starts_with("input"));
  }
  return 0;
}
