/* Makes, describes and frees contexts. */
#include "llm/model/context.h"

#include "base/error.h"

static weft_context *new_context(weft_model *model, const weft_context_options *options, bool only_plans,
                                 weft_error *error)
{
    weft_context *context = model ? weft_allocate(1, sizeof *context, error) : NULL;
    if (!context) return NULL;
    context->model = model;
    atomic_fetch_add(&model->references, 1);
    atomic_init(&context->cancelled, false);
    pthread_mutex_init(&context->cancelling, NULL);

    weft_error cause; /* an attempt may fail on the way to a success */
    pthread_mutex_lock(&model->lock);
    weft_status status = weft_context_lay_out(context, options, only_plans, &cause);
    status = weft_group_agree(model->split.group, status, &cause);
    pthread_mutex_unlock(&model->lock);
    if (status == WEFT_OK) return context;
    if (error) *error = cause;
    weft_context_free(context);
    return NULL;
}

weft_context *weft_context_new(weft_model *model, const weft_context_options *options, weft_error *error)
{
    if (model && weft_refuse_encoder(model, error) != WEFT_OK) return NULL;
    return new_context(model, options, false, error);
}

weft_context *weft_new_encoder_context(weft_model *model, const weft_context_options *options, weft_error *error)
{
    return new_context(model, options, false, error);
}

weft_plan *weft_model_plan(weft_model *model, const weft_context_options *options, weft_context_info *info,
                           weft_error *error)
{
    weft_context *context = new_context(model, options, true, error);
    if (!context) return NULL;
    weft_plan *plan = context->plan;
    context->plan = NULL;
    if (info) *info = context->info;
    weft_context_free(context);
    return plan;
}

void weft_context_free(weft_context *context)
{
    if (!context) return;
    weft_model *model = context->model;
    pthread_mutex_lock(&model->lock);
    weft_unlink_contexts(model, context);
    pthread_mutex_unlock(&model->lock);

    weft_session_free(context->session);
    weft_plan_free(context->plan);
    weft_pages_close(&context->pages);
    weft_runs_close(&context->runs);
    weft_free(context->added);
    pthread_mutex_destroy(&context->cancelling);
    weft_free(context);
    weft_model_free(model);
}

const weft_context_info *weft_context_describe(const weft_context *context)
{
    return &context->info;
}

const weft_plan *weft_context_plan(const weft_context *context)
{
    return context->plan;
}
