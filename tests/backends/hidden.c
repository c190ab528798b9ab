#include "backends/hidden.h"

#include <string.h>

static const char *const *hidden;

void hide_libraries(const char *const *words)
{
    hidden = words;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap chooses these names. */
void *__real_dlopen(const char *file, int flags);
void *__wrap_dlopen(const char *file, int flags);

void *__wrap_dlopen(const char *file, int flags)
{
    for (const char *const *word = hidden; file && word && *word; word++)
        if (strstr(file, *word))
            return NULL;
    return __real_dlopen(file, flags);
}
/* NOLINTEND(bugprone-reserved-identifier) */
