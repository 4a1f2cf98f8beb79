#include "arch/arm_operands.h"

namespace limn::arch {

Access arm_access_of(const Assembly& assembly, const Mention& mention) {
  const bool writes_none = assembly.starts_with(
      {"st",    "vst",  "push", "vpush", "cmp", "cmn", "tst", "teq", "ccm", "fcmp",
       "fccmp", "vcmp", "msr",  "cb",    "tb",  "br",  "bl",  "bx",  "ret", "prfm"});
  if (writes_none || mention.is_in_brackets) {
    return Access::read;
  }
  if (assembly.starts_with({"ldm", "vldm", "pop", "vpop"}) || mention.is_in_braces) {
    return mention.is_in_braces ? Access::written : Access::read;
  }
  if (assembly.starts_with({"ldadd", "ldclr", "ldeor", "ldset", "ldsm", "ldum", "swp"})) {
    return mention.position == 1 ? Access::written : Access::read;
  }
  const bool writes_two = assembly.starts_with({"ldp", "ldnp", "ldxp", "ldaxp", "ldrd"});
  if (mention.position >= (writes_two ? 2U : 1U)) {
    return Access::read;
  }
  const bool updates =
      assembly.starts_with({"movk", "movt", "bf", "fml", "vml", "vfm", "ins", "cas"}) &&
      !assembly.is_one_of({"bfcvt", "bfcvtn"});
  return updates ? Access::updated : Access::written;
}

std::optional<uint64_t> arm_target_of(const Assembly& assembly, Flow flow) {
  const std::string_view operands = assembly.operands;
  const std::string_view last = operands.substr(operands.rfind(',') + 1);
  const bool may_have_one =
      flow == Flow::branch || flow == Flow::call || flow == Flow::conditional_call;
  if (!may_have_one || operands.contains("pc") || !last.contains("0x")) {
    return std::nullopt;
  }
  return parse_immediate(last);
}

void add_operand(Meaning& meaning, const RegisterOperand& operand, Access access) {
  if (access != Access::written) {
    meaning.add_read(operand);
  }
  if (access != Access::read) {
    meaning.add_write(operand);
  }
}

}  // namespace limn::arch
