// AscendNPU IR's first form of Triton's prints, asserts, atomics and histograms.

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def HfusionDialect : Dialect {
  let name = "hfusion";
  let cppNamespace = "::limn::hfusion";
  let useDefaultAttributePrinterParser = 1;
  let usePropertiesForAttributes = 0;
  let extraClassDeclaration = "void add_attributes();";
}

class WordAttr<string name, string word> : AttrDef<HfusionDialect, name> {
  let mnemonic = word;
  let parameters = (ins StringRefParameter<>:$word);
  let assemblyFormat = "`<` custom<Word>($word) `>`";
}

// The adapter's `rint` is to the nearest, with ties to even.
def RoundModeAttr : WordAttr<"RoundMode", "round_mode">;
def AtomicKindAttr : WordAttr<"AtomicKind", "atomic_kind">;

def PrintOp : Op<HfusionDialect, "print"> {
  let summary = "Prints a scalar or a tensor after a prefix";
  let arguments = (ins StrAttr:$prefix, BoolAttr:$hex, UnitAttr:$is_unsigned, AnyType:$value);
  let assemblyFormat = "$prefix attr-dict $value `:` type($value)";
  let hasVerifier = 1;
}

def AssertOp : Op<HfusionDialect, "assert"> {
  let summary = "Records the message if any of a scalar or a tensor is 0";
  let arguments = (ins StrAttr:$msg, AnyType:$value);
  let assemblyFormat = "$msg attr-dict $value `:` type($value)";
  let hasVerifier = 1;
}

class AtomicOp<string mnemonic, dag more, string clause> : Op<HfusionDialect, mnemonic> {
  let arguments = !con((ins Arg<AnyMemRef, "", [MemRead]>:$source,
                            Arg<AnyMemRef, "", [MemRead, MemWrite]>:$target), more);
  let assemblyFormat = [{
    attr-dict `ins` `(` $source `:` type($source) `)` `outs` `(` $target `:` type($target) `)`
  }] # clause;
}

def AtomicRmwOp : AtomicOp<"atomic_rmw", (ins AtomicKindAttr:$atomic_kind),
                           "`atomic_kind` `=` $atomic_kind">;
def AtomicStoreOp : AtomicOp<"store", (ins AtomicKindAttr:$atomic_kind), "">;
def AtomicXchgOp : AtomicOp<"atomic_xchg", (ins), "">;

def HistogramOp : Op<HfusionDialect, "histogram", [Pure]> {
  let summary = "Counts the values that are 0, 1 and so on, and leaves out the others";
  let arguments = (ins RankedTensorOf<[AnySignlessInteger]>:$values, I64Attr:$bins);
  let results = (outs 1DTensorOf<[AnySignlessInteger]>:$counts);
  let assemblyFormat = "$values `,` $bins attr-dict `:` type($values) `->` type($counts)";
}
