# A toolchain file: Debian's aarch64 cross compiler with its multiarch libraries, and qemu-user for the tests.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(ENV{PKG_CONFIG_LIBDIR} /usr/lib/aarch64-linux-gnu/pkgconfig:/usr/share/pkgconfig)
set(WEFT_EMULATOR qemu-aarch64 CACHE STRING "The command that the tests run under")
