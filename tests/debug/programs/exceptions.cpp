#include <limn/debug.hpp>

#include <cstdio>
#include <future>
#include <map>
#include <stdexcept>
#include <thread>
#include <vector>
#define APART __attribute__((noinline))
#define STAY asm volatile("" ::: "memory")
using namespace limn::debug;

int alive = 0;

struct Counted {
  Counted() { ++alive; }
  Counted(const Counted&) { ++alive; }
  ~Counted() { --alive; }
};

APART void thrower() {
  throw std::runtime_error("no disk");  // thrower
}

APART void throw_number(int number) {
  throw number;  // number
}

APART int lookup(int key) {
  return std::map<int, int>().at(key);  // lookup
}

APART void relay() {
  try {
    thrower();  // relay
  } catch (...) {
    throw;
  }
}

APART void wrap(int depth) {
  try {
    if (depth == 0) {
      thrower();  // innermost
    } else {
      wrap(depth - 1);  // deeper
    }
  } catch (...) {
    std::throw_with_nested(std::logic_error("level " + std::to_string(depth)));  // wrap
  }
}

// Counts the exceptions, all alive at once, whose first frame is in the function that threw them.
APART int count_kept(int count) {
  std::vector<std::exception_ptr> kept;
  for (int i = 0; i < count; ++i) {
    try {
      i % 2 == 0 ? thrower() : throw_number(i);
    } catch (...) {
      kept.push_back(std::current_exception());
    }
  }
  int right = 0;
  for (int i = 0; i < count; ++i) {
    const auto frames = current_exception_trace(kept[i]).frames();
    right += !frames.empty() && frames[0].function == (i % 2 == 0 ? "thrower" : "throw_number");
  }
  return right;
}

APART void fail(const std::string& what) {
  if (what == "rethrow") {
    relay();  // rethrow
  }
  if (what == "library") {
    lookup(what.size());  // library
  }
  if (what == "future") {
    std::async(std::launch::async, thrower).get();
  }
  if (what == "made") {
    std::rethrow_exception(std::make_exception_ptr(std::runtime_error("made")));  // made
  }
  if (what == "counted") {
    throw Counted();
  }
  if (what == "nested" || what == "deep") {
    wrap(what == "deep" ? 40 : 1);  // nested
  }
  STAY;
}

int main(int count, char** words) {
  const std::string what = words[1];
  if (count > 2) {
    CrashOptions options;
    options.json = words[2] == std::string("json");
    install_crash_handler(options);
    fail(what);  // uncaught
  }
  if (what == "kept") {
    std::printf("%d\n", count_kept(5000));
    return 0;
  }
  std::exception_ptr caught;
  try {
    fail(what);  // main
  } catch (...) {
    caught = std::current_exception();
    current_exception_trace().print(1);
  }
  std::thread([&] { current_exception_trace(caught).print(2); }).join();
  caught = nullptr;
  return alive != 0 || !current_exception_trace().empty();
}
