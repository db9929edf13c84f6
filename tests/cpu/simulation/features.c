/* Takes the place of the driver's own, and claims what is simulated on top of AVX2. */
#include "drivers/cpu/features.h"

unsigned cpu_features(void)
{
    return __builtin_cpu_supports("avx2") ? CPU_AVX2 | CPU_AVX_VNNI | CPU_AVX512 : 0;
}
