#pragma once

#include "layout/layout_file.h"
#include "layout/toolchain.h"

namespace limn::layout {

// Runs Clang on one kernel. Throws `Error` if Clang cannot be run.
class Compiler {
 public:
  // The arguments outlive it.
  Compiler(const Toolchain& toolchain, const Layout& layout, const KernelPlan& kernel)
      : toolchain_(toolchain), layout_(layout), kernel_(kernel) {}

  // Compiles and links. It leaves other files beside `elf`. Returns whether it succeeded.
  bool build(const std::filesystem::path& elf);

  // Clang's text with the IR after each pass that changed it.
  std::string dump_ir() const;

  // All that Clang and the linker have said.
  const std::string& messages() const { return messages_; }

  // What to do about a failure that is due to the nature of tiles; empty for any other.
  std::string advice() const;

  // The sources, and the user's headers and libraries.
  const std::vector<std::string>& inputs() const { return inputs_; }

 private:
  using Words = std::vector<std::string>;

  Words start_command() const;
  Words compile_command(size_t source) const;
  bool compile(size_t source, const std::string& object);
  bool compile_short_floats(const std::string& object);
  bool link(const Words& objects, const std::string& elf);
  void add_headers(const Words& headers, bool is_cxx);
  bool run(const Words& words);

  const Toolchain& toolchain_;
  const Layout& layout_;
  const KernelPlan& kernel_;
  std::string messages_;
  std::vector<std::string> inputs_;
};

}  // namespace limn::layout
