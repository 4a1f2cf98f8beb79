/* This linker script stands in for glibc's empty libpthread, which compilers link after their C++
   runtime. So it gives a C program that runtime, and leaves a C++ program the one that it has. */
INPUT(AS_NEEDED(-lstdc++))
