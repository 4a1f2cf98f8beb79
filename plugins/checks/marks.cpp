#include "checks/marks.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "sim/checks/mark_format.h"

namespace limn::checks {
namespace {

using sim::MarkKind;

constexpr const char* slot_name_key = "limn.variable";

Variable variable_declared_as(const llvm::DIVariable& declared) {
  return {.name = declared.getName().str(),
          .file = llvm::sys::path::filename(declared.getFilename()).str(),
          .line = declared.getLine()};
}

std::string texts_of(const Variable& variable) {
  return variable.name + '\0' + variable.file + '\0' + variable.symbol + '\0';
}

// The mark is on the last instruction. Its texts are written as numbers, since inline assembly
// gives many characters a meaning.
std::string assembly_of(MarkKind kind, const char* instruction, const Variable& variable,
                        const char* target = "0") {
  std::vector<std::string> bytes;
  for (const unsigned char each : texts_of(variable)) {
    bytes.push_back(llvm::utostr(each));
  }
  const std::string label = ".Llimn_mark${:uid}";
  return llvm::formatv(
      "{0}: {1}\n.pushsection .limn_marks,\"\",@progbits\n"
      ".4byte {2},{3},{0},{4},{5},{6},{7}\n.byte {8}\n.popsection",
      label, instruction, sim::mark_version, static_cast<int>(kind), target, variable.size,
      variable.line, variable.has_structure ? 1 : 0, llvm::join(bytes, ","));
}

// An assembly statement with a result has no other effect, so the optimiser may drop it.
llvm::CallInst* add_assembly(llvm::IRBuilder<>& builder, llvm::Type* result,
                             const std::string& text, const char* constraints,
                             llvm::ArrayRef<llvm::Value*> operands) {
  std::vector<llvm::Type*> types;
  for (const llvm::Value* operand : operands) {
    types.push_back(operand->getType());
  }
  auto* type = llvm::FunctionType::get(result, types, /*isVarArg=*/false);
  llvm::CallInst* call = builder.CreateCall(
      llvm::InlineAsm::get(type, text, constraints, /*hasSideEffects=*/result->isVoidTy()),
      operands);
  call->setDoesNotThrow();
  call->addFnAttr(llvm::Attribute::WillReturn);
  if (!result->isVoidTy()) {
    call->setDoesNotAccessMemory();
  }
  if (llvm::StringRef(constraints).contains("*m")) {
    call->addParamAttr(0, llvm::Attribute::get(builder.getContext(), llvm::Attribute::ElementType,
                                               builder.getInt8Ty()));
  }
  return call;
}

// The linker script puts this section with the one that the assembly fills.
void add_record(llvm::Module& module, MarkKind kind, llvm::Constant* address,
                llvm::Constant* target, const Variable& variable) {
  llvm::LLVMContext& context = module.getContext();
  const auto word = [&](uint64_t number) {
    return llvm::ConstantInt::get(llvm::Type::getInt32Ty(context), number);
  };
  llvm::Constant* fields = llvm::ConstantStruct::getAnon(
      {word(sim::mark_version), word(static_cast<int>(kind)), address, target, word(variable.size),
       word(variable.line), word(variable.has_structure ? 1 : 0),
       llvm::ConstantDataArray::getString(context, texts_of(variable), /*AddNull=*/false)},
      /*Packed=*/true);
  auto* record = llvm::cast<llvm::GlobalVariable>(module.getOrInsertGlobal(
      "limn_detail_mark." + llvm::utostr(module.global_size()), fields->getType()));
  record->setInitializer(fields);
  record->setConstant(true);
  record->setLinkage(llvm::GlobalValue::PrivateLinkage);
  record->setSection(".limn_data_marks");
  record->setAlignment(llvm::Align(1));
  llvm::appendToCompilerUsed(module, record);
}

}  // namespace

// A slot may also hold only the address of a variable, or several variables that are its parts.
const llvm::DILocalVariable* name_slot(llvm::AllocaInst& slot) {
  llvm::SmallVector<llvm::DbgVariableRecord*> records = llvm::at::getDVRAssignmentMarkers(&slot);
  llvm::append_range(records, llvm::findDVRDeclares(&slot));
  if (records.size() != 1 || records[0]->getExpression()->getNumElements() != 0 ||
      records[0]->getVariable()->isArtificial() || records[0]->getVariable()->getName().empty()) {
    return nullptr;
  }
  slot.setMetadata(slot_name_key, records[0]->getVariable());
  return records[0]->getVariable();
}

Variable variable_of(const llvm::AllocaInst& slot) {
  const auto* declared = llvm::cast_or_null<llvm::DIVariable>(slot.getMetadata(slot_name_key));
  Variable variable = declared != nullptr ? variable_declared_as(*declared) : Variable();
  const llvm::Type* element = slot.getAllocatedType();
  while (element->isArrayTy()) {
    element = element->getArrayElementType();
  }
  variable.has_structure = element->isStructTy();
  if (const auto size = slot.getAllocationSize(slot.getDataLayout())) {
    variable.size = size->getKnownMinValue();
  }
  return variable;
}

Variable variable_of(const llvm::GlobalVariable& global) {
  llvm::SmallVector<llvm::DIGlobalVariableExpression*, 1> declarations;
  global.getDebugInfo(declarations);
  Variable variable;
  if (!declarations.empty()) {
    variable = variable_declared_as(*declarations[0]->getVariable());
  } else if (global.getName().starts_with("__const.")) {
    // A local array that is only read is replaced by its initializer, `__const.FUNCTION.NAME`.
    variable.name = global.getName().split('.').second.split('.').second.split('.').first;
  } else if (!global.hasPrivateLinkage()) {
    variable.name = llvm::demangle(global.getName());
  }
  if (global.isDeclarationForLinker() || global.isInterposable()) {
    variable.symbol = global.getName();
  } else {
    variable.size = global.getDataLayout().getTypeAllocSize(global.getValueType());
  }
  return variable;
}

bool has_bounds(const llvm::GlobalVariable& global) {
  return !global.isThreadLocal() && !global.hasExternalWeakLinkage();
}

llvm::Value* size_of(llvm::IRBuilder<>& builder, llvm::AllocaInst& slot) {
  const uint64_t element = slot.getDataLayout().getTypeAllocSize(slot.getAllocatedType());
  return builder.CreateMul(builder.CreateZExtOrTrunc(slot.getArraySize(), builder.getInt32Ty()),
                           builder.getInt32(element));
}

// These are the instructions that the compiler would use for the address anyway. `.insn` spells an
// `addi` whose operand is written as a place in memory, such as `16(sp)`.
llvm::Value* mark_pointer(llvm::IRBuilder<>& builder, llvm::Value& variable) {
  llvm::Type* pointer = variable.getType();
  if (auto* global = llvm::dyn_cast<llvm::GlobalVariable>(&variable)) {
    const std::string text =
        assembly_of(MarkKind::global_pointer, "addi $0, $0, %lo($1)", variable_of(*global), "$1");
    return add_assembly(builder, pointer, "lui $0, %hi($1)\n" + text, "=r,s", global);
  }
  auto& slot = llvm::cast<llvm::AllocaInst>(variable);
  if (llvm::isa<llvm::Constant>(slot.getArraySize())) {
    const std::string text =
        assembly_of(MarkKind::local_pointer, ".insn i 0x13, 0, $0, $1", variable_of(slot));
    return add_assembly(builder, pointer, text, "=r,*m", &slot);
  }
  const std::string text =
      assembly_of(MarkKind::local_pointer, "add zero, $0, $2", variable_of(slot));
  return add_assembly(builder, pointer, text, "=r,0,r", {&slot, size_of(builder, slot)});
}

// All ones are a NaN and a bad address, so the bug shows even without the checks.
llvm::CallInst* mark_unset_register(llvm::IRBuilder<>& builder, const Variable& variable) {
  return add_assembly(builder, builder.getInt32Ty(),
                      assembly_of(MarkKind::unset_register, "li $0, -1", variable), "=r", {});
}

void mark_unset_memory(llvm::IRBuilder<>& builder, llvm::Value* start, llvm::Value* size,
                       const Variable& variable) {
  Variable part = variable;
  if (const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(size)) {
    part.size = constant->getZExtValue();
    const std::string text = assembly_of(MarkKind::unset_memory, ".insn i 0x13, 0, zero, $0", part);
    add_assembly(builder, builder.getVoidTy(), text, "=*m,~{memory}", start);
    return;
  }
  add_assembly(builder, builder.getVoidTy(),
               assembly_of(MarkKind::unset_memory, "add zero, $0, $1", part), "r,r,~{memory}",
               {start, builder.CreateZExtOrTrunc(size, builder.getInt32Ty())});
}

void mark_stored_pointer(llvm::GlobalVariable& holder, uint64_t offset,
                         llvm::GlobalVariable& target) {
  llvm::IRBuilder<> builder(holder.getContext());
  auto* place = llvm::cast<llvm::Constant>(builder.CreatePtrAdd(&holder, builder.getInt32(offset)));
  add_record(*holder.getParent(), MarkKind::stored_pointer, place, &target, variable_of(target));
}

void mark_unit(llvm::Module& module, bool is_optimised) {
  llvm::Constant* nowhere = llvm::IRBuilder<>(module.getContext()).getInt32(0);
  add_record(module, is_optimised ? MarkKind::optimised_unit : MarkKind::unoptimised_unit, nowhere,
             nowhere, {});
}

}  // namespace limn::checks
