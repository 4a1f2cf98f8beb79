#include <llvm/ADT/TypeSwitch.h>

#include "dialects.h"
#include "word_syntax.h"

// These are generated, and need those above.
#include "hacc_dialect.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "hacc_attributes.cpp.inc"

void limn::hacc::HaccDialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "hacc_attributes.cpp.inc"
      >();
}
