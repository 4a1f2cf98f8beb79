#include "arch/gdb_target.h"

#include <fmt/format.h>

#include "arch/assembly.h"

namespace limn::arch {
namespace {

class FeatureMaker {
 public:
  FeatureMaker(const Processor& processor, std::string_view name)
      : processor_(processor), feature_{.name = name} {}

  // gdb knows the registers by these names, which Limn's table has too, if only as aliases.
  FeatureMaker& add(Words names, std::string_view type = "int", uint16_t size = 0) {
    for (const std::string_view name : names) {
      const Register* own = processor_.registers.find(name);
      feature_.registers.push_back({.name = std::string(name),
                                    .size = size != 0 ? size : own->size,
                                    .type = type,
                                    .own = own});
    }
    return *this;
  }

  // `pattern` has `{}` where the number goes.
  FeatureMaker& add_numbered(std::string_view pattern, Range numbers, std::string_view type = "int",
                             uint16_t size = 0) {
    for (uint64_t number = numbers.begin; number < numbers.end; ++number) {
      add({fmt::format(fmt::runtime(pattern), number)}, type, size);
    }
    return *this;
  }

  GdbFeature made() { return std::move(feature_); }

 private:
  const Processor& processor_;
  GdbFeature feature_;
};

GdbTarget riscv_target(const Processor& self) {
  return {.architecture = self == riscv32() ? "riscv:rv32" : "riscv:rv64",
          .features = {FeatureMaker(self, "riscv.cpu")
                           .add({"zero"})
                           .add({"ra"}, "code_ptr")
                           .add({"sp"}, "data_ptr")
                           .add_numbered("x{}", {3, 32})
                           .add({"pc"}, "code_ptr")
                           .made(),
                       FeatureMaker(self, "riscv.fpu")
                           .add_numbered("f{}", {0, 32}, "boxed")
                           .add({"fflags", "frm", "fcsr"})
                           .made()},
          .registers_lost_in_epilogues = {"sp", "s0"}};
}

GdbTarget arm_target(const Processor& self, bool is_microcontroller) {
  return {.architecture = "arm",
          .features = {FeatureMaker(self, is_microcontroller ? "arm.m-profile" : "arm.core")
                           .add_numbered("r{}", {0, 13})
                           .add({"sp"}, "data_ptr")
                           .add({"lr"})
                           .add({"pc"}, "code_ptr")
                           .add({is_microcontroller ? "xpsr" : "cpsr"})
                           .made(),
                       FeatureMaker(self, "arm.vfp")
                           .add_numbered("d{}", {0, is_microcontroller ? 16U : 32U}, "ieee_double")
                           .add({"fpscr"})
                           .made()},
          .registers_lost_in_epilogues = {"sp", "r7", "r11"}};
}

GdbTarget aarch64_target(const Processor& self) {
  GdbFeature core = FeatureMaker(self, "aarch64.core")
                        .add_numbered("x{}", {0, 31})
                        .add({"sp"}, "data_ptr")
                        .add({"pc"}, "code_ptr")
                        .add({"pstate"})
                        .made();
  core.registers.back().name = "cpsr";
  return {.architecture = "aarch64",
          .features = {std::move(core), FeatureMaker(self, "aarch64.fpu")
                                            .add_numbered("v{}", {0, 32}, "vector")
                                            .add({"fpsr", "fpcr"})
                                            .made()}};
}

GdbTarget x86_64_target(const Processor& self) {
  constexpr uint16_t x87_size = 10;
  return {
      .architecture = "i386:x86-64",
      .features =
          {FeatureMaker(self, "i386.core")
               .add({"rax", "rbx", "rcx", "rdx", "rsi", "rdi"})
               .add({"rbp", "rsp"}, "data_ptr")
               .add_numbered("r{}", {8, 16})
               .add({"rip"}, "code_ptr")
               .add({"eflags", "cs", "ss", "ds", "es", "fs", "gs"}, "int", 4)
               .add_numbered("st{}", {0, 8}, "i387_ext", x87_size)
               .add({"fctrl", "fstat", "ftag", "fiseg", "fioff", "foseg", "fooff", "fop"}, "int", 4)
               .made(),
           FeatureMaker(self, "i386.sse")
               .add_numbered("xmm{}", {0, 16}, "vector")
               .add({"mxcsr"})
               .made(),
           FeatureMaker(self, "i386.segments").add({"fs_base", "gs_base"}).made(),
           FeatureMaker(self, "i386.avx").add_numbered("ymm{}h", {0, 16}, "uint128").made()},
      .stops_before_access = false};
}

}  // namespace

std::optional<GdbTarget> gdb_target_of(const Processor& processor, const Extensions& extensions) {
  if (processor == riscv32() || processor == riscv64()) {
    return riscv_target(processor);
  }
  if (processor == arm()) {
    return arm_target(processor, extensions.is_microcontroller);
  }
  if (processor == aarch64()) {
    return aarch64_target(processor);
  }
  return processor == x86_64() ? std::optional(x86_64_target(processor)) : std::nullopt;
}

}  // namespace limn::arch
