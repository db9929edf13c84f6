/* Which instructions this processor has, and its operating system lets a program use. */
#ifndef WEFT_DRIVERS_CPU_FEATURES_H
#define WEFT_DRIVERS_CPU_FEATURES_H

#include <stdbool.h>
#include <stdint.h>

typedef enum cpu_feature {
    CPU_AVX2 = 1, /* with FMA and F16C */
    CPU_AVX_VNNI = 2,
    CPU_AVX512 = 4, /* F, BW, DQ, VL and VNNI */
    CPU_DOT = 8,
    CPU_I8MM = 16,
} cpu_feature;

/* Their bits. Any thread may ask. */
unsigned cpu_features(void);

/* What CPUID and XGETBV say, with zeros for what the processor cannot be asked. */
typedef struct cpu_x86_report {
    uint32_t leaf_1_ecx;
    uint32_t leaf_7_ebx;
    uint32_t leaf_7_ecx;
    uint32_t leaf_7_1_eax;
    uint32_t saved_registers; /* XCR0: those that the system keeps across a switch of threads */
} cpu_x86_report;

static inline bool cpu_has_all(uint32_t bits, uint32_t wanted)
{
    return (bits & wanted) == wanted;
}

/* The bits are spelled out because older compilers' headers lack some. */
static inline unsigned cpu_x86_features(cpu_x86_report report)
{
    const uint32_t fma_avx_f16c = 1U << 12 | 1U << 28 | 1U << 29, avx2 = 1U << 5, avx_vnni = 1U << 4;
    const uint32_t avx512_f_dq_bw_vl = 1U << 16 | 1U << 17 | 1U << 30 | 1U << 31, avx512_vnni = 1U << 11;
    const uint32_t xmm_ymm = 0x06, masks_zmm = 0xe0;
    if (!cpu_has_all(report.leaf_1_ecx, fma_avx_f16c) || !(report.leaf_7_ebx & avx2) ||
        !cpu_has_all(report.saved_registers, xmm_ymm))
        return 0;
    bool avx512 = cpu_has_all(report.leaf_7_ebx, avx512_f_dq_bw_vl) && report.leaf_7_ecx & avx512_vnni &&
                  cpu_has_all(report.saved_registers, masks_zmm);
    return CPU_AVX2 | (report.leaf_7_1_eax & avx_vnni ? CPU_AVX_VNNI : 0) | (avx512 ? CPU_AVX512 : 0);
}

#endif
