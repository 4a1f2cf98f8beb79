#pragma once

#include <fmt/format.h>

#include <array>
#include <sstream>

#include "base/host/error.h"
#include "base/host/text.h"
#include "trace/import/log_words.h"
#include "trace/import/read_log.h"

// Reads a log from memory, and keeps its records in a form that a test can compare.
namespace limn::trace {

using Texts = std::vector<std::string>;
using Writes = Record::Writes;

struct Collected : Record {
  std::string assembly;
  std::string symbol;
  std::string cause;
  std::string effects;  // Such as `write x5/4=2a, load 1000/1=?`; a float's size ends in `f`.
};

class Collector final : public RecordSink {
 public:
  const arch::Processor& suggest_processor(const arch::Processor& told) override {
    processor = processor.empty() ? told.name : processor;
    return arch::processor_called(processor);
  }

  // The second word of `v1` is shown as `v1[1]`.
  RegisterId register_called(std::string_view name, size_t word) override {
    names_.push_back(word == 0 ? std::string(name) : fmt::format("{}[{}]", name, word));
    return names_.size() - 1;
  }

  void add(const Record& record) override {
    Texts effects;
    for (const Operand& operand : record.operands) {
      effects.push_back(describe(operand));
    }
    std::string text(record.text);
    if (record.is_text_padded) {
      assign_words(text, record.text);
    }
    records.push_back({record, text, std::string(record.function), std::string(record.trap.cause),
                       joined(effects, ", ")});
  }

  Texts effects() const { return all(&Collected::effects); }
  std::vector<Address> addresses() const { return all<Address>(&Collected::address); }

  std::string_view processor;
  std::vector<Collected> records;
  LogSummary summary;

 private:
  template <typename Value>
  std::vector<Value> all(Value Collected::* member) const {
    std::vector<Value> values;
    values.reserve(records.size());
    for (const Collected& record : records) {
      values.push_back(record.*member);
    }
    return values;
  }

  std::string describe(const Operand& operand) const {
    constexpr std::array kinds = {"state", "read", "write", "load", "store", "send", "receive"};
    std::ostringstream out;
    out << kinds.at(static_cast<size_t>(operand.kind)) << ' ' << std::hex;
    if (operand.is_register()) {
      out << (operand.name == result_register ? "result" : names_.at(operand.name));
    } else if (operand.kind <= Operand::Kind::store) {
      out << operand.address;
    } else {
      out << operand.peer.x << '.' << operand.peer.y;
    }
    out << '/' << int{operand.size} << (operand.is_float ? "f=" : "=");
    if (operand.has_value) {
      out << operand.value;
    } else {
      out << '?';
    }
    return out.str();
  }

  Texts names_;
};

inline Collector imported(std::string_view log, std::string_view format = "") {
  Collector sink;
  sink.summary = read_log_contents(log, "log", format, sink);
  return sink;
}

inline std::string error_of(std::string_view log, std::string_view format = "") {
  try {
    imported(log, format);
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace limn::trace
