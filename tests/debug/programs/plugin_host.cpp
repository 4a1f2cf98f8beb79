#include <dlfcn.h>
#include <limn/debug.hpp>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
limn::debug::Backtrace saved;

void take() {
  saved = limn::debug::capture();
}

void show() {
  for (const auto& frame : saved.frames()) {
    printf("%s ", frame.function.empty() ? "??" : frame.function.c_str());
  }
  puts("");
}

int main(int count, char** words) {
  void* library = nullptr;
  take();
  saved.frames();
  for (int i = 1; i < count; ++i) {
    const std::string step = words[i];
    if (step == "call") {
      for (int round = 0; round < 2; ++round) {
        ((void (*)(void (*)()))dlsym(library, "enter"))(take);
      }
    } else if (step == "show") {
      show();
    } else if (step == "print") {
      saved.print(2);
    } else if (step == "close") {
      dlclose(library);
    } else if (step == "chdir") {
      if (chdir("/") != 0) {
        return 1;
      }
    } else if (step[0] == '.' || step[0] == '/') {
      if (!(library = dlopen(words[i], RTLD_NOW))) {
        return 2;
      }
    } else if (system(words[i]) != 0) {
      return 3;
    }
  }
}
