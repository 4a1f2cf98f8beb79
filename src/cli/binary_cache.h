#pragma once

#include <expected>
#include <map>
#include <mutex>
#include <string>

#include "cli/binary.h"

namespace limn::cli {

// The binaries that queries name, each opened once. Any thread may use it.
class BinaryCache {
 public:
  explicit BinaryCache(const BinaryOptions& options) : options_(options) {}

  // The error starts with the path.
  std::expected<Binary*, std::string> get(std::string_view path);

 private:
  const BinaryOptions& options_;
  std::mutex mutex_;
  std::map<std::string, std::expected<std::unique_ptr<Binary>, std::string>, std::less<>> binaries_;
};

}  // namespace limn::cli
