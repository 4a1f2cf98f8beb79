#pragma once

#include "launch/array_file.h"
#include "launch/compiler.h"
#include "launch/engine/frame.h"

namespace limn::launch {

// The values of a kernel's parameters. Its calls throw `Error`, which names the argument.
class Arguments {
 public:
  // There is a word for each of the kernel's own parameters: a number, a file or `zeros:2x3`.
  Arguments(const CompiledKernel& kernel, std::span<const std::string> words);

  // By its place among those words, or by its name.
  const Array& array_named(std::string_view name) const;

  void add_to(engine::Job& job) const;

 private:
  struct Argument {
    KernelParameter parameter;
    std::string number;  // Empty if the launch supplies it.
    uint64_t bits = 0;
    std::optional<Array> array;

    std::string title() const;
    engine::Tensor tensor() const;
  };

  static void read(Argument& argument, const std::string& word);
  std::string list_parameters() const;

  std::string kernel_name_;
  std::vector<Argument> arguments_;
};

}  // namespace limn::launch
