#pragma once

namespace limn::debug {

// If Limn is part of a library, handlers and destructors are about to point into it, so it must
// stay.
void keep_own_code_loaded();

}  // namespace limn::debug
