#pragma once

namespace limn::debug {

// Has `std::terminate` write a crash report, and starts to record where exceptions are thrown.
void install_terminate_handler();

}  // namespace limn::debug
