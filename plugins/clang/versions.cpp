#include "clang/versions.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/RuntimeLibcalls.h>

namespace limn::summary::clang_plugin {
namespace {

bool is_called_by_code_generator(llvm::StringRef symbol, const llvm::Triple& target) {
  static const llvm::RTLIB::RuntimeLibcallsInfo known(target);
#if CLANG_VERSION_MAJOR >= 22
  return known.getSupportedLibcallImpl(symbol) != llvm::RTLIB::Unsupported;
#else
  for (int call = 0; call < llvm::RTLIB::UNKNOWN_LIBCALL; ++call) {
    const char* name = known.getLibcallName(static_cast<llvm::RTLIB::Libcall>(call));
    if (name != nullptr && symbol == name) {
      return true;
    }
  }
  return false;
#endif
}

}  // namespace

bool is_library_builtin(llvm::StringRef symbol, const llvm::Triple& target) {
  static const llvm::TargetLibraryInfoImpl optimised(target);
  llvm::LibFunc found{};
  return optimised.getLibFunc(symbol, found) || is_called_by_code_generator(symbol, target);
}

}  // namespace limn::summary::clang_plugin
