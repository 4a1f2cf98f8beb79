// Instruction logs: as whatever they are recognised to be, and then as each format in turn.

#include <bit>
#include <utility>

#include "base/host/error.h"
#include "harness.h"
#include "trace/import/read_log.h"

using namespace limn;

namespace {

class CheckingSink final : public trace::RecordSink {
 public:
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): a processor's table lasts for ever.
  const arch::Processor& suggest_processor(const arch::Processor& told) override { return told; }

  trace::RegisterId register_called(std::string_view name, size_t /*word*/) override {
    fuzz::require(!name.empty());
    return registers_++;
  }

  void add(const trace::Record& record) override {
    // A copy shows the sanitizers a text that is gone.
    texts_.assign(record.text).append(record.function).append(record.trap.cause);
    for (const trace::Operand& operand : record.operands) {
      // An access may leave its size to the instruction's encoding.
      const size_t size = operand.size == 0 && !operand.is_register() ? 8 : operand.size;
      fuzz::require(std::has_single_bit(size) && size <= sizeof operand.value);
      fuzz::require(std::cmp_less_equal(std::bit_width(operand.value), 8 * size));
      fuzz::require(!operand.is_register() || operand.name < registers_ ||
                    operand.name == trace::result_register);
    }
  }

 private:
  trace::RegisterId registers_ = 0;
  std::string texts_;
};

void read_as(std::string_view format, std::string_view contents) {
  try {
    CheckingSink sink;
    trace::read_log_contents(contents, "input", format, sink);
  } catch (const Error& error) {
    fuzz::require(std::string_view(error.what()).starts_with("input:"));
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view contents = as_text({data, size});
  read_as("", contents);
  for (const std::string_view format : trace::log_format_names()) {
    read_as(format, contents);
  }
  return 0;
}
