#include "print/record_text.h"

#include <cctype>
#include <unordered_map>

#include "base/core/path.h"
#include "base/host/element.h"
#include "base/host/number_set.h"
#include "print/argument_text.h"
#include "print/folding.h"
#include "print/tensor_text.h"

namespace limn::print {
namespace {

using Kind = PrintRecord::Kind;

constexpr size_t tensor_indent = 4;

void append_assert(std::string& out, const PrintRecord& record, const Palette& palette) {
  palette.append(out, Ink::error, "assertion failed:");
  out += ' ';
  append_printable(out, record.prefix());
  if (!record.condition().empty()) {
    out += record.prefix().empty() ? "(" : " (";
    append_printable(out, record.condition());
    out += ')';
  }
}

class TextWriter final : public EntryWriter {
 public:
  TextWriter(Records records, const PrintFormat& format, Sink& sink, CoreNames names)
      : format_(format), palette_(format.color), sink_(sink), names_(names) {
    uint32_t last_lane = 0;
    for (const PrintRecord& record : records) {
      last_lane = std::max(last_lane, record.lane());
    }
    // Lanes are named only where there are any but the first.
    if (last_lane != 0) {
      blank_lane_ = "  lane " + std::string(std::to_string(last_lane).size(), ' ');
    }
  }

  void begin_cores(Numbers cores) override {
    palette_.append(out_, Ink::function, names_.describe(cores));
    out_ += '\n';
  }

  void write(const PrintRecord& record, Numbers lanes) override {
    append_start(blank_start(record), lanes);
    append_values(out_, record, format_.full, palette_);
    if (out_.size() >= piece_size) {
      flush();
    }
  }

  void flush() {
    sink_.write(out_);
    out_.clear();
  }

 private:
  void append_start(std::string_view blank, Numbers lanes) {
    if (lanes.size() > 1) {
      out_.append("  ").append(NumberSet::of(lanes).describe("lane"));
      out_ += blank.substr(blank_lane_.size());
      return;
    }
    const size_t lane_end = out_.size() + blank_lane_.size();
    out_ += blank;
    if (blank_lane_.empty()) {
      return;
    }
    uint32_t rest = lanes[0];
    char* digit = out_.data() + lane_end;
    do {
      *--digit = static_cast<char>('0' + (rest % 10));
      rest /= 10;
    } while (rest != 0);
  }

  // What comes before the values, with room for the lane's digits. Most records have the site of
  // the one before.
  const std::string& blank_start(const PrintRecord& record) {
    const uintptr_t key =
        reinterpret_cast<uintptr_t>(Access::site(record)) + (has_prefix(record) ? 1 : 0);
    if (key != last_key_) {
      const auto [found, is_new] = starts_.try_emplace(key);
      if (is_new) {
        found->second = blank_lane_ + "  " + label_of(record, palette_);
      }
      last_key_ = key;
      last_start_ = &found->second;
    }
    return *last_start_;
  }

  const PrintFormat& format_;
  Palette palette_;
  Sink& sink_;
  CoreNames names_;
  std::string out_;
  std::string blank_lane_;
  std::unordered_map<uintptr_t, std::string> starts_;
  uintptr_t last_key_ = 0;
  const std::string* last_start_ = nullptr;
};

}  // namespace

bool has_prefix(const PrintRecord& record) {
  return record.kind() != Kind::format && record.kind() != Kind::failed_assert;
}

std::string label_of(const PrintRecord& record, const Palette& palette) {
  std::string label;
  palette.append(label, Ink::file, base_name(record.file()));
  label += record.line() != 0 ? ":" + std::to_string(record.line()) + ":" : ":";
  const std::string_view prefix = has_prefix(record) ? record.prefix() : "";
  label += prefix.starts_with(' ') ? "" : " ";
  append_printable(label, prefix);
  // The value must not run into a word.
  label += std::isalnum(static_cast<unsigned char>(label.back())) != 0 ? " " : "";
  return label;
}

void append_values(std::string& out, const PrintRecord& record, bool is_full,
                   const Palette& palette) {
  switch (record.kind()) {
    case Kind::value:
      if (may_have_compounds(record)) {
        append_arguments(out, record, /*is_for_terminal=*/true);
      } else {
        out += ElementText(record[0], record.is_hex()).view();
      }
      out += '\n';
      return;
    case Kind::tensor:
      palette.append(out, Ink::faint, describe_tensor(record));
      out += std::ranges::min(record.shape()) < 0 ? " has a negative length\n" : "\n";
      append_tensor(out, record, tensor_indent, is_full);
      return;
    case Kind::format:
      append_arguments(out, record, /*is_for_terminal=*/true);
      break;
    case Kind::non_finite:
      palette.append(out, Ink::error, ElementText(record[0], /*is_hex=*/false).view());
      break;
    case Kind::failed_assert:
      append_assert(out, record, palette);
      break;
  }
  if (const std::optional<uint64_t> index = record.index()) {
    out += " at index ";
    append_decimal(out, *index);
  }
  out += '\n';
}

void write_text(Records records, const PrintFormat& format, Sink& out, CoreNames names) {
  TextWriter writer(records, format, out, names);
  for_each_entry(records, format.fold, writer);
  writer.flush();
}

}  // namespace limn::print
