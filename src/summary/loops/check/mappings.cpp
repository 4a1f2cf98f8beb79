#include "summary/loops/check/mappings.h"

#include <fmt/format.h>

#include "summary/loops/check/constructs.h"
#include "summary/loops/check/device_walk.h"
#include "summary/questions/questions.h"

namespace limn::summary::loops {

MappingCheck::MappingCheck(const Program& program, Findings& findings)
    : program_(program),
      findings_(findings),
      maps_by_calls_(std::ranges::any_of(program.functions, moves_data)) {}

void MappingCheck::go_through(const History& history) {
  visited_.insert(history.function);
  DeviceWalk(*this, history).run(0, history.events.size(), /*is_repeat=*/false);
}

void MappingCheck::finish(std::vector<std::string>& gaps) {
  for (const auto& [key, use] : copies_) {
    const auto& [site, name] = key;
    const bool comes_back = copies_out({.name = use.clause});
    std::string message;
    if (use.is_unknown || use.clause == "create") {
      continue;
    }
    if (!use.is_read && !use.is_written) {
      message = fmt::format("{} is copied, but the device never uses it", name);
    } else if (comes_back && !use.is_written) {
      message = fmt::format("{} is copied back, but the device never writes it; use {}", name,
                            use.is_acc ? "copyin" : "map(to:)");
    } else if (use.is_repeated && use.is_array) {
      message = fmt::format(
          "{} is copied again and again, though the host does not use it in between; keep it on "
          "the device with a data region around the loop",
          name);
    } else {
      continue;
    }
    findings_.add(site, Finding::Kind::needless_copy, name, std::move(message));
  }
  if (!unfollowed_.empty()) {
    gaps.push_back("what is done to the device's data is not followed at " + some_of(unfollowed_));
  }
}

}  // namespace limn::summary::loops
