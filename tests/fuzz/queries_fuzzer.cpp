// What users type: addresses, files of arguments, saved memory maps and traces.

#include <tuple>

#include "base/host/decoded_text.h"
#include "base/host/error.h"
#include "base/host/text.h"
#include "cli/stand_ins/llvm_options.h"
#include "cli/stand_ins/options.h"
#include "cli/terminal/pasted.h"
#include "harness.h"
#include "symbolize/process/backtrace_line.h"
#include "symbolize/process/markup.h"
#include "symbolize/process/process_maps.h"

using namespace limn;

namespace {

void read_markup(std::string_view line, symbolize::MarkupContext& context) {
  while (const auto element = symbolize::take_markup_element(line)) {
    std::ignore = context.add_module(*element);
    std::ignore = context.add_mapping(*element);
    std::ignore = context.find(*element);
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const DecodedText decoded(as_text({data, size}));
  std::string_view text = decoded.view();
  cli::split_words(text);
  try {
    symbolize::ProcessMaps(text, "input").find(0x1000);
  } catch (const Error& error) {
    fuzz::require(std::string_view(error.what()).starts_with("input:"));
  }
  std::vector<std::string_view> queries;
  symbolize::MarkupContext context;
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    symbolize::parse_backtrace_line(line);
    read_markup(line, context);
    cli::split_queries(line, queries);
    for (const std::string_view query : queries) {
      cli::parse_llvm_number(query);
      fuzz::require(!printable(query).contains('\x1b'));
    }
  }
  return 0;
}
