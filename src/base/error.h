/* Leaving an error on the calling thread. */
#ifndef LZ_BASE_ERROR_H
#define LZ_BASE_ERROR_H

#include "base/hints.h"
#include "base/text.h"
#include "lazulite/error.h"

/* Records the error unless the thread has one already, and returns `status`. The message is put
 * after the name of the outermost public function that is running. */
LZ_COLD lz_status lz_fail(lz_status status, const char *format, ...) LZ_PRINTF(2);

static inline lz_status lz_fail_host_memory(void)
{
    lz_fail(LZ_ERROR_MEMORY, "out of host memory");
    return LZ_ERROR_MEMORY;
}

/* For a NULL argument: the status of the error that caused it, or a new one that names `what`. */
LZ_COLD lz_status lz_fail_null(const char *what);

/* For a name that is none of those that `known` gives by position. It lists them. */
lz_status lz_fail_unknown(const char *what, const char *name, const char *(*known)(int));

/* Bracket a public function, so that errors carry its name. They nest, and the outermost wins. */
void lz_enter(const char *function);
void lz_leave(void);

/* Whether anything has failed since the outermost of them began. */
bool lz_call_has_failed(void);

/* lz_leave, passing the function's result on. */
static inline lz_status lz_leave_status(lz_status status)
{
    lz_leave();
    return status;
}

static inline void *lz_leave_pointer(void *result)
{
    lz_leave();
    return result;
}

/* For work whose failure is an answer, such as probing for a library. Between these two calls the
 * thread has no error and no function name; the second puts back what it had, and hands over the
 * error of the attempt. `message` may be NULL. */
typedef struct lz_attempt {
    lz_status status;
    char *message;
    const char *function;
    int depth;
    bool call_has_failed;
} lz_attempt;

lz_attempt lz_attempt_begin(void);
lz_status lz_attempt_end(lz_attempt *attempt, char *message, size_t capacity);

#endif
