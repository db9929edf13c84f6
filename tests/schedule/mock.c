/* A driver that computes with the CPU's kernels but behaves as a GPU does. */
#include "schedule/mock.h"

#include "base/arithmetic.h"
#include "device/device.h"
#include "drivers/cpu/program.h"

#include <stdatomic.h>
#include <stdio.h>

extern const weft_driver weft_cpu_driver;
#define CPU (weft_cpu_driver.calls)

/* The kernels' real workspace would dwarf these tests' devices, so it is private, as a GPU's local memory is. The mock
 * asks for a small one all the same, and spoils it at each launch. */
enum { POISON = 0xff, ASKED_WORKSPACE = 96, PRIVATE_WORKSPACE = 1 << 20 };

/* It begins as the CPU's does, so the kernels take its addresses as they are. */
typedef struct mock_memory {
    cpu_memory cpu;
    const mock *owner;
    uint64_t bytes;
    bool imported;
} mock_memory;

typedef struct mock_program {
    const weft_segment *segment;
    void *cpu;
} mock_program;

static mock *opening;
static atomic_long calls_made, failing_call;
static _Atomic mock_failure failure;
static const char *_Atomic failed_call;

void mock_fail_call(long number, mock_failure manner)
{
    calls_made = 0;
    failing_call = number;
    failure = manner;
    failed_call = NULL;
}

const char *mock_failed_call(void)
{
    return failed_call;
}

static bool fails_now(const char *call)
{
    long number = ++calls_made;
    if (number == failing_call) failed_call = call;
    return number == failing_call || (failure == MOCK_FAILS_FOR_GOOD && failing_call && number > failing_call);
}

static weft_status may_fail(const char *call, weft_error *error)
{
    if (failure == MOCK_FAILS_LATE || !fails_now(call)) return WEFT_OK;
    return failure == MOCK_FAILS_SILENTLY ? WEFT_DEVICE_LOST : WEFT_FAIL(error, WEFT_DEVICE_LOST, "the mock fails");
}

static void expect(mock *self, bool kept, const char *breach)
{
    if (!kept) self->breach = breach;
}

static uint8_t *reach(mock *self, weft_address at, uint64_t bytes)
{
    const mock_memory *memory = at.memory;
    expect(self, memory->owner == self, "memory of another device is used");
    expect(self, weft_range_fits(at.offset, bytes, memory->bytes), "a range lies outside its buffer");
    return cpu_pointer(at);
}

/* ---- The queue ---- */

static weft_status compute(mock *self, mock_job *job)
{
    if (self->before_launch) self->before_launch(self->user);
    weft_launch arguments = *job->launch;
    memset(reach(self, arguments.workspace, ASKED_WORKSPACE), POISON, ASKED_WORKSPACE);
    arguments.workspace = (weft_address){&(cpu_memory){.data = self->workspace}, 0};
    weft_status status = CPU->launch(self->cpu, job->program, &arguments, NULL, &job->error);
    if (arguments.step_seconds && self->traits.step_seconds != 0) *arguments.step_seconds = self->traits.step_seconds;
    return status;
}

static void perform(mock *self, mock_job *job)
{
    if (job->dropped) job->status = WEFT_FAIL(&job->error, WEFT_DEVICE_LOST, "the mock fails");
    else if (job->launch) job->status = compute(self, job);
    else if (job->from) memcpy(job->to, job->from, job->bytes);
    else memset(job->to, job->byte, job->bytes);
}

static void *serve(void *argument)
{
    mock *self = argument;
    pthread_mutex_lock(&self->lock);
    while (!self->closing) {
        if (self->done >= (self->traits.eager ? self->queued : self->awaited)) {
            pthread_cond_wait(&self->changed, &self->lock);
            continue;
        }
        mock_job *job = &self->jobs[(self->done + 1) % MOCK_QUEUE];
        pthread_mutex_unlock(&self->lock);
        perform(self, job);
        pthread_mutex_lock(&self->lock);
        self->done++;
        pthread_cond_broadcast(&self->changed);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

static weft_status enqueue(mock *self, const char *call, mock_job job, weft_ticket *ticket, weft_error *error)
{
    WEFT_TRY(may_fail(call, error));
    job.dropped = failure == MOCK_FAILS_LATE && fails_now(call);
    pthread_mutex_lock(&self->lock);
    *ticket = ++self->queued;
    expect(self, !self->jobs[*ticket % MOCK_QUEUE].open, "a ticket is never awaited");
    job.open = true;
    self->jobs[*ticket % MOCK_QUEUE] = job;
    self->counts.launches += job.launch != NULL;
    pthread_mutex_unlock(&self->lock);
    if (self->traits.eager) pthread_cond_broadcast(&self->changed);
    return WEFT_OK;
}

static weft_status wait_for(void *device, weft_ticket ticket, weft_error *error)
{
    mock *self = device;
    mock_job *job = &self->jobs[ticket % MOCK_QUEUE];
    pthread_mutex_lock(&self->lock);
    expect(self, job->open, "a ticket is awaited twice");
    self->counts.stalls += ticket > self->done;
    if (ticket > self->awaited) self->awaited = ticket;
    pthread_cond_broadcast(&self->changed);
    while (self->done < ticket) pthread_cond_wait(&self->changed, &self->lock);
    job->open = false;
    weft_status status = job->status;
    if (status != WEFT_OK && error) *error = job->error;
    pthread_mutex_unlock(&self->lock);
    return status == WEFT_OK ? may_fail("wait", error) : status;
}

static bool has_open_job(mock *self, bool only_launches)
{
    bool found = false;
    pthread_mutex_lock(&self->lock);
    for (int i = 0; i < MOCK_QUEUE; i++) found |= self->jobs[i].open && (self->jobs[i].launch || !only_launches);
    pthread_mutex_unlock(&self->lock);
    return found;
}

/* ---- Memory ---- */

static weft_status alloc(void *device, uint64_t bytes, weft_memory_kind kind, void **memory, weft_error *error)
{
    mock *self = device;
    WEFT_TRY(may_fail("alloc", error));
    expect(self, bytes <= self->traits.largest_buffer, "a buffer is larger than the largest");
    if (self->counts.bytes + bytes > self->traits.memory) return WEFT_FAIL(error, WEFT_NO_MEMORY, "the mock is full");
    mock_memory *made = malloc(sizeof *made);
    void *data = NULL;
    if (!made || posix_memalign(&data, CPU_ALIGNMENT, bytes ? bytes : 1) != 0) abort();
    memset(data, kind == WEFT_MEMORY_STATE || kind == WEFT_MEMORY_GENERAL ? 0 : POISON, bytes);
    *made = (mock_memory){{.data = data}, self, bytes, false};
    *memory = made;
    self->counts.buffers++;
    self->counts.weight_buffers += kind == WEFT_MEMORY_WEIGHTS;
    self->counts.bytes += bytes;
    return WEFT_OK;
}

static weft_status import(void *device, void *host, uint64_t bytes, void **memory, weft_error *error)
{
    mock *self = device;
    if (!self->traits.imports) return WEFT_FAIL(error, WEFT_UNSUPPORTED, "the mock's memory is its own");
    WEFT_TRY(may_fail("import", error));
    mock_memory *made = *memory = malloc(sizeof *made);
    if (!made) abort();
    *made = (mock_memory){{.data = host}, self, bytes, true};
    self->counts.buffers++;
    return WEFT_OK;
}

static void free_memory(void *device, void *memory)
{
    mock *self = device;
    mock_memory *own = memory;
    expect(self, self->traits.shared || !has_open_job(self, false), "memory is freed while work is queued");
    self->counts.buffers--;
    if (!own->imported) {
        self->counts.bytes -= own->bytes;
        free(own->cpu.data);
    }
    free(own);
}

static uint8_t *reach_to_write(mock *self, weft_address to, uint64_t bytes, bool overlaps)
{
    pthread_mutex_lock(&self->lock);
    self->counts.writes++;
    self->counts.bytes_written += bytes;
    self->counts.bytes_overlapped += overlaps ? bytes : 0;
    pthread_mutex_unlock(&self->lock);
    return reach(self, to, bytes);
}

static weft_status write_memory(void *device, weft_address to, const void *data, uint64_t bytes, weft_ticket *ticket,
                                weft_error *error)
{
    mock_job job = {.to = reach_to_write(device, to, bytes, false), .from = data, .bytes = bytes};
    return enqueue(device, "write", job, ticket, error);
}

static weft_status write_aside(void *device, weft_address to, const void *data, uint64_t bytes, weft_error *error)
{
    WEFT_TRY(may_fail("write_aside", error));
    memcpy(reach_to_write(device, to, bytes, has_open_job(device, true)), data, bytes);
    return WEFT_OK;
}

static weft_status read_memory(void *device, weft_address from, void *data, uint64_t bytes, weft_ticket *ticket,
                               weft_error *error)
{
    return enqueue(device, "read", (mock_job){.to = data, .from = reach(device, from, bytes), .bytes = bytes}, ticket,
                   error);
}

static weft_status copy_memory(void *device, weft_address to, weft_address from, uint64_t bytes, weft_ticket *ticket,
                               weft_error *error)
{
    mock_job job = {.to = reach(device, to, bytes), .from = reach(device, from, bytes), .bytes = bytes};
    return enqueue(device, "copy", job, ticket, error);
}

static weft_status copy_from_peer(void *device, weft_address to, void *peer, weft_address from, uint64_t bytes,
                                  weft_ticket *ticket, weft_error *error)
{
    mock *self = device;
    if (!self->traits.peers) return WEFT_FAIL(error, WEFT_UNSUPPORTED, "the mock has no peers");
    self->counts.peer_copies++;
    mock_job job = {.to = reach(self, to, bytes), .from = reach(peer, from, bytes), .bytes = bytes};
    return enqueue(self, "copy_from_peer", job, ticket, error);
}

static weft_status fill_memory(void *device, weft_address to, uint8_t byte, uint64_t bytes, weft_ticket *ticket,
                               weft_error *error)
{
    return enqueue(device, "fill", (mock_job){.to = reach(device, to, bytes), .byte = byte, .bytes = bytes}, ticket,
                   error);
}

static weft_status pack(void *device, const weft_weight_piece *piece, weft_address to, const void *rows,
                        weft_error *error)
{
    WEFT_TRY(may_fail("pack", error));
    return CPU->pack(((mock *)device)->cpu, piece, to, rows, error);
}

static weft_status unpack(void *device, const weft_weight_piece *piece, weft_address from, void *rows,
                          weft_error *error)
{
    WEFT_TRY(may_fail("unpack", error));
    return CPU->unpack(((mock *)device)->cpu, piece, from, rows, error);
}

/* ---- Programs ---- */

static weft_status supports(void *device, const weft_segment *segment, weft_support *answers, weft_error *error)
{
    mock *self = device;
    WEFT_TRY(may_fail("supports", error));
    WEFT_TRY(CPU->supports(self->cpu, segment, answers, error));
    for (size_t i = 0; i < segment->step_count; i++) {
        expect(self, answers[i].workspace_bytes <= PRIVATE_WORKSPACE, "a step is too large for the mock");
        answers[i].workspace_bytes = ASKED_WORKSPACE;
        if (self->traits.lacks >> segment->steps[i].op & 1) answers[i] = (weft_support){0};
    }
    return WEFT_OK;
}

static weft_status prepare(void *device, const weft_segment *segment, void **program, weft_error *error)
{
    mock *self = device;
    WEFT_TRY(may_fail("prepare", error));
    for (size_t i = 0; i < segment->step_count; i++)
        expect(self, !(self->traits.lacks >> segment->steps[i].op & 1), "it is given an op that it lacks");
    for (size_t i = 0; i < segment->operand_count; i++)
        expect(self, segment->operands[i].base % self->traits.alignment == 0, "an operand is misaligned");
    void *inner = NULL;
    WEFT_TRY(CPU->prepare(self->cpu, segment, &inner, error));
    mock_program *made = malloc(sizeof *made);
    if (!made) abort();
    *made = (mock_program){segment, inner};
    *program = made;
    self->counts.programs++;
    return WEFT_OK;
}

static weft_status launch(void *device, void *program, const weft_launch *arguments, weft_ticket *ticket,
                          weft_error *error)
{
    mock *self = device;
    const mock_program *own = program;
    for (size_t i = 0; i < own->segment->binding_count; i++) {
        reach(self, arguments->bindings[i], 0);
        expect(self, arguments->bindings[i].offset % self->traits.alignment == 0, "a binding is misaligned");
    }
    return enqueue(self, "launch", (mock_job){.launch = arguments, .program = own->cpu}, ticket, error);
}

static void cancel(void *device, void *program, uint64_t run)
{
    CPU->cancel(((mock *)device)->cpu, ((mock_program *)program)->cpu, run);
}

static void discard(void *device, void *program)
{
    mock *self = device;
    CPU->discard(self->cpu, ((mock_program *)program)->cpu);
    free(program);
    self->counts.programs--;
}

/* ---- The device ---- */

static weft_status enumerate(size_t index, weft_device_info *result, weft_error *error)
{
    if (index >= MOCK_DEVICES) return WEFT_FAIL(error, WEFT_NOT_FOUND, "there are no more mocks");
    *result = (weft_device_info){.size = sizeof *result, .kind = WEFT_DEVICE_GPU, .largest_buffer = 1, .alignment = 1};
    return WEFT_OK;
}

static weft_status info(void *device, weft_device_info *result, weft_error *error)
{
    const mock *self = device;
    WEFT_TRY(may_fail("info", error));
    WEFT_TRY(enumerate(0, result, error));
    result->memory_total = self->traits.memory;
    result->memory_free = self->traits.memory - self->counts.bytes;
    result->largest_buffer = self->traits.largest_buffer;
    result->alignment = self->traits.alignment;
    result->host_memory = self->traits.imports;
    return WEFT_OK;
}

static weft_status open_device(size_t index, const weft_device_options *options, void **device, weft_error *error)
{
    (void)index, (void)options;
    mock *self = *device = opening;
    WEFT_TRY(may_fail("open", error));
    WEFT_TRY(weft_cpu_driver.open(0, WEFT_OPTIONS(weft_device_options, .threads = 1), &self->cpu, error));
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->changed, NULL);
    if (!(self->workspace = aligned_alloc(CPU_ALIGNMENT, PRIVATE_WORKSPACE))) abort();
    if (pthread_create(&self->thread, NULL, serve, self) != 0) abort();
    return WEFT_OK;
}

static void close_device(void *device)
{
    mock *self = device;
    expect(self, !has_open_job(self, false), "a ticket is never awaited");
    pthread_mutex_lock(&self->lock);
    self->closing = true;
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
    pthread_join(self->thread, NULL);
    pthread_mutex_destroy(&self->lock);
    pthread_cond_destroy(&self->changed);
    free(self->workspace);
    CPU->close(self->cpu);
}

int register_mocks(void **state)
{
    (void)state;
    static const weft_device_calls calls = {
        .size = sizeof calls,
        .close = close_device,
        .info = info,
        .supports = supports,
        .alloc = alloc,
        .import = import,
        .free = free_memory,
        .write = write_memory,
        .read = read_memory,
        .copy = copy_memory,
        .fill = fill_memory,
        .prepare = prepare,
        .launch = launch,
        .wait = wait_for,
        .cancel = cancel,
        .discard = discard,
        .pack = pack,
        .unpack = unpack,
        .write_aside = write_aside,
        .copy_from_peer = copy_from_peer,
    };
    static const weft_driver driver = {
        .size = sizeof driver, .name = "mock", .enumerate = enumerate, .open = open_device, .calls = &calls};
    weft_device_info found = {.size = sizeof found};
    return weft_driver_register(&driver, NULL) != WEFT_OK || weft_device_find("mock", &found, NULL) != WEFT_OK;
}

weft_device *mock_open(mock *self, size_t index, weft_error *error)
{
    mock_traits *traits = &self->traits;
    if (!traits->memory) traits->memory = (uint64_t)1 << 32;
    if (!traits->largest_buffer) traits->largest_buffer = traits->memory;
    if (!traits->alignment) traits->alignment = CPU_ALIGNMENT;
    char name[32];
    snprintf(name, sizeof name, "mock:%zu", index);
    opening = self;
    weft_device *device = weft_device_open(name, NULL, error);
    if (device && traits->no_aside) device->calls.write_aside = NULL;
    if (device && traits->no_pack) device->calls.pack = NULL, device->calls.unpack = NULL;
    if (device && traits->remote) device->info.kind = WEFT_DEVICE_REMOTE;
    return device;
}
