/* Runs programs as a user would, in a scratch folder. */
#ifndef WEFT_TESTS_CLI_PROCESS_H
#define WEFT_TESTS_CLI_PROCESS_H

#include "support/scratch.h"
#include "support/test.h"

#include <sys/resource.h>
#include <sys/types.h>

/* A group's set-up and teardown: the working folder holds the seeded "model.gguf", and in "models/"
 * those that `transformers` saved. */
int enter_scratch_folder(void **state);
int leave_scratch_folder(void **state);

/* A small encoder. */
extern const char bert_folder[];

/* Zero fields change nothing. */
typedef struct surroundings {
    const char *program;  /* instead of weft */
    const char *variable; /* "NAME=VALUE" */
    const char *input;    /* a file for stdin */
    int output, errors;   /* descriptors for stdout and stderr, instead of keeping what is written */
    rlim_t memory_limit, file_limit;
} surroundings;

typedef struct outcome {
    int code; /* the exit code, or minus the signal */
    const char *output, *errors;
    size_t output_length;
} outcome;

#define WORDS(...) ((const char *[]){__VA_ARGS__, NULL})
#define IN(...) ((surroundings){__VA_ARGS__})
#define WEFT(...) finish(start(IN(0), WORDS(__VA_ARGS__)))
#define WEFT_WITH(around, ...) finish(start(around, WORDS(__VA_ARGS__)))

pid_t start(surroundings around, const char *const *words);
/* The texts last until the scratch folder is left, as do those of read_file. */
outcome finish(pid_t process);

/* A pseudo-terminal that passes output on unchanged. Skips the test if there are none. */
typedef struct test_terminal {
    int outside, inside; /* the test's end, and the program's */
} test_terminal;

test_terminal open_terminal(void);
/* Once the program has been started. Waits for it to end, closes the terminal and gives all that it showed. */
const char *read_terminal(test_terminal screen);

/* Starts weft with stdout on a pipe that holds little, and returns once a byte has come. */
pid_t start_talking(surroundings around, const char *const *words, int *reader);
/* Reads to the end, and closes the descriptor. The text lasts like read_file's. `length` may be NULL. */
const char *drain(int reader, size_t *length);

/* Gives what was printed. */
const char *succeeded(outcome result);
/* Exit `code`, nothing on stdout, and one line on stderr that holds both texts. */
void assert_refused(outcome result, int code, const char *subject, const char *cause);
void assert_contains(const char *text, const char *part);

char *read_file(const char *name, size_t *length);

#endif
