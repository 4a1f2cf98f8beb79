#include "launch/loader.h"

#include "base/host/error.h"
#include "base/host/installation.h"
#include "base/host/text.h"
#include "launch/compiled/runtime.h"

namespace limn::launch {
namespace {

bool is_tritons_own(std::string_view text) {
  while (!text.empty()) {
    if (trimmed(take_line(text)).starts_with("tt.func ")) {
      return true;
    }
  }
  return false;
}

// NumPy has no 8-bit floats, so an array has their bits.
ElementType element_for(engine::Scalar scalar) {
  using enum ElementType;
  constexpr std::array by_scalar = {boolean, i8, i16, i32, i64,  i64, u8,
                                    u8,      u8, u8,  f16, bf16, f32, f64};
  return by_scalar[static_cast<size_t>(scalar)];
}

CompiledKernel describe(const engine::Kernel& kernel) {
  CompiledKernel described{
      .warnings = kernel.warnings, .name = kernel.name, .has_prints = kernel.has_prints};
  for (const engine::Kernel::Parameter& each : kernel.parameters) {
    const bool is_array = each.type.scalar == engine::Scalar::pointer;
    described.parameters.push_back(
        {.name = each.name,
         .type_text = each.type_text,
         .element = element_for(is_array ? each.type.pointee : each.type.scalar),
         .is_array = is_array,
         .shape = {-1}});
  }
  return described;
}

}  // namespace

LoadedKernel load_kernel(CompileRequest request) {
  LoadedKernel kernel;
  if (is_tritons_own(request.text)) {
    kernel.ttir = engine::compile_kernel(request.text, request.path, request.kernel);
    kernel.compiled = describe(*kernel.ttir);
    return kernel;
  }
  request.find_function = find_runtime_function;
  auto* compile = reinterpret_cast<Compile*>(
      find_in_module("mlir_compiler.so", compile_symbol, with_llvm_version("libmlir-{0}-dev")));
  compile(request, kernel.compiled);
  if (!kernel.compiled.errors.empty()) {
    throw Error(kernel.compiled.errors[0]);
  }
  return kernel;
}

}  // namespace limn::launch
