// The attributes with which Ascend's compiler describes a device and a kernel.

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/DataLayoutInterfaces.td"

def HaccDialect : Dialect {
  let name = "hacc";
  let cppNamespace = "::limn::hacc";
  let useDefaultAttributePrinterParser = 1;
}

class WordAttr<string name, string word> : AttrDef<HaccDialect, name> {
  let mnemonic = word;
  let parameters = (ins StringRefParameter<>:$word);
  let assemblyFormat = "`<` custom<Word>($word) `>`";
}

def ArgumentTypeAttr : WordAttr<"ArgumentType", "arg_type">;
def FunctionKindAttr : WordAttr<"FunctionKind", "function_kind">;
def HostFunctionTypeAttr : WordAttr<"HostFunctionType", "host_func_type">;

def TargetAttr : AttrDef<HaccDialect, "Target"> {
  let mnemonic = "target";
  let parameters = (ins StringRefParameter<>:$device);
  let assemblyFormat = "`<` $device `>`";
}

def VersionAttr : AttrDef<HaccDialect, "Version"> {
  let mnemonic = "hivmc_version";
  let parameters = (ins StringRefParameter<>:$version);
  let assemblyFormat = "`<` $version `>`";
}

def DeviceSpecAttr : AttrDef<HaccDialect, "DeviceSpec", [TargetDeviceSpecInterface]> {
  let mnemonic = "target_device_spec";
  let parameters = (ins ArrayRefParameter<"::mlir::DataLayoutEntryInterface">:$entries);
  let assemblyFormat = "`<` $entries `>`";
  let extraClassDeclaration = [{
    // The interface has this since MLIR 20.
    ::llvm::FailureOr<::mlir::Attribute> query(::mlir::DataLayoutEntryKey key) const {
      for (const ::mlir::DataLayoutEntryInterface entry : getEntries()) {
        if (entry.getKey() == key) {
          return entry.getValue();
        }
      }
      return ::llvm::failure();
    }
  }];
}
