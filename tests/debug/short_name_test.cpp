#include "debug/short_name.h"

#include <cxxabi.h>
#include <gtest/gtest.h>

#include <chrono>
#include <deque>
#include <map>
#include <memory>
#include <queue>
#include <set>
#include <sstream>
#include <string>
#include <unordered_map>
#include <vector>

namespace {

std::string shortened(std::string_view name) {
  return std::string(limn::debug::ShortName(name).view());
}

template <typename Type>
std::string demangled() {
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(typeid(Type).name(), nullptr, nullptr, nullptr), std::free);
  return name.get();
}

// The compiler spells the type out, and its short name must be the source's text again.
#define EXPECT_AS_WRITTEN(...) EXPECT_EQ(shortened(demangled<__VA_ARGS__>()), #__VA_ARGS__)

TEST(ShortName, IsWhatTheSourceSays) {
  EXPECT_AS_WRITTEN(std::map<std::string, std::vector<std::string>>);
  EXPECT_AS_WRITTEN(std::unordered_map<char const*, std::unique_ptr<std::wstring>>);
  EXPECT_AS_WRITTEN(std::priority_queue<std::pair<int, std::set<int>>>);
  EXPECT_AS_WRITTEN(std::queue<std::ostringstream>);
  EXPECT_AS_WRITTEN(std::pair<int, std::string>);
  EXPECT_AS_WRITTEN(std::chrono::steady_clock);
}

TEST(ShortName, KeepsArgumentsThatAreNoDefaults) {
  // NOLINTBEGIN(modernize-use-transparent-functors): these types are the input.
  EXPECT_AS_WRITTEN(std::set<int, std::greater<int>>);
  EXPECT_AS_WRITTEN(std::map<int, int, std::less<long>>);
  EXPECT_AS_WRITTEN(std::priority_queue<int, std::vector<int>, std::greater<int>>);
  // NOLINTEND(modernize-use-transparent-functors)
  EXPECT_AS_WRITTEN(std::queue<int, std::vector<int>>);
  EXPECT_AS_WRITTEN(std::basic_string<char16_t>);
  for (const char* name : {"my::vector<int, std::allocator<int>>", "my::__1::run<std::byte>",
                           "my::std::vector<int, std::allocator<int>>"}) {
    EXPECT_EQ(shortened(name), name);
  }
}

TEST(ShortName, TakesTheSpellingsOfDebugInfoAndOfLibcxx) {
  EXPECT_EQ(shortened("std::map<int, char*, std::less<int>, "
                      "std::allocator<std::pair<const int, char*> > >::operator[]"),
            "std::map<int, char*>::operator[]");
  EXPECT_EQ(shortened("std::__1::vector<int *, std::__1::allocator<int *> >::at[abi:ne190107]"),
            "std::vector<int *>::at");
}

TEST(ShortName, IsNotMisledByOperators) {
  EXPECT_EQ(shortened("std::operator<< <std::vector<int, std::allocator<int> > >"),
            "std::operator<< <std::vector<int>>");
  for (const char* name : {"std::unique_ptr<int>::operator->", "std::operator><int>",
                           "std::byte>>>", "std::vector<>", "std::vector<,,,,,,>"}) {
    EXPECT_EQ(shortened(name), name);
  }
}

TEST(ShortName, GivesAHugeNameWhole) {
  const std::string name = "std::vector<" + std::string(5000, 'a') + " >";
  EXPECT_EQ(shortened(name), name);
}

}  // namespace
