#include <llvm/ADT/TypeSwitch.h>

#include "dialects.h"
#include "word_syntax.h"

#define GET_ATTRDEF_CLASSES
#include "hfusion_attributes.cpp.inc"

void limn::hfusion::HfusionDialect::add_attributes() {
  addAttributes<AtomicKindAttr, RoundModeAttr>();
}
