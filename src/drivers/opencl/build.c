/* Builds one kernel, from the cache where it can. */
#include "drivers/opencl/context.h"

#include "base/cache.h"
#include "base/error.h"
#include "base/memory.h"

#include <stdio.h>
#include <string.h>

extern const char opencl_text_prelude[];

typedef struct recipe {
    const opencl_context *context;
    const char *name;
    const char *texts[3];
    char options[160];
} recipe;

static cl_int compile(const recipe *job, cl_program program, cl_kernel *kernel)
{
    cl_int code = opencl.BuildProgram(program, 1, &job->context->hardware->id, job->options, NULL, NULL);
    if (code == CL_SUCCESS) *kernel = opencl.CreateKernel(program, job->name, &code);
    return code;
}

static cl_kernel load(const recipe *job, const weft_cache_entry *entry)
{
    weft_mapping file = {0};
    size_t bytes = 0;
    cl_kernel kernel = NULL;
    const unsigned char *binary = weft_cache_read(entry, &file, &bytes);
    cl_program program = binary ? opencl.CreateProgramWithBinary(job->context->handle, 1, &job->context->hardware->id,
                                                                 &bytes, &binary, NULL, NULL)
                                : NULL;
    if (program) {
        compile(job, program, &kernel);
        opencl.ReleaseProgram(program);
    }
    weft_mapping_close(&file);
    return kernel;
}

static void keep(cl_program program, const weft_cache_entry *entry)
{
    size_t bytes = 0;
    if (opencl.GetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes, NULL) != CL_SUCCESS) return;
    unsigned char *binary = bytes ? weft_allocate(bytes, 1, NULL) : NULL;
    if (binary && opencl.GetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL) == CL_SUCCESS)
        weft_cache_write(entry, binary, bytes);
    weft_free(binary);
}

/* Adds the compiler's words, from its first error on. */
static void add_log(const recipe *job, cl_program program, weft_error *error)
{
    cl_device_id id = job->context->hardware->id;
    size_t bytes = 0;
    if (!error || opencl.GetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes) != CL_SUCCESS) return;
    char *log = weft_allocate(bytes + 1, 1, NULL);
    if (log && opencl.GetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, bytes, log, NULL) == CL_SUCCESS && *log) {
        for (char *end = log; (end = strchr(end, '\n'));) *end = ' ';
        const char *first = strstr(log, "error");
        weft_fail(error, error->code, "%s: %s", error->message, first ? first : log);
    }
    weft_free(log);
}

/* `entry` is NULL if the program is not to be kept. */
static weft_status build_anew(recipe *job, const weft_cache_entry *entry, cl_kernel *kernel, weft_error *error)
{
    cl_int code = CL_SUCCESS;
    weft_log(WEFT_LOG_DEBUG, "%s: building %s", job->context->hardware->name, job->name);
    cl_program program =
        opencl.CreateProgramWithSource(job->context->handle, WEFT_COUNT(job->texts), job->texts, NULL, &code);
    if (program) code = compile(job, program, kernel);
    weft_status status = opencl_check(code, "build it", error);
    if (code == CL_BUILD_PROGRAM_FAILURE) add_log(job, program, error);
    if (code == CL_SUCCESS && entry) keep(program, entry);
    if (program) opencl.ReleaseProgram(program);
    return status;
}

/* Registers and local memory may hold a kernel to smaller groups than the device allows. */
static bool fits(const opencl_hardware *hardware, cl_kernel kernel, int group_size)
{
    size_t largest_group = hardware->largest_group;
    cl_ulong local_bytes = 0;
    opencl.GetKernelWorkGroupInfo(kernel, hardware->id, CL_KERNEL_WORK_GROUP_SIZE, sizeof largest_group, &largest_group,
                                  NULL);
    opencl.GetKernelWorkGroupInfo(kernel, hardware->id, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_bytes, &local_bytes,
                                  NULL);
    return (size_t)group_size <= largest_group && local_bytes <= hardware->local_bytes;
}

weft_status opencl_build(void *context, const gpu_source *source, void **kernel, weft_error *error)
{
    const opencl_context *own = context;
    const opencl_hardware *hardware = own->hardware;
    recipe job = {.context = own, .name = source->name, .texts = {opencl_text_prelude, source->common, source->text}};
    /* Some compilers print their warnings. */
    snprintf(job.options, sizeof job.options, "-cl-std=CL1.2 -w -DGROUP_SIZE=%d -DTYPE=%d%s", source->group_size,
             (int)source->type, hardware->exact_division ? " -cl-fp32-correctly-rounded-divide-sqrt" : "");
    const char *key[] = {hardware->version, job.options, job.texts[0], job.texts[1], job.texts[2]};
    weft_cache_entry entry;
    bool cached = own->settings.cache && weft_cache_locate(&entry, "opencl", job.name, key, WEFT_COUNT(key));
    cl_kernel made = cached ? load(&job, &entry) : NULL;
    if (!made) {
        weft_status status = build_anew(&job, cached && weft_cache_is_writable(&entry) ? &entry : NULL, &made, error);
        WEFT_TRY(weft_prefix_error(error, status, "%s: %s", hardware->name, job.name));
    }
    *kernel = fits(hardware, made, source->group_size) ? made : NULL;
    if (!*kernel) opencl.ReleaseKernel(made);
    return WEFT_OK;
}
