# Linux on x86-64 with musl and libc++, both of which come with Zig.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CMAKE_C_COMPILER zig cc -target x86_64-linux-musl)
set(CMAKE_CXX_COMPILER zig c++ -target x86_64-linux-musl)
# Zig brings back the `std::unexpected` of C++98, which hides that of C++23.
set(CMAKE_CXX_FLAGS_INIT -U_LIBCPP_ENABLE_CXX17_REMOVED_UNEXPECTED_FUNCTIONS)
