/* The size and the clearing of the kernel cache. */
#include "exec/disk_cache.h"
#include "support/harness.h"

#include <sys/stat.h>

static void store_kernel(const char *source)
{
    char binary[100] = {0};
    lz_disk_cache_write(lz_disk_cache_key("", false, source), &(lz_binary){binary, sizeof binary});
}

static void assert_cache_holds(int64_t expected_kernels, int64_t expected_bytes)
{
    int64_t kernels = -1, bytes = -1;
    assert_ok(lz_cache_usage(&kernels, &bytes));
    ck_assert_int_eq(kernels, expected_kernels);
    ck_assert_int_eq(bytes, expected_bytes);
}

HOST_TEST(clearing_the_cache_removes_its_kernels_alone)
{
    const char *folder = path_in(test_folder(), "cache"), *notes = path_in(folder, "notes.kernel");
    assert_ok(lz_set_option("cache_dir", folder));
    assert_cache_holds(0, 0);
    assert_ok(lz_cache_clear());
    store_kernel("one");
    store_kernel("two");
    write_file(notes, "mine", 4);
    assert_cache_holds(2, 232);
    assert_ok(lz_cache_clear());
    assert_cache_holds(0, 0);
    ck_assert_str_eq(file_contents(notes, NULL), "mine");

    assert_ok(lz_set_option("cache_dir", ""));
    assert_cache_holds(0, 0);
}

HOST_TEST(a_cache_folder_that_cannot_serve_says_why)
{
    const char *folder = test_folder(), *file = path_in(folder, "file");
    ck_assert_int_eq(chmod(folder, 0777), 0);
    assert_ok(lz_set_option("cache_dir", folder));
    lz_cache_usage(NULL, NULL);
    assert_error(LZ_ERROR_IO, folder, "another user", "chmod");

    write_file(file, "", 0);
    assert_ok(lz_set_option("cache_dir", file));
    lz_cache_clear();
    assert_error(LZ_ERROR_IO, "lz_cache_clear", "Not a directory");
}
