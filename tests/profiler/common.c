#include "profiler/common.h"

#include "profiler/checker.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void free_profile(void *profile)
{
    lz_profile_free(profile);
}

lz_profile *start_profile(void)
{
    skip_unless_compiled();
    lz_profile *profile = lz_profile_start();
    assert_ok(lz_error_code());
    at_test_end(free_profile, profile);
    return profile;
}

const lz_profile_summary *stop_profile(lz_profile *profile)
{
    assert_ok(lz_profile_stop(profile));
    return lz_profile_summarize(profile);
}

const lz_profile_row *row_at(const lz_profile_summary *summary, lz_profile_kind kind,
                             const char *where)
{
    const lz_profile_row *found = NULL;
    for (int i = 0; i < summary->row_count; i++) {
        const lz_profile_row *row = summary->rows[i];
        const char *place = kind == LZ_ROW_REGION ? row->name : row->where;
        if (row->kind != kind || (place && where ? strcmp(place, where) != 0 : place != where))
            continue;
        ck_assert_msg(!found, "%s has two rows of kind %d", where ? where : "NULL", kind);
        found = row;
    }
    ck_assert_msg(found, "%s has no row of kind %d", where ? where : "NULL", kind);
    return found;
}

int64_t calls_of(const lz_profile_summary *summary, lz_profile_kind kind)
{
    int64_t calls = 0;
    for (int i = 0; i < summary->row_count; i++)
        calls += summary->rows[i]->kind == kind ? summary->rows[i]->calls : 0;
    return calls;
}

stand_in_state *use_stand_in(void)
{
    stand_in_state *stand_in = install_stand_in();
    link_stand_in(getenv("LAZULITE_LIBRARY_PATH"), "libnvtx3interop.so.1");
    setenv("LAZULITE_DEVICE", "cuda", 1);
    return stand_in;
}

lz_array *stored_ones(int64_t length)
{
    return stored(lz_ones(lz_default_device(), LZ_FLOAT32, SHAPE(length)));
}

void launch_in(const char *region, lz_array *x)
{
    if (region)
        lz_region_begin(region);
    lz_scope_begin();
    lz_eval(ARRAYS(lz_tanh(lz_add(lz_multiply(x, lz_float(2)), lz_float(1)))));
    lz_scope_end();
    if (region)
        lz_region_end();
}

static const char *pretended_file;
static int pretended_line;

static const char *locate(int *line)
{
    *line = pretended_line;
    return pretended_file;
}

static void remove_hook(void *unused)
{
    (void)unused;
    pretended_file = NULL;
    lz_set_hooks(NULL);
}

void pretend_to_be_at(const char *file, int line)
{
    if (!pretended_file) {
        lz_set_hooks(&(lz_hooks){sizeof(lz_hooks), .locate = locate});
        at_test_end(remove_hook, NULL);
    }
    pretended_file = file;
    pretended_line = line;
}

static char *kept(char *text)
{
    assert_ok(lz_error_code());
    at_test_end(lz_free, text);
    return text;
}

char *text_of(const lz_profile *profile, lz_profile_format format)
{
    return kept(lz_profile_text(profile, format));
}

char *explanation_of(int count, lz_array *const *arrays, lz_explain_format format)
{
    return kept(lz_explain(count, arrays, format));
}

char *checked(const char *mode, const char *text)
{
    enum { MISSING_TOOL = 77 };
    const char *folder = test_folder();
    char *input = path_in(folder, "input"), *output = path_in(folder, "output");
    write_file(input, text, strlen(text));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output, O_WRONLY | O_CREAT | O_TRUNC,
                                     S_IRUSR | S_IWUSR);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    char *arguments[] = {"python3", "-S", CHECKER, (char *)mode, input, NULL};
    pid_t child;
    int status = posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    ck_assert_msg(status == 0 && waitpid(child, &status, 0) == child, "python3 did not start");
    char *printed = file_contents(output, NULL);
    if (WIFEXITED(status) && WEXITSTATUS(status) == MISSING_TOOL)
        skip_test("it needs Graphviz");
    ck_assert_msg(status == 0, "%.3000s", printed);
    return printed;
}
