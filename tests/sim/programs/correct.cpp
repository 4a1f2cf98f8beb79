// Correct C++ whose objects are partly unset, or are made in their callers' memory.
#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <string_view>
#include <tuple>
#include <variant>

#define KEEP __attribute__((noinline))
#define EXPECT(condition) LIMN_DEVICE_ASSERT(limn_tile_output(), condition, "wrong")

volatile int one = 1;
std::optional<int> kept;
std::variant<char, double> either;

struct Empty {};
struct Shape {
  virtual int area() const = 0;
  char tag = 0;
};
struct Square : Empty, Shape {
  explicit Square(int size) : side(size) {}
  int area() const override { return side * side; }
  int side;
};
Square unit(1);

KEEP std::optional<int> half_of(int number) {
  return number % 2 == 0 ? std::optional(number / 2) : std::nullopt;
}

KEEP std::array<int, 8> count_from(int first) {
  std::array<int, 8> numbers;
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

KEEP std::tuple<char, Empty, double> make_tuple() {
  return {'a', {}, one * 1.0};
}

KEEP int area_of(const Shape& shape) {
  return shape.area();
}

int main() {
  int sum = 0;
  for (int i = 0; i < 8 * one; ++i) {
    const std::optional<int> half = half_of(i);
    sum += half.value_or(0) + (half > 1 ? 100 : 0) + (half == half_of(4) ? 1000 : 0);
    kept = half;
  }
  EXPECT(sum == 1206);
  auto numbers = count_from(one);
  std::sort(numbers.begin(), numbers.end(), [&](int a, int b) { return a * one > b; });
  std::rotate(numbers.begin(), numbers.begin() + 3, numbers.end());
  EXPECT(numbers[0] == 5);
  const auto [letter, nothing, real] = make_tuple();
  struct Pair {
    int first;
    int second;
  };
  auto [first, second] = Pair{one, 2};
  EXPECT(letter == 'a' && real == 1 && first + second == 3);
  std::variant<char, double> own = static_cast<char>(one);
  either = own;
  EXPECT(std::visit([](auto value) { return value == 1; }, either));
  unit = Square(3 * one);
  EXPECT(area_of(unit) == 9 && std::string_view("some text").find("text") == 5);
}
