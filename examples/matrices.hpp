#pragma once

#include <limn/print.hpp>

#include <fstream>
#include <vector>

// The data of the matrix examples.
struct Matrices {
  static constexpr int n = 8;
  static constexpr int tiles = 4;
  static constexpr std::size_t bytes = sizeof(float) * n * n;

  Matrices() {
    for (int i = 0; i < n * n; ++i) {
      a.push_back(static_cast<float>(i % 13) / 10);
      b.push_back(static_cast<float>(i % 7) - 3);
    }
  }

  std::vector<float> a;
  std::vector<float> b;
  std::vector<float> c = std::vector<float>(bytes / sizeof(float));
};

// Shows the prints, and saves them and the product in the current folder.
inline void finish(const limn::PrintBuffers& buffers, const Matrices& matrices) {
  buffers.write(std::cout);
  buffers.save("matmul.limnprint");
  std::ofstream("c.f32", std::ios::binary)
      .write(reinterpret_cast<const char*>(matrices.c.data()), Matrices::bytes);
}
