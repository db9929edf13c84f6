/* Lists a context's facts. */
#include "llm/model/identity.h"

#include "base/error.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

WEFT_PRINTF(4, 5)
static void add_fact(weft_identity *identity, const char *name, bool is_of_cache, const char *format, ...)
{
    weft_fact *fact = &identity->facts[identity->count++];
    *fact = (weft_fact){name, is_of_cache, ""};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fact->value, sizeof fact->value, format, arguments);
    va_end(arguments);
}

/* LongRoPE turns keys by one set of factors or the other, as the context's length decides. An exported model keeps that
 * rule in its graph, so there the length itself has to match. */
static void add_rope_factors(const weft_context *context, weft_identity *identity)
{
    const weft_config *config = &context->model->config;
    int64_t longest = context->pages.sizes.pages_of_one * config->page_size;
    if (!weft_plan_find_port(context->plan, "rope_factors_long.weight"))
        add_fact(identity, "rope factors", true, "fixed");
    else if (context->model->archive) add_fact(identity, "rope factors", true, "for a context of %" PRId64, longest);
    else
        add_fact(identity, "rope factors", true, "for %s contexts",
                 longest > config->rope.original_context ? "long" : "short");
}

/* No number has a decimal point, which the locale would choose. */
weft_status weft_identify_context(const weft_context *context, weft_identity *identity, weft_error *error)
{
    const weft_model *model = context->model;
    const weft_config *config = &model->config;
    const weft_rope_config *rope = &config->rope;
    uint64_t fingerprint = context->fingerprint;
    if (!model->files_may_change) WEFT_TRY(weft_fingerprint_model(context->model, &fingerprint, error));
    identity->count = 0;
    add_fact(identity, "architecture", false, "%.60s", model->info.architecture);
    add_fact(identity, "layers", false, "%" PRId64, config->layers);
    add_fact(identity, "key heads", false, "%" PRId64, config->key_heads);
    add_fact(identity, "weights", false, "%016" PRIx64, fingerprint);
    add_fact(identity, "rope base", false, "%.0f", rope->base);
    add_fact(identity, "rope scale", false, "%.0f%%", rope->scaling == WEFT_ROPE_UNSCALED ? 100 : 100 * rope->factor);
    add_fact(identity, "window", false, "%" PRId64, config->window.size);
    add_rope_factors(context, identity);
    add_fact(identity, "keys", true, "%s", weft_type_describe(context->pages.sizes.key_type)->name);
    add_fact(identity, "values", true, "%s", weft_type_describe(context->pages.sizes.value_type)->name);
    return WEFT_OK;
}
