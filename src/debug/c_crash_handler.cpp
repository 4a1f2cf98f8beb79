#include "limn/debug.hpp"

// It is apart from the other C functions so that only its callers link the handler.
bool limn_install_crash_handler(const limn_crash_options* options) {
  const limn_crash_options given = options != nullptr ? *options : limn_crash_options();
  limn::debug::CrashOptions chosen{.json = given.json, .all_threads = given.all_threads};
  if (given.descriptor != 0) {
    chosen.descriptor = given.descriptor;
  }
  if (given.time_limit_ms != 0) {
    chosen.time_limit = std::chrono::milliseconds(given.time_limit_ms);
  }
  return limn::debug::install_crash_handler(chosen);
}
