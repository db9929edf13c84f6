/* The kernels for 64-bit Arm with dot products. */
#include "drivers/cpu/kernels/neon.h"
#include "drivers/cpu/kernels/set.h"

const cpu_kernels cpu_neon_dot_kernels = KERNEL_SET("neon-dot");
