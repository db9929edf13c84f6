/* weft worker, which serves this machine's devices until it is told to stop, and weft keygen. */
#include "base/error.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/output.h"

#include <weft/worker.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static weft_status keygen(const cli_arguments *arguments, weft_error *error)
{
    return weft_key_generate(arguments->output, error);
}

static weft_status serve(const cli_arguments *arguments, weft_error *error)
{
    const cli_serving *serving = &arguments->serving;
    const char *key_file = arguments->key_file ? arguments->key_file : getenv("WEFT_KEY_FILE");
    weft_device_options each = {.size = sizeof each, .threads = cli_thread_count(arguments->threads)};
    weft_worker_options options = {
        .size = sizeof options,
        .host = serving->host,
        .port = (int)serving->port,
        .key_file = key_file,
        .insecure = serving->insecure,
        .devices = serving->devices,
        .device_options = &each,
        .memory_bytes = serving->memory_bytes,
        .cache_folder = serving->cache_folder,
        .cache_bytes = serving->cache_bytes,
        .connections = (int)serving->connections,
    };
    /* Blocked before a GPU's runtime starts threads of its own, so that they inherit it. */
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGTERM);
    sigaddset(&stops, SIGINT);
    pthread_sigmask(SIG_BLOCK, &stops, NULL);
    unsetenv("WEFT_RPC"); /* a cluster's machines may share one environment, which then names this worker too */
    cli_log_from(arguments->verbose ? WEFT_LOG_DEBUG : WEFT_LOG_INFO);

    weft_worker *worker = weft_worker_start(&options, error);
    if (!worker) return error->code;
    fputs("listening on ", stdout);
    cli_print_escaped(weft_worker_endpoint(worker));
    putchar('\n');
    weft_status status = cli_flush(error);
    int received = 0;
    if (status == WEFT_OK) sigwait(&stops, &received);
    /* A second signal need not wait for the step that is being computed. */
    pthread_sigmask(SIG_UNBLOCK, &stops, NULL);
    weft_worker_free(worker);
    return status;
}

const cli_command cli_worker = {"worker", WORKER, "[-H HOST] [-p PORT] [--key FILE] [FLAGS]",
                                "Serve this machine's devices to others", serve};
const cli_command cli_keygen = {"keygen", KEYGEN, "FILE", "Make a key for workers and their clients", keygen};
