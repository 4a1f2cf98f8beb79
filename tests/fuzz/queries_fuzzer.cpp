// What users type: addresses, and files of arguments.

#include "base/text.h"
#include "cli/llvm_options.h"
#include "cli/options.h"
#include "cli/pasted.h"
#include "harness.h"

using namespace limn;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::string storage;
  std::string_view text = decode_text_file(as_text({data, size}), storage);
  cli::split_words(text);
  std::vector<std::string_view> queries;
  while (!text.empty()) {
    cli::split_queries(take_line(text), queries);
    for (const std::string_view query : queries) {
      cli::parse_llvm_number(query);
      fuzz::require(!printable(query).contains('\x1b'));
    }
  }
  return 0;
}
