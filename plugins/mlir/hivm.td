// The part of AscendNPU IR's `hivm` dialect that printing meets. docs/mlir.md lists the ops.

include "mlir/IR/BuiltinAttributes.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def HivmDialect : Dialect {
  let name = "hivm";
  let cppNamespace = "::limn::hivm";
  let useDefaultAttributePrinterParser = 1;
  let usePropertiesForAttributes = 0;
}

class HivmEnum<string name, list<string> words>
    : I32EnumAttr<name, name, !foreach(place, !range(words),
                                       I32EnumAttrCase<words[place], place>)> {
  let cppNamespace = "::limn::hivm";
  let genSpecializedAttr = 0;
}

class HivmEnumAttr<EnumAttrInfo info, string mnemonic> : EnumAttr<HivmDialect, info, mnemonic> {
  let assemblyFormat = "`<` $value `>`";
}

def CoreType : HivmEnum<"CoreType", ["CUBE", "VECTOR", "CUBE_OR_VECTOR"]>;
def FunctionCore : HivmEnum<"FunctionCore", ["AIC", "AIV", "MIX"]>;
def AddressSpace : HivmEnum<"AddressSpace", ["gm", "cbuf", "ca", "cb", "cc", "ub"]>;
def Pipe : HivmEnum<"Pipe", ["PIPE_S", "PIPE_V", "PIPE_M", "PIPE_MTE1", "PIPE_MTE2", "PIPE_MTE3",
                             "PIPE_FIX", "PIPE_ALL"]>;
def Event : HivmEnum<"Event", !foreach(number, !range(8), "EVENT_ID" # number)>;
def DmaMode : HivmEnum<"DmaMode", ["nz2nd"]>;
def BarrierMode : HivmEnum<"BarrierMode", ["ALL", "ALL_CUBE", "ALL_VECTOR", "ALL_SUB_VECTOR"]>;
def Narrowing : HivmEnum<"Narrowing", ["NO_QUANT", "F322F16", "F322BF16"]>;

// Some of these words are C++'s own.
defvar atomic_words = ["none", "add", "max", "min", "and", "or", "xor", "umax", "umin"];
def AtomicKind : I32EnumAttr<"AtomicKind", "AtomicKind", !foreach(place, !range(atomic_words),
    I32EnumAttrCase<!toupper(atomic_words[place]), place, atomic_words[place]>)> {
  let cppNamespace = "::limn::hivm";
  let genSpecializedAttr = 0;
}

def CoreTypeAttr : HivmEnumAttr<CoreType, "tcore_type">;
def FunctionCoreAttr : HivmEnumAttr<FunctionCore, "func_core_type">;
def AddressSpaceAttr : HivmEnumAttr<AddressSpace, "address_space">;
def PipeAttr : HivmEnumAttr<Pipe, "pipe">;
def EventAttr : HivmEnumAttr<Event, "event">;
def DmaModeAttr : HivmEnumAttr<DmaMode, "dma_mode">;
def BarrierModeAttr : HivmEnumAttr<BarrierMode, "sync_block_mode">;
def NarrowingAttr : HivmEnumAttr<Narrowing, "fixpipe_pre_quant_mode">;
def AtomicKindAttr : HivmEnumAttr<AtomicKind, "atomic_kind">;

def ModuleCoreAttr : AttrDef<HivmDialect, "ModuleCore"> {
  let mnemonic = "module_core_type";
  let parameters = (ins EnumParameter<FunctionCore>:$value);
  let assemblyFormat = "`<` $value `>`";
}

def TensorOrMemRef : AnyTypeOf<[AnyRankedTensor, AnyMemRef]>;

class HivmOp<string mnemonic, list<Trait> traits = []> : Op<HivmDialect, "hir." # mnemonic, traits>;

// Printing.

def DebugOp : HivmOp<"debug"> {
  let summary = "Prints a value, or asserts that all of it is true";
  let arguments = (ins StrAttr:$debugtype, StrAttr:$prefix, BoolAttr:$hex,
                       OptionalAttr<CoreTypeAttr>:$tcoretype, UnitAttr:$is_unsigned,
                       AnyType:$value);
  let assemblyFormat = "attr-dict $value `:` type($value)";
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    bool isAssert() { return getDebugtype() == "assert"; }
  }];
}

def InitDebugOp : HivmOp<"init_debug"> {
  let assemblyFormat = "attr-dict";
}

def FinishDebugOp : HivmOp<"finish_debug"> {
  let assemblyFormat = "attr-dict";
}

// Data. An op whose target is a tensor gives the new tensor as its result.

class MoveOp<string mnemonic, dag attributes = (ins), string clauses = ""> : HivmOp<mnemonic> {
  let arguments = !con((ins Arg<TensorOrMemRef, "", [MemRead]>:$source,
                            Arg<TensorOrMemRef, "", [MemWrite]>:$target), attributes);
  let results = (outs Optional<AnyRankedTensor>:$result);
  let assemblyFormat = [{
    attr-dict `ins` `(` $source `:` type($source) `)` `outs` `(` $target `:` type($target) `)`
  }] # clauses # "(`->` type($result)^)?";
  let hasVerifier = 1;
}

def LoadOp : MoveOp<"load",
    (ins OptionalAttr<BoolAttr>:$init_out_buffer,
         OptionalAttr<BoolAttr>:$may_implicit_transpose_with_last_axis), [{
      (`init_out_buffer` `=` $init_out_buffer^)?
      (`may_implicit_transpose_with_last_axis` `=` $may_implicit_transpose_with_last_axis^)?
    }]> {
  let summary = "Copies from global memory";
}

def StoreOp : MoveOp<"store", (ins OptionalAttr<AtomicKindAttr>:$atomic_kind),
                     "(`atomic` `=` $atomic_kind^)?"> {
  let summary = "Copies to global memory, or combines with what is there";
}

def Nz2NdOp : MoveOp<"nz2nd"> {
  let summary = "Copies from the cube core's L1 to global memory";
}

def FixpipeOp : MoveOp<"fixpipe", (ins UnitAttr:$enable_nz2nd, OptionalAttr<DmaModeAttr>:$dma_mode,
                                       OptionalAttr<NarrowingAttr>:$pre_quant)> {
  let summary = "Copies a product out of the cube core's accumulator, perhaps to a narrower type";
}

class ProductOp<string mnemonic> : HivmOp<mnemonic> {
  let description = [{
    Adds the product of the first `m` rows and `k` columns of `a`, and `k` rows and `n` columns of
    `b`, to `c`. If `clears` is true, `c` is set to 0 first.
  }];
  let arguments = (ins Arg<TensorOrMemRef, "", [MemRead]>:$a, Arg<TensorOrMemRef, "", [MemRead]>:$b,
                       I1:$clears, Index:$m, Index:$k, Index:$n,
                       Arg<TensorOrMemRef, "", [MemRead, MemWrite]>:$c,
                       Variadic<I64>:$sync_related_args,
                       OptionalAttr<BoolAttr>:$fixpipe_already_inserted);
  let results = (outs Optional<AnyRankedTensor>:$result);
  let assemblyFormat = [{
    attr-dict `ins` `(` $a `,` $b `,` $clears `,` $m `,` $k `,` $n `:`
    type($a) `,` type($b) `,` type($clears) `,` type($m) `,` type($k) `,` type($n) `)`
    `outs` `(` $c `:` type($c) `)`
    (`sync_related_args` `(` $sync_related_args^ `:` type($sync_related_args) `)`)?
    (`->` type($result)^)?
  }];
  let hasVerifier = 1;
}

def MmadOp : ProductOp<"mmadL1">;
def BatchMmadOp : ProductOp<"batchMmadL1">;

// Order between the pipes of one core.

class PipeFlagOp<string mnemonic> : HivmOp<mnemonic> {
  let arguments = (ins PipeAttr:$set_pipe, PipeAttr:$wait_pipe, EventAttr:$event);
  let assemblyFormat = "`[` $set_pipe `,` $wait_pipe `,` $event `]` attr-dict";
}

def SetFlagOp : PipeFlagOp<"set_flag">;
def WaitFlagOp : PipeFlagOp<"wait_flag">;

def PipeBarrierOp : HivmOp<"pipe_barrier"> {
  let arguments = (ins PipeAttr:$pipe);
  let assemblyFormat = "`[` $pipe `]` attr-dict";
}

// Order between the two cores. `core` runs the op. Each wait takes up one set by the other core.

class CoreFlagOp<string mnemonic> : HivmOp<mnemonic> {
  let arguments = (ins CoreTypeAttr:$core, PipeAttr:$set_pipe, PipeAttr:$wait_pipe, I64Attr:$flag,
                       Optional<I64>:$ffts_base_addr);
  let assemblyFormat = [{
    `[` $core `,` $set_pipe `,` $wait_pipe `]` `flag` `=` $flag
    (`ffts_base_addr` `=` $ffts_base_addr^)? attr-dict
  }];
  let hasVerifier = 1;
}

def SyncBlockSetOp : CoreFlagOp<"sync_block_set">;
def SyncBlockWaitOp : CoreFlagOp<"sync_block_wait">;

// Order between programs.

def SyncBlockOp : HivmOp<"sync_block"> {
  let summary = "Waits until all programs have come to it";
  let arguments = (ins BarrierModeAttr:$mode, OptionalAttr<Builtin_IntegerAttr>:$flag,
                       OptionalAttr<PipeAttr>:$tcube_pipe, OptionalAttr<PipeAttr>:$tvector_pipe);
  let assemblyFormat = [{
    `[` $mode (`,` $flag^)? `]` (`tcube_pipe` `=` $tcube_pipe^)?
    (`tvector_pipe` `=` $tvector_pipe^)? attr-dict
  }];
}

def PointerCastOp : HivmOp<"pointer_cast", [Pure]> {
  let summary = "Gives the global memory at an address";
  let arguments = (ins I64:$address, Variadic<Index>:$sizes);
  let results = (outs MemRefRankOf<[AnyType], [1]>:$result);
  let assemblyFormat = "`(` $address `)` (`[` $sizes^ `]`)? attr-dict `:` type($result)";
}
