include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def MemRefExtDialect : Dialect {
  let name = "memref_ext";
  let cppNamespace = "::limn::memref_ext";
  let usePropertiesForAttributes = 0;
}

def AllocWorkspaceOp : Op<MemRefExtDialect, "alloc_workspace"> {
  let summary = "Gives a program some global memory of its own";
  let description = [{
    Ops with the same `slot` give the same memory. That is how the halves of a kernel share it.
  }];
  let arguments = (ins OptionalAttr<I64Attr>:$slot);
  let results = (outs Res<AnyStaticShapeMemRef, "", [MemAlloc]>:$result);
  let assemblyFormat = "`(` `)` attr-dict `:` type($result)";
}
