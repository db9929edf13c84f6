/* Loads Metal and sends its messages. Only functions and selectors are kept for the process, and no object. */
#include "drivers/metal/messages.h"

#include "base/error.h"
#include "base/memory.h"
#include "drivers/gpu/loader.h"

#include <dlfcn.h>
#include <pthread.h>

static struct {
    void (*send)(void); /* called only through the exact type of each method, as arm64 requires */
    void *(*register_selector)(const char *name);
    metal_id (*find_class)(const char *name);
    void *(*push_pool)(void);
    void (*pop_pool)(void *pool);
    metal_id (*copy_devices)(void);
} runtime;

#define FIELD(result, name, ...) void *name;
#define VOID_FIELD(...) FIELD(void, __VA_ARGS__)
static struct {
    METAL_MESSAGES(FIELD, VOID_FIELD)
} selectors;

static weft_error problem;

static void load(void)
{
    static const gpu_symbol symbols[] = {
        {"objc_msgSend", &runtime.send},
        {"sel_registerName", &runtime.register_selector},
        {"objc_getClass", &runtime.find_class},
        {"objc_autoreleasePoolPush", &runtime.push_pool},
        {"objc_autoreleasePoolPop", &runtime.pop_pool},
        {"MTLCopyAllDevices", &runtime.copy_devices},
    };
    /* It brings Foundation and the Objective-C runtime along, and dlsym searches those too. */
    void *framework = dlopen("/System/Library/Frameworks/Metal.framework/Metal", RTLD_NOW | RTLD_LOCAL);
    if (!framework) {
        weft_fail(&problem, WEFT_NOT_FOUND, "Metal cannot be loaded: %s", dlerror());
        return;
    }
    const char *missing = gpu_find_symbols(framework, symbols, WEFT_COUNT(symbols));
    if (missing) {
        weft_fail(&problem, WEFT_NOT_FOUND, "this system's Metal lacks %s", missing);
        return;
    }
#define REGISTER(result, name, selector, ...) selectors.name = runtime.register_selector(selector);
#define REGISTER_VOID(...) REGISTER(void, __VA_ARGS__)
    METAL_MESSAGES(REGISTER, REGISTER_VOID)
}

weft_status metal_load(weft_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return problem.code == WEFT_OK ? WEFT_OK : WEFT_FAIL(error, problem.code, "%s", problem.message);
}

#define ARGUMENTS_0
#define ARGUMENTS_1 , a
#define ARGUMENTS_2 , a, b
#define ARGUMENTS_3 , a, b, c
#define ARGUMENTS_4 , a, b, c, d
#define ARGUMENTS_5 , a, b, c, d, e

#define DEFINE(returning, result, name, count, ...)                                                                    \
    result mtl_##name(metal_id self METAL_PARAMETERS_##count(__VA_ARGS__))                                             \
    {                                                                                                                  \
        typedef result method(metal_id, void *METAL_PARAMETERS_##count(__VA_ARGS__));                                  \
        returning((method *)runtime.send)(self, selectors.name ARGUMENTS_##count);                                     \
    }
#define ASK(result, name, selector, ...) DEFINE(return, result, name, __VA_ARGS__)
#define TELL(name, selector, ...) DEFINE(, void, name, __VA_ARGS__)
METAL_MESSAGES(ASK, TELL)

metal_id metal_all_devices(void)
{
    return runtime.copy_devices();
}

metal_id metal_class(const char *name)
{
    return runtime.find_class(name);
}

metal_id metal_string(const char *text)
{
    return mtl_string_from(metal_class("NSString"), text, METAL_UTF8);
}

const char *metal_reason(metal_id failure)
{
    const char *words = mtl_utf8(mtl_description(failure));
    return words ? words : "Metal gave no reason";
}

void *metal_open_pool(void)
{
    return runtime.push_pool();
}

void metal_drain(void **pool)
{
    runtime.pop_pool(*pool);
}
