// For `mlir-opt`, which has all of MLIR's own dialects.

#include <mlir/Tools/Plugins/DialectPlugin.h>
#include <mlir/Tools/Plugins/PassPlugin.h>

#include "passes.h"

extern "C" {

__attribute__((visibility("default"))) mlir::DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "limn", LIMN_VERSION,
          [](mlir::DialectRegistry* registry) { limn::ir::register_own_dialects(*registry); }};
}

__attribute__((visibility("default"))) mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "limn", LIMN_VERSION, limn::ir::register_passes};
}
}
