#include "debug/linux/own_code.h"

#include <dlfcn.h>

#include "debug/image.h"

namespace limn::debug {

// Naming `dlopen` would make the linker warn about every static program.
void keep_own_code_loaded() {
  const std::optional<Image> image = find_image(reinterpret_cast<Address>(&keep_own_code_loaded));
  if (!image || image->is_program()) {
    return;
  }
  if (auto* load = reinterpret_cast<decltype(&dlopen)>(dlsym(RTLD_DEFAULT, "dlopen"))) {
    load(image->name().data(), RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  }
}

}  // namespace limn::debug
