#include "debug/windows/exception_cause.h"

#include <bit>

namespace limn::debug {
namespace {

struct KnownException {
  DWORD code;
  std::string_view name;
  std::string_view text;
};

constexpr auto known_exceptions = std::to_array<KnownException>({
    {EXCEPTION_ACCESS_VIOLATION, "EXCEPTION_ACCESS_VIOLATION", ""},
    {EXCEPTION_IN_PAGE_ERROR, "EXCEPTION_IN_PAGE_ERROR", "the mapped file has no data at "},
    {EXCEPTION_STACK_OVERFLOW, "EXCEPTION_STACK_OVERFLOW", "stack overflow"},
    {EXCEPTION_INT_DIVIDE_BY_ZERO, "EXCEPTION_INT_DIVIDE_BY_ZERO", "integer division by zero"},
    {EXCEPTION_INT_OVERFLOW, "EXCEPTION_INT_OVERFLOW", "integer overflow"},
    {EXCEPTION_FLT_DIVIDE_BY_ZERO, "EXCEPTION_FLT_DIVIDE_BY_ZERO",
     "floating-point division by zero"},
    {EXCEPTION_FLT_INVALID_OPERATION, "EXCEPTION_FLT_INVALID_OPERATION",
     "an invalid floating-point operation"},
    {EXCEPTION_FLT_OVERFLOW, "EXCEPTION_FLT_OVERFLOW", "floating-point overflow"},
    {EXCEPTION_ILLEGAL_INSTRUCTION, "EXCEPTION_ILLEGAL_INSTRUCTION",
     "an illegal instruction, or a trap"},
    {EXCEPTION_PRIV_INSTRUCTION, "EXCEPTION_PRIV_INSTRUCTION", "a privileged instruction"},
    {EXCEPTION_DATATYPE_MISALIGNMENT, "EXCEPTION_DATATYPE_MISALIGNMENT", "a misaligned access"},
    {EXCEPTION_BREAKPOINT, "EXCEPTION_BREAKPOINT", "a breakpoint, with no debugger"},
});

bool is_mapped(Address address) {
  MEMORY_BASIC_INFORMATION region{};
  return VirtualQuery(std::bit_cast<void*>(address), &region, sizeof region) != 0 &&
         region.State == MEM_COMMIT;
}

// The processor does not tell the address of a general fault, and the system writes -1.
void explain_access(const EXCEPTION_RECORD& record, ExceptionCause& cause) {
  const Address address = record.ExceptionInformation[1];
  if (address == ~Address{0}) {
    cause.text.append("an impossible address, or a misaligned vector access");
    return;
  }
  cause.fault_address = address;
  cause.is_bad_jump = address == std::bit_cast<Address>(record.ExceptionAddress);
  if (cause.is_bad_jump) {
    cause.text.append("a jump to ", Hex{address}, ", where there is no code");
  } else if (cause.text.empty()) {
    cause.text.append(is_mapped(address) ? "no permission for the access at " : "no memory at ",
                      Hex{address});
  } else {
    cause.text.append(Hex{address});
  }
}

}  // namespace

ExceptionCause explain_exception(const EXCEPTION_RECORD& record) {
  ExceptionCause cause;
  const DWORD code = record.ExceptionCode;
  const auto* known = std::ranges::find(known_exceptions, code, &KnownException::code);
  if (known == known_exceptions.end()) {
    cause.name.append(Hex{code});
    cause.text.append("an exception that nothing handled");
    return cause;
  }
  cause.name.append(known->name);
  cause.text.append(known->text);
  if ((code == EXCEPTION_ACCESS_VIOLATION || code == EXCEPTION_IN_PAGE_ERROR) &&
      record.NumberParameters >= 2) {
    explain_access(record, cause);
  }
  return cause;
}

}  // namespace limn::debug
