#pragma once

#include "object/environment.h"

namespace limn::cli {

// Fetches debug files from the servers in DEBUGINFOD_URLS. Null if that is not set.
// elfutils' client library is loaded at the first fetch.
object::Fetcher* debuginfod_fetcher();

}  // namespace limn::cli
