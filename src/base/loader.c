#include "base/loader.h"

#include "base/error.h"
#include "base/observer.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OPEN_FLAGS = RTLD_LAZY | RTLD_LOCAL };

typedef struct search {
    const lz_library *library;
    void *table; /* may be NULL */
    void *handle;
    char obstacle[512]; /* what was wrong with the first file that was there */
} search;

static bool bind_functions(search *s, void *handle, const char *path)
{
    const char *const *names = s->library->functions;
    const char *prefix = s->library->prefix, *suffix = s->library->suffix;
    for (size_t i = 0; names[i]; i++) {
        char name[128];
        snprintf(name, sizeof name, "%s%s%s", prefix ? prefix : "", names[i], suffix ? suffix : "");
        void *function = dlsym(handle, name);
        if (!function) {
            if (!s->obstacle[0])
                snprintf(s->obstacle, sizeof s->obstacle, "%.300s is too old: it lacks %s", path,
                         name);
            return false;
        }
        if (s->table)
            memcpy((char *)s->table + (i * sizeof function), (void *)&function, sizeof function);
    }
    s->handle = handle;
    return true;
}

/* The loader's complaint is an obstacle unless it only says that the file itself is absent. */
static void note_failure(search *s, const char *path)
{
    const char *complaint = dlerror();
    if (!complaint || s->obstacle[0])
        return;
    bool about_path = strncmp(complaint, path, strlen(path)) == 0;
    if (!about_path || (strchr(path, '/') && access(path, F_OK) == 0))
        snprintf(s->obstacle, sizeof s->obstacle, "%s", complaint);
}

static bool try_path(search *s, const char *path, int flags)
{
    void *handle = dlopen(path, OPEN_FLAGS | flags);
    if (!handle) {
        note_failure(s, path);
        return false;
    }
    if (bind_functions(s, handle, path))
        return true;
    dlclose(handle);
    return false;
}

typedef struct loaded_search {
    const char *pattern;
    char path[PATH_MAX];
} loaded_search;

static int match_loaded(struct dl_phdr_info *object, size_t size, void *argument)
{
    (void)size;
    loaded_search *wanted = argument;
    const char *slash = strrchr(object->dlpi_name, '/');
    if (!slash || strncmp(slash + 1, wanted->pattern, strlen(wanted->pattern) - 1) != 0)
        return 0;
    snprintf(wanted->path, sizeof wanted->path, "%s", object->dlpi_name);
    return 1;
}

static bool try_pattern(search *s, const char *pattern)
{
    loaded_search wanted = {pattern};
    return dl_iterate_phdr(match_loaded, &wanted) && try_path(s, wanted.path, RTLD_NOLOAD);
}

static bool try_loader(search *s, int flags)
{
    for (const char *const *file = s->library->files; *file; file++)
        if (strchr(*file, '*') ? try_pattern(s, *file) : try_path(s, *file, flags))
            return true;
    return false;
}

static bool try_folder(search *s, const char *folder, size_t length, const char *subfolder)
{
    char path[PATH_MAX];
    if (length == 0 || length >= sizeof path)
        return false;
    for (const char *const *file = s->library->files; *file; file++) {
        int needed =
            snprintf(path, sizeof path, "%.*s%s/%s", (int)length, folder, subfolder, *file);
        if (needed < (int)sizeof path && !strchr(*file, '*') && try_path(s, path, 0))
            return true;
    }
    return false;
}

static bool try_folder_list(search *s, const char *list)
{
    while (list && *list) {
        size_t length = strcspn(list, ":");
        if (try_folder(s, list, length, ""))
            return true;
        list += length + (list[length] == ':');
    }
    return false;
}

static bool try_toolkit(search *s, const char *root)
{
    return root && (try_folder(s, root, strlen(root), "/lib64") ||
                    try_folder(s, root, strlen(root), "/lib"));
}

static bool try_everywhere(search *s)
{
    if (try_loader(s, RTLD_NOLOAD) || try_folder_list(s, secure_getenv("LAZULITE_LIBRARY_PATH")) ||
        try_loader(s, 0))
        return true;
    return s->library->in_cuda_toolkit &&
           (try_toolkit(s, secure_getenv("CUDA_HOME")) ||
            try_toolkit(s, secure_getenv("CUDA_PATH")) || try_toolkit(s, "/usr/local/cuda"));
}

static bool find(search *s)
{
    lz_phase phase = lz_phase_begin(LZ_PART_SETUP);
    bool found = try_everywhere(s);
    lz_phase_end(phase, "load a library");
    return found;
}

static lz_status fail_missing(const search *s)
{
    const lz_library *library = s->library;
    if (s->obstacle[0])
        return lz_fail(LZ_ERROR_DEVICE, "%s cannot be used (%s); %s", library->title, s->obstacle,
                       library->remedy);
    return lz_fail(LZ_ERROR_DEVICE, "%s (%s) was not found; %s", library->title, library->files[0],
                   library->remedy);
}

lz_status lz_library_open(const lz_library *library, void *table)
{
    search s = {library, table};
    return find(&s) ? LZ_OK : fail_missing(&s);
}

static lz_status probe_built_in(const lz_library *library, lz_library_facts *facts)
{
    if (!library->version)
        return lz_fail(LZ_ERROR_DEVICE, "%s is not in this build; %s", library->title,
                       library->remedy);
    library->version(NULL, facts->version, sizeof facts->version);
    snprintf(facts->path, sizeof facts->path, "compiled in");
    return LZ_OK;
}

lz_status lz_library_probe(const lz_library *library, lz_library_facts *facts)
{
    if (!library->files)
        return probe_built_in(library, facts);
    search s = {library};
    if (!find(&s))
        return fail_missing(&s);
    struct link_map *map = NULL;
    if (dlinfo(s.handle, RTLD_DI_LINKMAP, (void *)&map) != 0 || !realpath(map->l_name, facts->path))
        snprintf(facts->path, sizeof facts->path, "%s", map ? map->l_name : "");
    facts->version[0] = '\0';
    if (library->version)
        library->version(s.handle, facts->version, sizeof facts->version);
    return LZ_OK;
}

bool lz_library_try(const lz_library *library, void *table)
{
    search s = {library, table};
    return find(&s);
}

static bool find_origin(const void *table, Dl_info *origin)
{
    void *function;
    memcpy((void *)&function, table, sizeof function);
    return dladdr(function, origin);
}

bool lz_library_extend(const void *table, const char *const *functions, void *more)
{
    Dl_info origin;
    search s = {&(lz_library){.functions = functions}, more};
    return find_origin(table, &origin) && try_path(&s, origin.dli_fname, RTLD_NOLOAD);
}

void lz_library_load_beside(const void *table, const char *file)
{
    Dl_info origin;
    const char *slash = find_origin(table, &origin) ? strrchr(origin.dli_fname, '/') : NULL;
    if (!slash)
        return;
    char path[PATH_MAX];
    int length = (int)(slash - origin.dli_fname);
    if (snprintf(path, sizeof path, "%.*s/%s", length, origin.dli_fname, file) < (int)sizeof path)
        (void)dlopen(path, OPEN_FLAGS);
}
