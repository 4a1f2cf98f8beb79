// This program crashes, on purpose: there is no pear. The README finds the line.
#include <stdio.h>
#include <string.h>

struct item {
  const char* name;
  int price;
};

static const struct item items[] = {{"apple", 3}, {"plum", 2}};

static const struct item* find(const char* name) {
  for (size_t i = 0; i < sizeof items / sizeof *items; ++i) {
    if (strcmp(items[i].name, name) == 0) {
      return &items[i];
    }
  }
  return NULL;
}

static int price_of(const char* name) {
  return find(name)->price;
}

int main(void) {
  printf("%d\n", price_of("apple") + price_of("pear"));
}
