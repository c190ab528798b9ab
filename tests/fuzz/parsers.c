/* The targets that read text or files. */
#include "fuzz/targets.h"

#include "base/options.h"
#include "exec/disk_cache.h"

#include <lazulite.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A call must leave an error exactly when it fails. This clears it. */
static bool error_matches(bool failed)
{
    bool left = lz_error_code() != LZ_OK && strncmp(lz_error_message(), "lz_", 3) == 0;
    lz_error_clear();
    return left == failed;
}

/* ---- Cache entries ---- */

static bool entry_holds(lz_digest key, const uint8_t *data, size_t size)
{
    lz_binary binary = {0};
    bool same = lz_disk_cache_read(key, &binary) && binary.size == size &&
                memcmp(binary.data, data, size) == 0;
    free(binary.data);
    return same;
}

static uint64_t file_digest(const char *path)
{
    char bytes[1 << 16];
    FILE *file = fopen(path, "r");
    size_t size = file ? fread(bytes, 1, sizeof bytes, file) : 0;
    if (file)
        fclose(file);
    return lz_hash(bytes, size, 0).low;
}

/* libFuzzer learns checksums from the comparisons that it sees. What is accepted must then be just
 * the file that storing its binary gives. */
static bool is_refused_or_genuine(lz_digest key, const char *path)
{
    lz_binary binary = {0};
    if (!lz_disk_cache_read(key, &binary))
        return true;
    uint64_t accepted = file_digest(path);
    lz_disk_cache_write(key, &binary);
    free(binary.data);
    return file_digest(path) == accepted;
}

/* The bytes are stored as a binary, and then written over the start of their own entry. */
const char *fuzz_cache_entry(const uint8_t *data, size_t size)
{
    const lz_digest key = {1, 0};
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%032x.kernel", lz_option("cache_dir"), 1);
    if (size == 0)
        return NULL;
    lz_disk_cache_write(key, &(lz_binary){(void *)data, size});
    if (!entry_holds(key, data, size))
        return "an entry was not read back";

    FILE *file = fopen(path, data[0] & 1 ? "r+" : "w");
    if (!file)
        return "the entry is not where it was expected";
    fwrite(data + 1, 1, size - 1, file);
    fclose(file);
    return is_refused_or_genuine(key, path) ? NULL : "a damaged entry was accepted";
}

/* ---- Settings ---- */

static const char *try_option(const char *name, const char *value)
{
    char before[LZ_OPTION_TEXT_SIZE] = "";
    const char *known = lz_option(name);
    if (!error_matches(!known))
        return "lz_option's error does not match its result";
    if (known)
        snprintf(before, sizeof before, "%s", known);
    bool refused = lz_set_option(name, value) != LZ_OK;
    if (!error_matches(refused) || (!known && !refused))
        return "lz_set_option's error does not match its result";
    if (!known)
        return NULL;
    bool right = strcmp(lz_option(name), refused ? before : value) == 0;
    for (lz_option_id option = 0; option < LZ_OPTION_COUNT; option++)
        right &= lz_option_number(option) >= 0;
    return lz_set_option(name, before) == LZ_OK && right ? NULL : "an option has the wrong value";
}

const char *fuzz_settings(const uint8_t *data, size_t size)
{
    char *text = calloc(size + 1, 1);
    if (!text || size == 0) {
        free(text);
        return NULL;
    }
    memcpy(text, data + 1, size - 1);
    const char *name = lz_option_name(data[0] % 16);
    const char *finding = try_option(name ? name : text, text);
    /* A name that starts a driver would fuzz that instead. */
    bool has_driver = strncmp(text, "cuda", 4) == 0 || strncmp(text, "opencl", 6) == 0;
    if (!error_matches(lz_stat(text) < 0) || (!has_driver && !error_matches(!lz_device_get(text))))
        finding = "a look-up's error does not match its result";
    lz_dtype dtype = lz_dtype_from_name(text);
    lz_op op = lz_op_from_name(text);
    if ((dtype && strcmp(lz_dtype_name(dtype), text) != 0) ||
        (op && strcmp(lz_op_name(op), text) != 0))
        finding = "a name was taken for another";
    free(text);
    return finding;
}

/* ---- .npy ---- */

/* What was loaded must save as a file that loads and saves as itself. */
static const char *save_twice(lz_array *x)
{
    size_t sizes[2] = {0, 0};
    void *first = lz_to_npy(x, &sizes[0]);
    void *second = lz_to_npy(lz_from_npy(lz_device_of(x), first, sizes[0]), &sizes[1]);
    bool same = first && second && sizes[0] == sizes[1] && memcmp(first, second, sizes[0]) == 0;
    lz_free(first);
    lz_free(second);
    return error_matches(false) && same ? NULL : "a loaded array does not survive saving";
}

const char *fuzz_npy(const uint8_t *data, size_t size)
{
    int64_t length = lz_npy_length(data, size);
    if (!error_matches(length < 0))
        return "lz_npy_length's error does not match its result";
    lz_scope_begin();
    lz_array *x = lz_from_npy(lz_device_get("cpu"), data, size);
    const char *finding = NULL;
    if (!error_matches(!x))
        finding = "lz_from_npy's error does not match its result";
    else if (x)
        finding = length < 0 || (size_t)length > size ? "it loaded past its length" : save_twice(x);
    lz_scope_end();
    return finding;
}
