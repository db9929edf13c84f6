/* Asks the processor, or on Arm the operating system, which instructions may be used. */
#include "drivers/cpu/features.h"

#if defined(__x86_64__)
#include <cpuid.h>

unsigned cpu_features(void)
{
    enum { A, B, C, D };
    unsigned basic[4] = {0}, extended[4] = {0}, more[4] = {0}, saved = 0;
    __get_cpuid(1, &basic[A], &basic[B], &basic[C], &basic[D]);
    __get_cpuid_count(7, 0, &extended[A], &extended[B], &extended[C], &extended[D]);
    if (extended[A] >= 1) __get_cpuid_count(7, 1, &more[A], &more[B], &more[C], &more[D]);
    if (basic[C] & bit_OSXSAVE) __asm__ volatile("xgetbv" : "=a"(saved) : "c"(0) : "edx");
    return cpu_x86_features((cpu_x86_report){basic[C], extended[B], extended[C], more[A], saved});
}

#elif defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>

unsigned cpu_features(void)
{
    /* HWCAP_ASIMDDP and HWCAP2_I8MM, which older C libraries do not name. */
    return (getauxval(AT_HWCAP) >> 20 & 1 ? CPU_DOT : 0) | (getauxval(AT_HWCAP2) >> 13 & 1 ? CPU_I8MM : 0);
}

#elif defined(__aarch64__) && defined(__APPLE__)
#include <sys/sysctl.h>

static bool has(const char *name)
{
    int value = 0;
    size_t size = sizeof value;
    return sysctlbyname(name, &value, &size, NULL, 0) == 0 && value;
}

unsigned cpu_features(void)
{
    return (has("hw.optional.arm.FEAT_DotProd") ? CPU_DOT : 0) | (has("hw.optional.arm.FEAT_I8MM") ? CPU_I8MM : 0);
}

#else
unsigned cpu_features(void)
{
    return 0;
}
#endif
