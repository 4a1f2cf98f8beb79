#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/host/array_text.h"
#include "launch/checks/finding.h"
#include "limn/element.hpp"

// What `limn launch` asks of the module that has MLIR. No exception passes between them.
namespace limn::launch {

struct KernelParameter {
  enum class Role : uint8_t {
    own,
    scratch,  // The workspace, or the locks.
    unused,   // The address of the device's flags.
    grid_size,
    program_id,
  };

  Role role = Role::own;
  uint32_t axis = 0;      // Of the grid.
  std::string name;       // Empty unless the IR's locations have it.
  std::string type_text;  // As the IR has it.
  ElementType element = ElementType::i32;
  bool is_array = false;
  bool is_written = false;
  std::vector<int64_t> shape;  // -1 for a dynamic length.

  // Triton's pointers are vectors of any length, which an array of any shape can be.
  std::vector<uint64_t> shape_for(const std::vector<uint64_t>& given) const {
    return shape.size() == 1 ? std::vector{element_count(given)} : given;
  }
};

// It takes the address of each scalar. A memref is two pointers, an offset, sizes and strides.
using KernelEntry = void (*)(void** arguments);

// A function of scalars that the runtime computes. Without a name, it converts a float.
struct ComputedCall {
  std::string name;
  std::vector<std::string> types;  // The result's is last.
  engine::Site site = 0;
};

struct CompiledKernel {
  std::vector<std::string> errors;  // If there are any, the rest is not to be used.
  std::vector<std::string> warnings;
  std::string name;
  std::vector<KernelParameter> parameters;
  bool has_prints = false;  // Also if they were removed.

  // A kernel that was split has both of the first two, and a mixed one that was not has the last.
  KernelEntry cube = nullptr;
  KernelEntry vector = nullptr;
  KernelEntry whole = nullptr;

  bool may_wait = false;  // A program may wait for another.
  bool writes_by_address = false;
  std::vector<engine::Place> places;  // The first is the kernel's own.
  std::vector<ComputedCall> computed_calls;
  std::shared_ptr<void> code;  // Keeps the entries alive.

  uint32_t cores_of_a_program() const { return cube != nullptr && vector != nullptr ? 2 : 1; }
};

struct CompileRequest {
  std::string path;
  std::string text;
  std::string kernel;  // Empty for the only one.
  bool prints = false;
  bool splits = true;
  engine::Checks checks;
  void* (*find_function)(std::string_view name) = nullptr;  // Null for those of the C library.
};

using Compile = void(const CompileRequest& request, CompiledKernel& kernel);
constexpr const char* compile_symbol = "limn_compile_kernel";

}  // namespace limn::launch
