#include "query/steps/user_code.h"

#include <ranges>
#include <set>

namespace limn::query {

UserCode::UserCode(const trace::Catalog& catalog) {
  std::set<std::string_view> with_text;
  std::set<std::string_view> with_lines;
  for (const trace::Site& site : catalog.sites()) {
    if (!site.place->line_text.empty()) {
      with_text.insert(site.function());
    }
    if (!site.place->frames.empty() && !site.place->frames[0].file.empty()) {
      with_lines.insert(site.function());
    }
  }
  const std::set<std::string_view>& own = with_text.empty() ? with_lines : with_text;
  for (const trace::Site& site : catalog.sites()) {
    is_library_.push_back(!own.empty() && !own.contains(site.function()));
  }
}

const trace::Call* UserCode::find_own_call(const trace::CallStack& calls) const {
  for (const trace::Call& call : std::views::reverse(calls.inner())) {
    if (call.is_trap) {
      break;
    }
    if (!is_library(*call.site)) {
      return &call;
    }
  }
  return nullptr;
}

}  // namespace limn::query
