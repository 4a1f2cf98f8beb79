// AscendNPU IR's first form of Triton's prints and asserts.

include "mlir/IR/OpBase.td"

def HfusionDialect : Dialect {
  let name = "hfusion";
  let cppNamespace = "::limn::hfusion";
  let usePropertiesForAttributes = 0;
}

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
