/* Chooses among the sets of kernels. */
#include "drivers/cpu/kernels.h"

#include "base/memory.h"
#include "graph/text.h"

#include <strings.h>

#ifdef __x86_64__
#include <cpuid.h>

static bool has_avx2(void)
{
    unsigned registers[4] = {0};
    __get_cpuid(1, &registers[0], &registers[1], &registers[2], &registers[3]);
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && registers[2] & bit_F16C;
}
#endif

/* The best comes first. */
static const struct {
    const cpu_kernels *kernels;
    bool (*runs_here)(void);
} sets[] = {
#ifdef __x86_64__
    {&cpu_avx2_kernels, has_avx2},
#endif
    {&cpu_portable_kernels, NULL},
};

const cpu_kernels *cpu_choose_kernels(const char *name, weft_error *error)
{
    weft_text usable = {0};
    for (size_t i = 0; i < WEFT_COUNT(sets); i++) {
        if (sets[i].runs_here && !sets[i].runs_here()) continue;
        if (!name || !*name || strcasecmp(name, sets[i].kernels->name) == 0) return sets[i].kernels;
        weft_text_add(&usable, "%s%s", usable.length ? ", " : "", sets[i].kernels->name);
    }
    weft_fail(error, WEFT_UNSUPPORTED, "this processor has no '%s' kernels; it has %s", name, usable.characters);
    return NULL;
}
