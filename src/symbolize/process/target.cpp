#include "symbolize/process/target.h"

#include "base/host/text.h"
#include "symbolize/explain.h"

namespace limn::symbolize {

std::string Target::label() const {
  std::string text;
  if (!place.gpu_arch.empty()) {
    text.append(place.gpu_arch).append(" ");
  }
  if (!shown_section.empty()) {
    text.append(shown_section).append("+");
  }
  append_hex(text, shown_address);
  return text;
}

std::optional<Error> Target::resolve(const Located& located, Frames& frames) const {
  if (binary == nullptr) {
    return problem;
  }
  place.module->resolve(place.address, located, frames);
  return explain_missing(*place.module, place.address, frames);
}

void Target::find_candidates(const Frames& frames, Frames& others) const {
  if (binary != nullptr && place.gpu_arch.empty()) {
    binary->folded().find(place.address, frames, others);
  }
}

}  // namespace limn::symbolize
