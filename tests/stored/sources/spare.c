// A second source for the kernel, which a layout of version 2 can have.
__attribute__((used, retain)) int spare = 7;
