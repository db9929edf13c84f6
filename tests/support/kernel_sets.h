/* The name of every set of CPU kernels. Any processor runs the first, which alone does not fuse multiply and add. */
#ifndef WEFT_TESTS_KERNEL_SETS_H
#define WEFT_TESTS_KERNEL_SETS_H

#define KERNEL_SETS "portable", "avx2", "avx-vnni", "avx512", "neon-dot", "neon-i8mm"

#endif
