#include "signature.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/IR/TypeUtilities.h>

#include "element_types.h"
#include "kernel_attributes.h"

namespace limn::ir {
namespace {

using namespace mlir;
using Role = launch::KernelParameter::Role;

constexpr uint32_t grid_axes = 3;

bool is_marked_kernel(func::FuncOp function) {
  return function->hasAttr("global_kernel") || function->hasAttr("hacc.entry");
}

Role role_of(func::FuncOp function, uint32_t index) {
  for (const StringRef key : {"WorkspaceArgIdx", "SyncBlockLockArgIdx"}) {
    const auto place = function->getAttrOfType<IntegerAttr>(key);
    if (place && place.getValue() == index) {
      return Role::scratch;
    }
  }
  if (const auto kind = function.getArgAttrOfType<hacc::ArgumentTypeAttr>(index, "hacc.arg_type")) {
    return isa<MemRefType>(function.getArgumentTypes()[index]) ? Role::scratch : Role::unused;
  }
  const uint32_t from_end = function.getNumArguments() - index;
  if (!function->hasAttr("global_kernel") || from_end > 2 * grid_axes) {
    return Role::own;
  }
  return from_end > grid_axes ? Role::grid_size : Role::program_id;
}

bool has_grid_parameters(func::FuncOp function) {
  const ArrayRef<Type> types = function.getArgumentTypes();
  return types.size() >= 2 * grid_axes &&
         llvm::all_of(types.take_back(2 * grid_axes), [](Type each) { return each.isInteger(32); });
}

std::optional<launch::KernelParameter> describe(func::FuncOp function, BlockArgument argument) {
  const uint32_t index = argument.getArgNumber();
  const auto array = dyn_cast<MemRefType>(argument.getType());
  // NumPy has no 8-bit floats, so an array has their bits.
  const bool has_fp8 =
      array && isa<FloatType>(array.getElementType()) && array.getElementTypeBitWidth() == 8;
  const auto element = has_fp8
                           ? ElementType::u8
                           : element_type_of(array ? array.getElementType() : argument.getType());
  const Role role = role_of(function, index);
  const bool is_vector = array && array.getRank() == 1;
  if (!element || (array && !array.getLayout().isIdentity()) ||
      (role == Role::scratch && !is_vector)) {
    emitError(argument.getLoc(), "a launch has no value for a parameter of type ")
        << argument.getType();
    return std::nullopt;
  }
  launch::KernelParameter parameter{
      .role = role,
      .axis = (grid_axes - ((function.getNumArguments() - index) % grid_axes)) % grid_axes,
      .element = *element,
      .is_array = array != nullptr};
  llvm::raw_string_ostream(parameter.type_text) << argument.getType();
  if (const auto name = dyn_cast<NameLoc>(argument.getLoc())) {
    parameter.name = name.getName().str();
  }
  for (const int64_t length : array ? array.getShape() : ArrayRef<int64_t>()) {
    parameter.shape.push_back(ShapedType::isDynamic(length) ? -1 : length);
  }
  return parameter;
}

}  // namespace

StringRef kernel_name_of(func::FuncOp function) {
  StringRef name = function.getName();
  if (function->hasAttr("hivm.part_of_mix") && !name.consume_back(cube_suffix)) {
    name.consume_back(vector_suffix);
  }
  return name;
}

SmallVector<func::FuncOp> find_kernel(ModuleOp module, StringRef name) {
  const bool has_marks = llvm::any_of(module.getOps<func::FuncOp>(), is_marked_kernel);
  llvm::MapVector<StringRef, SmallVector<func::FuncOp>> kernels;
  for (func::FuncOp function : module.getOps<func::FuncOp>()) {
    if (!function.isDeclaration() &&
        (has_marks ? is_marked_kernel(function) : function.isPublic())) {
      kernels[kernel_name_of(function)].push_back(function);
    }
  }
  if (kernels.contains(name) || (name.empty() && kernels.size() == 1)) {
    return name.empty() ? kernels.front().second : kernels[name];
  }
  InFlightDiagnostic error = emitError(UnknownLoc::get(module.getContext()));
  if (kernels.empty()) {
    error << "has no kernel";
  } else {
    error << (name.empty() ? "has several kernels" : "has no kernel '" + name.str() + "'")
          << "; --kernel takes one of: " << llvm::join(llvm::make_first_range(kernels), ", ");
  }
  return {};
}

void adapt_triton_shared(func::FuncOp function) {
  OpBuilder builder(function.getBody());
  for (BlockArgument argument : function.getArguments()) {
    if (const auto type = dyn_cast<UnrankedMemRefType>(argument.getType())) {
      argument.setType(MemRefType::get({ShapedType::kDynamic}, type.getElementType()));
      auto unranked = builder.create<memref::CastOp>(argument.getLoc(), type, argument);
      argument.replaceAllUsesExcept(unranked, unranked);
      if (has_grid_parameters(function)) {
        function->setAttr("global_kernel", builder.getStringAttr("local"));
      }
    }
  }
  function.setType(
      builder.getFunctionType(function.front().getArgumentTypes(), function.getResultTypes()));
}

std::optional<std::vector<launch::KernelParameter>> parameters_of(func::FuncOp function) {
  if (function.getNumResults() != 0) {
    function.emitError("a kernel returns nothing");
    return std::nullopt;
  }
  if (function->hasAttr("global_kernel") && !has_grid_parameters(function)) {
    function.emitError("a global_kernel ends with six i32 parameters: the grid's size and the ")
        << "program's id";
    return std::nullopt;
  }
  std::vector<launch::KernelParameter> parameters;
  for (const BlockArgument argument : function.getArguments()) {
    const std::optional<launch::KernelParameter> parameter = describe(function, argument);
    if (!parameter) {
      return std::nullopt;
    }
    parameters.push_back(*parameter);
  }
  return parameters;
}

}  // namespace limn::ir
