/* Says what a picture shows, with ResNet-50: classify hf:microsoft/resnet-50 cat.jpg */
#include "picture.h"
#include "resnet.h"

#include <weft/hub.h>
#include <weft/safetensors.h>

#include <jansson.h>

#include <stdio.h>

enum { SHOWN = 5, PATH_BYTES = 4096 };

static float pixels[COLOURS][SIDE][SIDE], logits[RESNET_CLASSES], chances[SHOWN];
static int32_t best[SHOWN];

static weft_graph *build(weft_shape shape)
{
    weft_graph *g = weft_graph_new();
    weft_value scores = resnet50(g, weft_input(g, "pixels", WEFT_F32, shape));
    weft_value likeliest = weft_top_k(g, scores, weft_fixed(SHOWN), -1);
    weft_output(g, "logits", scores);
    weft_output(g, "best", likeliest);
    weft_output(g, "chances", weft_gather(g, weft_softmax(g, scores, -1), likeliest, -1));
    return g;
}

/* The weights are used where they lie in the mapped file, so it is closed after the session. */
static bool classify(const char *folder, weft_error *error)
{
    weft_safetensors *file = weft_safetensors_open(folder, error);
    if (!file) return false;
    weft_graph *g = build(WEFT_SHAPE(weft_fixed(1), weft_fixed(COLOURS), weft_fixed(SIDE), weft_fixed(SIDE)));
    weft_plan *plan = weft_plan_new(g, NULL, error);
    weft_session *session = weft_session_new(plan, weft_safetensors_describe(file)->tensors, error);

    weft_tensor input = {"pixels", WEFT_F32, 4, {1, COLOURS, SIDE, SIDE}, pixels, .bytes = sizeof pixels};
    weft_tensors outputs = WEFT_TENSORS({.name = "logits", .data = logits, .bytes = sizeof logits},
                                        {.name = "best", .data = best, .bytes = sizeof best},
                                        {.name = "chances", .data = chances, .bytes = sizeof chances});
    bool ok = session && weft_run(session, WEFT_TENSORS(input), outputs, error) == WEFT_OK;

    weft_session_free(session);
    weft_plan_free(plan);
    weft_graph_free(g);
    weft_safetensors_close(file);
    return ok;
}

/* A class that config.json does not name is shown by its number. */
static void print_labels(const char *folder)
{
    char path[PATH_BYTES], number[16];
    snprintf(path, sizeof path, "%s/config.json", folder);
    json_t *config = json_load_file(path, 0, NULL);
    for (int i = 0; i < SHOWN; i++) {
        snprintf(number, sizeof number, "%d", best[i]);
        const char *label = json_string_value(json_object_get(json_object_get(config, "id2label"), number));
        printf("%5.1f%%  ", 100 * chances[i]);
        for (const char *c = label ? label : number; *c; c++) putchar(*c >= ' ' && *c <= '~' ? *c : '?');
        putchar('\n');
    }
    json_decref(config);
}

int main(int argc, char **argv)
{
    if (argc != 3 && argc != 4) {
        fputs("Usage: classify MODEL PICTURE [LOGITS.npy], where MODEL is hf:microsoft/resnet-50 or a folder\n",
              stderr);
        return 2;
    }
    weft_error error;
    char *folder = read_picture(argv[2], pixels, &error) == WEFT_OK ? weft_hub_resolve(argv[1], NULL, &error) : NULL;
    bool ok = folder && classify(folder, &error);
    weft_tensor saved = {NULL, WEFT_F32, 1, {RESNET_CLASSES}, logits, .bytes = sizeof logits};
    if (ok && argc == 4) ok = weft_npy_write(argv[3], &saved, &error) == WEFT_OK;
    if (ok) print_labels(folder);
    else fprintf(stderr, "%s\n", error.message);
    weft_free(folder);
    return ok ? 0 : 1;
}
