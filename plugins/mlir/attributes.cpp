// MLIR's passes drop the attributes that an op does not define, though Ascend's compiler may
// compute something else because of one. So each is looked at before any pass can drop it.

#include <llvm/ADT/StringSet.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/IR/TypeUtilities.h>

#include <array>

#include "passes.h"

namespace limn::ir {
namespace {

using namespace mlir;

// Limn's passes read these. A name that ends in `*` stands for all that start so.
constexpr std::array obeyed_names = {
    // Of kernels.
    "SyncBlockLockArgIdx", "WorkspaceArgIdx", "global_kernel", "mix_mode", "hacc.*",
    "hivm.func_core_type", "hivm.part_of_mix",
    // Of prints and asserts.
    "hex", "isSigned", "msg", "prefix",
    // Of values.
    "UseIndexInput", "axis", "operandSegmentSizes", "saturate_dst_unsigned",
    "saturate_src_unsigned", "soft_simd_mode", "was_bool_to_int8"};

// These change where, when or how fast the device computes a value, and never the value.
constexpr std::array hint_names = {
    // Triton's promises and options.
    "llvm.loop_annotation", "llvm.readnone", "noinline", "tt.constancy*", "tt.contiguity*",
    "tt.disable_licm", "tt.disallow_acc_multi_buffer", "tt.divisibility*", "tt.flatten",
    "tt.loop_unroll_factor", "tt.max_divisibility", "tt.num_stages", "tt.tensor_kind",
    "tt.warp_specialize",
    // The promises that later versions of MLIR let an op make.
    "exact", "fastmath*", "isExact", "nneg", "nonNeg", "op_bundle_*", "overflow<*", "overflowFlags",
    // The adapter's notes on what it made an op from. The op says the same.
    "DataUse", "DiscreteMask", "DiscreteMemAccess", "ExtractedLoadOrStore", "GenericAtomicRMW",
    "MemSemantic", "MemSyncScope", "Software", "index_select_simd", "tt.from_make_range",
    "tt.make_range_*",
    // Memory and layouts.
    "MayImplicitTransposeWithLastAxis", "address_space", "buffer_size_in_byte", "dot_pad_only_k",
    "effects", "eviction_policy", "hfusion.multi_buffer", "hfusion.stride_align_*",
    "hivm.multi_buffer", "hivm.stride_align_*", "mayDiscretememaccess", "maybeUnCollapsibleReshape",
    "mem_unique", "memref.memref_as_ptr",
    // Schedules, and descriptions of the device.
    "bind_sub_block", "cv_pipeline_lazy_load", "dlti.*", "finishInserted",
    "hivm.disable_auto_tile_and_bind_subblock", "hivm.module_core_type", "hivm.parallel_loop",
    "hivm.tile_mix_*", "hivm.unlikely_condition", "linalg.memoized_indexing_maps",
    "logical_block_num", "parallel_mode", "tiling_dim_mapping"};

struct Refusal {
  StringRef name;
  StringRef effect;
};

constexpr std::array refusals = {
    Refusal{"bitwise_mask", "makes a selection take one bit of its mask for each element"},
    Refusal{"cast", "chooses how the operands are widened"},
    Refusal{"enable_fast_tf32_mul", "multiplies with less precision"},
    Refusal{"enable_i4", "reads each byte as two 4-bit numbers"},
    Refusal{"indexing_maps", "transposes or broadcasts the operands"},
    Refusal{"pad_const", "pads a load"}};

bool is_listed(ArrayRef<const char*> patterns, StringRef name) {
  return llvm::any_of(patterns, [&](StringRef pattern) {
    return pattern.consume_back("*") ? name.starts_with(pattern) : name == pattern;
  });
}

bool is_one_of(Attribute value, ArrayRef<StringRef> words) {
  const auto text = dyn_cast<StringAttr>(value);
  return text && llvm::is_contained(words, text.getValue());
}

// Returns nothing unless the attribute is one whose value decides if Limn can obey it.
std::optional<bool> has_obeyed_value(Operation* op, StringRef name, Attribute value) {
  if (name == "overflow_mode") {
    return isa<annotation::MarkOp>(op) && is_one_of(value, {"saturate", "trunc"});
  }
  if (name == "reduce_mode") {
    return isa<linalg::ReduceOp>(op) && is_one_of(value, {"max_with_index", "min_with_index"});
  }
  if (name == "tie_break_left" || name == "unsigned_src") {
    return is_one_of(value, {"false", "true"});
  }
  if (name == "round_mode") {
    const auto mode = dyn_cast<hfusion::RoundModeAttr>(value);
    return mode && mode.getWord() == "rint";
  }
  // The device has one lesser precision, and how it rounds to that is not in Ascend's compiler.
  if (name == "input_precision") {
    const auto is_f32 = [](Type type) { return getElementTypeOrSelf(type).isF32(); };
    return is_one_of(value, {"hf32"}) ? !llvm::all_of(op->getOperandTypes(), is_f32)
                                      : is_one_of(value, {"ieee", "tf32", "tf32x3"});
  }
  // With a larger size, one program does the work of several.
  if (name == "auto_blockify_size") {
    const auto size = dyn_cast<IntegerAttr>(value);
    return size && size.getValue().isOne();
  }
  return std::nullopt;
}

class AttributeChecker {
 public:
  LogicalResult check(Operation* op) {
    SmallVector<NamedAttribute> attributes;
    for (const NamedAttribute attribute : op->getDiscardableAttrs()) {
      if (!llvm::is_contained(op->getName().getAttributeNames(), attribute.getName())) {
        attributes.push_back(attribute);
      }
    }
    if (auto function = dyn_cast<func::FuncOp>(op)) {
      for (unsigned index = 0; index < function.getNumArguments(); ++index) {
        llvm::append_range(attributes, function_interface_impl::getArgAttrs(function, index));
      }
    }
    return failure(
        llvm::any_of(attributes, [&](NamedAttribute each) { return failed(check(op, each)); }));
  }

 private:
  LogicalResult check(Operation* op, NamedAttribute attribute) {
    const StringRef name = attribute.getName();
    if (const std::optional<bool> is_obeyed = has_obeyed_value(op, name, attribute.getValue())) {
      if (*is_obeyed) {
        return success();
      }
      return op->emitOpError("has ")
             << name << " = " << attribute.getValue()
             << ", which changes values in a way that Limn cannot reproduce";
    }
    for (const Refusal& refusal : refusals) {
      if (refusal.name == name) {
        return op->emitOpError("has ")
               << name << ", which " << refusal.effect << "; Limn cannot reproduce that";
      }
    }
    if (!is_listed(obeyed_names, name) && !is_listed(hint_names, name) &&
        reported_.insert(name).second) {
      emitWarning(op->getLoc(), "Limn does not know the attribute ")
          << attribute.getName() << " of '" << op->getName() << "', and runs the kernel without it";
    }
    return success();
  }

  llvm::StringSet<> reported_;
};

}  // namespace

LogicalResult check_kernel_attributes(ModuleOp module) {
  AttributeChecker checker;
  const WalkResult result = module.walk<WalkOrder::PreOrder>(
      [&](Operation* op) -> WalkResult { return checker.check(op); });
  return failure(result.wasInterrupted());
}

}  // namespace limn::ir
