/* Makes the kernels' dialect OpenCL C 1.2. gpu/kernels.h lists what a prelude must give. */

#pragma OPENCL FP_CONTRACT OFF

typedef char int8_t;
typedef uchar uint8_t;
typedef short int16_t;
typedef ushort uint16_t;
typedef int int32_t;
typedef uint uint32_t;
typedef long int64_t;
typedef ulong uint64_t;

#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
#define PARAMETERS(type) const type p
#define FUNCTION static inline __attribute__((always_inline))
#define OUT_OF_LINE static __attribute__((noinline))
#define GLOBAL __global
#define LOCAL __local
#define PRIVATE __private
#define SHARED __local
#define THREAD ((int)get_local_id(0))
#define GROUP ((int64_t)get_group_id(1))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define UNROLL _Pragma("unroll")

#define float_bits as_uint
#define bits_float as_float
#define atomic_claim(address, value) (atomic_cmpxchg(address, 0, value) == 0)
#define atomic_set atomic_xchg
#define atomic_raise atomic_max

typedef struct run_of_floats {
    float of[8];
} run_of_floats;

FUNCTION float multiply_add(float a, float b, float c)
{
#pragma OPENCL FP_CONTRACT ON
    return a * b + c;
}

FUNCTION float load_half(GLOBAL const uint8_t *from)
{
    return vload_half(0, (GLOBAL const half *)from);
}

FUNCTION void store_half(GLOBAL uint8_t *to, float value)
{
    vstore_half_rte(value, 0, (GLOBAL half *)to);
}

FUNCTION run_of_floats run_of(float8 v)
{
    run_of_floats run = {{v.s0, v.s1, v.s2, v.s3, v.s4, v.s5, v.s6, v.s7}};
    return run;
}

FUNCTION run_of_floats load_floats(GLOBAL const uint8_t *from)
{
    return run_of(vload8(0, (GLOBAL const float *)from));
}

FUNCTION run_of_floats load_halves(GLOBAL const uint8_t *from)
{
    return run_of(vload_half8(0, (GLOBAL const half *)from));
}

/* OpenCL 1.2 has no shuffles, so these fold a tree in local memory. */
#define DEFINE_REDUCTION(name, type, combined)                                                                         \
    FUNCTION type name(LOCAL type *scratch, int thread_number, int team, type value)                                   \
    {                                                                                                                  \
        int lane = thread_number & (team - 1);                                                                         \
        scratch[thread_number] = value;                                                                                \
        BARRIER();                                                                                                     \
        for (int reach = team / 2; reach > 0; reach /= 2) {                                                            \
            if (lane < reach) {                                                                                        \
                type a = scratch[thread_number], b = scratch[thread_number + reach];                                   \
                scratch[thread_number] = combined;                                                                     \
            }                                                                                                          \
            BARRIER();                                                                                                 \
        }                                                                                                              \
        value = scratch[thread_number - lane];                                                                         \
        BARRIER();                                                                                                     \
        return value;                                                                                                  \
    }

DEFINE_REDUCTION(group_sum, float, a + b)
DEFINE_REDUCTION(group_max, float, a > b || a != a ? a : b)
DEFINE_REDUCTION(group_max_bits, uint64_t, a > b ? a : b)
