#include "base/error.h"

#include "base/observer.h"
#include "base/thread_exit.h"

#include <stdio.h>
#include <stdlib.h>

const lz_observer *_Atomic lz_current_observer;

/* `message` is NULL if there is no error, or no memory to describe it. */
static _Thread_local lz_attempt current;

lz_status lz_fail(lz_status status, const char *format, ...)
{
    current.call_has_failed = true;
    if (current.status != LZ_OK)
        return status;
    lz_text text = {0};
    if (current.depth > 0)
        lz_text_print(&text, "%s: ", current.function);
    va_list arguments;
    va_start(arguments, format);
    lz_text_vprint(&text, format, arguments);
    va_end(arguments);
    current.status = status;
    current.message = lz_text_finish(&text);
    lz_at_thread_exit(LZ_EXIT_ERROR, lz_error_clear);
    return status;
}

lz_status lz_fail_null(const char *what)
{
    lz_fail(LZ_ERROR_VALUE, "%s is NULL", what);
    return current.status;
}

lz_status lz_fail_unknown(const char *what, const char *name, const char *(*known)(int))
{
    lz_text list = {0};
    for (int i = 0; known(i); i++)
        lz_text_print(&list, "%s%s", i ? ", " : "", known(i));
    char *names = lz_text_finish(&list);
    lz_fail(LZ_ERROR_VALUE, "there is no %s \"%.100s\"; there are %s", what, name,
            names ? names : "others");
    free(names);
    return LZ_ERROR_VALUE;
}

void lz_enter(const char *function)
{
    if (current.depth++ > 0)
        return;
    current.function = function;
    current.call_has_failed = false;
    const lz_observer *observer = lz_observing();
    if (observer)
        observer->enter(function);
}

void lz_leave(void)
{
    const lz_observer *observer = lz_observing();
    if (--current.depth == 0 && observer)
        observer->leave();
}

bool lz_call_has_failed(void)
{
    return current.call_has_failed;
}

lz_attempt lz_attempt_begin(void)
{
    lz_attempt before = current;
    current = (lz_attempt){0};
    return before;
}

lz_status lz_attempt_end(lz_attempt *attempt, char *message, size_t capacity)
{
    lz_status status = current.status;
    if (message)
        snprintf(message, capacity, "%s", lz_error_message());
    free(current.message);
    current = *attempt;
    return status;
}

lz_status lz_error_code(void)
{
    return current.status;
}

const char *lz_error_message(void)
{
    if (current.message)
        return current.message;
    return current.status == LZ_OK ? "" : "out of host memory";
}

void lz_error_clear(void)
{
    free(current.message);
    current.message = NULL;
    current.status = LZ_OK;
    current.call_has_failed = false;
}
