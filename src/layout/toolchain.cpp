#include "layout/toolchain.h"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <ranges>

#include "base/host/error.h"
#include "base/host/installation.h"
#include "base/host/stream_input.h"
#include "base/host/subprocess.h"
#include "summary/records/plugins.h"

namespace limn::layout {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view default_libraries = "rv32imafc/ilp32f";

// The runtime's configuration of libc++ is for this version, which later Clangs take too.
constexpr std::string_view debians_libcxx = "/usr/lib/llvm-19/include/wasm32-wasi/c++/v1";

// The folder that the variable names; or else the copy in Limn's installation, or else Debian's.
fs::path chosen(const char* variable, const std::string& name, const fs::path& debians) {
  if (const char* value = std::getenv(variable); value != nullptr && *value != '\0') {
    std::error_code error;
    return fs::absolute(value, error);
  }
  const fs::path own = installed_path(Installed::data, "limn/tile-libraries/" + name);
  return is_there(own) ? own : debians;
}

void require(const fs::path& path, std::string_view package, std::string_view variable) {
  if (!is_there(path)) {
    throw Error(
        fmt::format("{} is missing, and kernels need it; install {}, set {}, or run "
                    "scripts/tile-libraries in Limn's source",
                    path.string(), package, variable));
  }
}

// Empty if it is not there. The compiler runs in another folder, so the path is absolute.
std::string find_program(const std::string& name) {
  const char* variable = std::getenv("PATH");
  const std::string_view folders = name.contains('/') || variable == nullptr ? "." : variable;
  for (const auto folder : std::views::split(folders, ':')) {
    std::error_code error;
    const fs::path path = fs::absolute(fs::path(folder.begin(), folder.end()) / name, error);
    if (fs::is_regular_file(path, error) && access(path.c_str(), X_OK) == 0) {
      return path;
    }
  }
  return "";
}

std::string find_clang() {
  const char* wanted = std::getenv("LIMN_CLANG");
  if (wanted != nullptr && *wanted != '\0') {
    std::string path = find_program(wanted);
    if (path.empty()) {
      throw Error(fmt::format("LIMN_CLANG: there is no program '{}'", wanted));
    }
    return path;
  }
  for (const std::string& name : {with_llvm_version("clang-{0}"), std::string("clang")}) {
    if (std::string path = find_program(name); !path.empty()) {
      return path;
    }
  }
  throw Error(
      with_llvm_version("Clang is not on PATH, and kernels need it; install clang-{0} and lld-{0}, "
                        "or set LIMN_CLANG"));
}

// A pass is for one version of LLVM, and may crash another.
std::vector<std::string> find_check_flags(const std::string& clang) {
  const std::string pass = installed_path(Installed::libraries, "limn/checks.so");
  const auto is_of_that_version = [&] {
    const auto asked = run_process({clang, "-dumpversion"}, "");
    return asked && asked->output.starts_with(with_llvm_version("{0}."));
  };
  if (!is_there(pass) ||
      (clang != with_llvm_version("/usr/bin/clang-{0}") && !is_of_that_version())) {
    return {};
  }
  return {"-fpass-plugin=" + pass};
}

// Its folder is named after GCC's version.
fs::path find_libgcc() {
  fs::path versions = "/usr/lib/gcc/riscv64-unknown-elf";
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(versions, error)) {
    if (is_there(entry.path() / default_libraries)) {
      return entry.path();
    }
  }
  return versions;
}

}  // namespace

Toolchain::Toolchain()
    : clang_(find_clang()),
      summary_flags_(summary::clang_flags_if_possible(clang_)),
      check_flags_(find_check_flags(clang_)),
      runtime_(installed_path(Installed::data, "limn/runtime")),
      picolibc_(chosen("LIMN_PICOLIBC", "picolibc", "/usr/lib/picolibc/riscv64-unknown-elf")),
      libgcc_(chosen("LIMN_LIBGCC", "libgcc", find_libgcc())),
      libcxx_(chosen("LIMN_LIBCXX", "libc++", debians_libcxx)) {
  if (!is_there(runtime_)) {
    throw Error(
        fmt::format("a part of Limn is missing ({}); install Limn again", runtime_.string()));
  }
  require(picolibc_ / "include", "picolibc-riscv64-unknown-elf", "LIMN_PICOLIBC");
}

bool Toolchain::has_cxx_headers() const {
  return is_there(libcxx_);
}

std::vector<std::string> Toolchain::header_folders(bool is_cxx) const {
  std::vector<std::string> folders = {runtime_ / "include"};
  if (is_cxx && has_cxx_headers()) {
    folders.insert(folders.end(), {runtime_ / "c++", libcxx_});
  }
  folders.push_back(picolibc_ / "include");
  return folders;
}

// picolibc's `libc.a` has the maths functions too.
std::vector<std::string> Toolchain::libraries_for(const object::ObjectFile& object) const {
  // By bits 1 and 2 of the ELF flags, which say whether floats go in registers, and how wide.
  constexpr std::array<std::string_view, 4> variants = {"rv32imac/ilp32", default_libraries,
                                                        "rv32imafdc/ilp32d", "rv32imafdqc/ilp32q"};
  const std::string_view variant = variants[object.machine_flags >> 1 & 3];
  // The usual build is for size, and its `memcpy` goes byte by byte.
  const fs::path fast_libc = picolibc_ / "lib/release" / variant / "libc.a";
  const fs::path libc = is_there(fast_libc) ? fast_libc : picolibc_ / "lib" / variant / "libc.a";
  const fs::path libgcc = libgcc_ / variant / "libgcc.a";
  require(libc, "picolibc-riscv64-unknown-elf", "LIMN_PICOLIBC");
  require(libgcc, "gcc-riscv64-unknown-elf", "LIMN_LIBGCC");
  return {libc, libgcc};
}

}  // namespace limn::layout
