#include "cli/arguments/tolerance_input.h"

#include "cli/arguments/option_values.h"

namespace limn::cli {

void ToleranceInput::add_to(Usage& usage) {
  usage.parameters.push_back(
      {.names = "--tolerance",
       .value_name = "NUMBER",
       .help = "The largest difference between two values that does not count",
       .target = &absolute_});
  usage.parameters.push_back({.names = "--relative-tolerance",
                              .value_name = "NUMBER",
                              .help = "That much more, as a share of the second value",
                              .target = &relative_});
}

Tolerance ToleranceInput::parse() const {
  return {.absolute = parse_amount("--tolerance", absolute_, "1e-5"),
          .relative = parse_amount("--relative-tolerance", relative_, "1e-5")};
}

}  // namespace limn::cli
