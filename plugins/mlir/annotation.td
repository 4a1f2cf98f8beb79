include "mlir/IR/OpBase.td"

def AnnotationDialect : Dialect {
  let name = "annotation";
  let cppNamespace = "::limn::annotation";
  let usePropertiesForAttributes = 0;
}

def MarkOp : Op<AnnotationDialect, "mark"> {
  let summary = "Gives Ascend's compiler a hint about a value, which Limn passes over";
  let arguments = (ins AnyType:$value);
  let assemblyFormat = "$value attr-dict `:` type($value)";
}
