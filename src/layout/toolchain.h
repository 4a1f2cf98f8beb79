#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "object/object_file.h"

namespace limn::layout {

// The compiler and the libraries that kernels are built with: Debian's, unless the environment
// names others. Throws `Error`, which names the package that brings a missing part.
class Toolchain {
 public:
  Toolchain();

  const std::string& clang() const { return clang_; }
  const std::filesystem::path& runtime() const { return runtime_; }

  // They load the plugin for summaries, if it is there.
  const std::vector<std::string>& summary_flags() const { return summary_flags_; }

  // They load the pass that marks a kernel for the runner's checks, if it fits this Clang.
  const std::vector<std::string>& check_flags() const { return check_flags_; }

  bool has_cxx_headers() const;
  std::vector<std::string> header_folders(bool is_cxx) const;

  // Those that go with the way in which `object` passes floats.
  std::vector<std::string> libraries_for(const object::ObjectFile& object) const;

 private:
  std::string clang_;
  std::vector<std::string> summary_flags_;
  std::vector<std::string> check_flags_;
  std::filesystem::path runtime_;
  std::filesystem::path picolibc_;
  std::filesystem::path libgcc_;
  std::filesystem::path libcxx_;
};

}  // namespace limn::layout
