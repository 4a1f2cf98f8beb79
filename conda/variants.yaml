# The packages run on any Linux with this glibc or a later one, such as RHEL 8.
c_stdlib: [sysroot]
c_stdlib_version: ["2.28"]
c_compiler_version: [14]
cxx_compiler_version: [14]
