/* Finding the few functions that the plugin needs of ggml. */
#include "ggml/plugin/library.h"

#include <dlfcn.h>
#include <string.h>

static const char our_version[] = "0.12.0";

const char *(*weft_ggml_op_name)(enum ggml_op op);
__typeof__(ggml_log_internal) *weft_ggml_logger;
static __typeof__(ggml_backend_buffer_init) *wrap_buffer;

/* A program that loaded ggml at run time, as Python does, may have kept its names out of the global scope. */
static void find(const char *name, void *function_address)
{
    static const char *const files[] = {"libggml-base.so.0", "libggml-base.so", "libggml-base.0.dylib"};
    void *found = dlsym(RTLD_DEFAULT, name);
    for (size_t i = 0; !found && i < sizeof files / sizeof *files; i++) {
        void *library = dlopen(files[i], RTLD_LAZY | RTLD_NOLOAD);
        if (!library) continue;
        found = dlsym(library, name);
        dlclose(library);
    }
    memcpy(function_address, &found, sizeof found);
}

bool weft_ggml_find_library(void)
{
    __typeof__(ggml_version) *version = NULL;
    find("ggml_version", &version);
    find("ggml_op_name", &weft_ggml_op_name);
    find("ggml_log_internal", &weft_ggml_logger);
    find("ggml_backend_buffer_init", &wrap_buffer);
    /* The API's own version stays the same while ops are renumbered. */
    if (version && wrap_buffer && strcmp(version(), our_version) == 0) return true;
    weft_ggml_log(GGML_LOG_LEVEL_ERROR, "this plugin is for ggml %s, but the program has %s, so it offers no device",
                  our_version, version ? version() : "one that does not tell its version");
    return false;
}

ggml_backend_buffer_t weft_ggml_wrap_buffer(ggml_backend_buffer_type_t type, const struct ggml_backend_buffer_i *calls,
                                            void *context, size_t bytes)
{
    return wrap_buffer(type, *calls, context, bytes);
}
