#pragma once

#include "view/subject.h"

namespace limn::view {

// Serves the page and its answers on loopback until the program ends. Without a port it takes its
// usual one, or else any. A run directory is opened anew when the page is reloaded after a run.
// Throws `InputError`.
[[noreturn]] void serve(std::unique_ptr<Subject> subject, std::optional<uint16_t> port,
                        const std::function<void(const std::string& address)>& on_listening);

}  // namespace limn::view
