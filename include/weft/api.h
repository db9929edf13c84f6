/* What every public header shares: symbol export, C linkage and option structs. */
#ifndef WEFT_API_H
#define WEFT_API_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WEFT_API __attribute__((visibility("default")))
#define WEFT_PRINTF(format_index, first_index) __attribute__((format(printf, format_index, first_index)))

/* clang-format off */
#ifdef __cplusplus
#define WEFT_BEGIN_DECLARATIONS extern "C" {
#define WEFT_END_DECLARATIONS }
#else
#define WEFT_BEGIN_DECLARATIONS
#define WEFT_END_DECLARATIONS
#endif
/* clang-format on */

/* Option structs begin with their size, so that they can grow without breaking compiled callers. A zero field takes its
 * default, and a NULL pointer takes them all: weft_plan_new(g, WEFT_OPTIONS(weft_plan_options, .pack = true), &e). */
#ifndef __cplusplus
#define WEFT_OPTIONS(type, ...) (&(type){.size = sizeof(type), __VA_ARGS__})
#else
/* C++20 wants the fields in their order, and ends the struct with the statement, so use this only as an argument. */
#define WEFT_OPTIONS(type, ...) (&static_cast<const type &>(type{.size = sizeof(type), __VA_ARGS__}))
#endif

#endif
