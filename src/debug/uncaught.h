#pragma once

namespace limn::debug {

// Has `std::terminate` write a crash report, and throws recorded for it.
void install_terminate_handler();

}  // namespace limn::debug
