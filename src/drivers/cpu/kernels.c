/* Chooses among the sets of kernels. */
#include "drivers/cpu/kernels.h"

#include "base/memory.h"
#include "drivers/cpu/features.h"
#include "graph/text.h"

#include <strings.h>

/* The best comes first. The build names those that its compiler can make. */
static const struct {
    const cpu_kernels *kernels;
    unsigned needs;
} sets[] = {
#ifdef WEFT_HAS_AVX512
    {&cpu_avx512_kernels, CPU_AVX512},
#endif
#ifdef WEFT_HAS_AVX_VNNI
    {&cpu_avx_vnni_kernels, CPU_AVX_VNNI},
#endif
#ifdef WEFT_HAS_AVX2
    {&cpu_avx2_kernels, CPU_AVX2},
#endif
#ifdef WEFT_HAS_NEON_I8MM
    {&cpu_neon_i8mm_kernels, CPU_DOT | CPU_I8MM},
#endif
#ifdef WEFT_HAS_NEON_DOT
    {&cpu_neon_dot_kernels, CPU_DOT},
#endif
    {&cpu_portable_kernels, 0},
};

const cpu_kernels *cpu_choose_kernels(const char *name, weft_error *error)
{
    unsigned features = cpu_features();
    weft_text usable = {0};
    for (size_t i = 0; i < WEFT_COUNT(sets); i++) {
        if (!cpu_has_all(features, sets[i].needs)) continue;
        if (!name || !*name || strcasecmp(name, sets[i].kernels->name) == 0) return sets[i].kernels;
        weft_text_add(&usable, "%s%s", usable.length ? ", " : "", sets[i].kernels->name);
    }
    weft_fail(error, WEFT_UNSUPPORTED, "this processor has no '%s' kernels; it has %s", name, usable.characters);
    return NULL;
}
