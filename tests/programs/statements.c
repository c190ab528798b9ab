/* The statements of random programs. Each returns the new value of its target variable, or NULL to
 * leave it. No two calls that record or choose are arguments of one call, since their order would
 * then be the compiler's, and a seed would mean different programs. */
#include "array/host/placement.h"
#include "programs/program.h"

#include <math.h>

/* The reference multiplies matrices in three plain loops. */
enum { LONGEST_MATRIX_SIDE = 70, LONGEST_HALF_DEPTH = 4, LARGEST_BATCH = 4 };

static int64_t at_most(int64_t value, int64_t limit)
{
    return value < limit ? value : limit;
}

/* Two values of this magnitude have an exact sum and product. */
static double operand_limit(lz_dtype dtype)
{
    return sqrt(exact_range(dtype));
}

static twin *fit_operand(twin *x, lz_dtype dtype)
{
    return fit(x, dtype, operand_limit(dtype));
}

static lz_dtype numeric(lz_dtype dtype)
{
    return dtype == LZ_BOOL ? LZ_INT32 : dtype;
}

static lz_op choose_binary_op(machine *run, lz_dtype dtype)
{
    static const lz_op ops[] = {LZ_OP_ADD,      LZ_OP_ADD,     LZ_OP_SUBTRACT, LZ_OP_SUBTRACT,
                                LZ_OP_MULTIPLY, LZ_OP_MAXIMUM, LZ_OP_MINIMUM};
    lz_op op = ops[choose(run, COUNT_OF(ops))];
    return dtype == LZ_BOOL ? LZ_OP_BITWISE_XOR : op;
}

/* A scalar, or an operand that broadcasts to `shape`. */
static twin *term(machine *run, int which, extent shape, lz_dtype dtype)
{
    if (chance(run, 20))
        return choose_scalar(run, dtype);
    return fit_operand(conform(run, operand(run, which), shape), dtype);
}

/* op(x, another term), in either order. */
static twin *combine(machine *run, twin *x, int which)
{
    x = fit_operand(x, x->dtype);
    twin *other = term(run, which, x->shape, x->dtype);
    lz_op op = choose_binary_op(run, x->dtype);
    return chance(run, 50) ? twin_apply(op, x->shape, x, other, NULL)
                           : twin_apply(op, x->shape, other, x, NULL);
}

static twin *source(machine *run, int rank)
{
    twin *x = operand(run, 0);
    return with_rank(chance(run, 35) ? random_part(run, x) : x, rank);
}

static twin *destination(machine *run, int rank)
{
    return with_rank(random_part(run, writable_operand(run, 0)), rank);
}

static twin *mask_for(machine *run, int which, extent shape)
{
    twin *x = conform_exactly(run, operand(run, which), shape);
    return x->dtype == LZ_BOOL
               ? x
               : twin_apply(LZ_OP_LESS, shape, x, choose_scalar(run, x->dtype), NULL);
}

/* ---- Values ---- */

static twin *do_view(machine *run)
{
    twin *x = operand(run, 0);
    int way = choose(run, 10), axis = choose(run, x->shape.rank ? x->shape.rank : 1);
    if (way == 0 && x->shape.rank > 0 && x->size > 0)
        return twin_pick(x, axis, rng_between(&run->detail, 0, x->shape.lengths[axis] - 1));
    if (way == 1 && x->shape.rank >= 2)
        return twin_diagonal(x);
    if (way == 2)
        return twin_reshape(x, (extent){1, {x->size}});
    if (way == 3 && x->size % 2 == 0)
        return twin_reshape(x,
                            axis ? (extent){2, {2, x->size / 2}} : (extent){2, {x->size / 2, 2}});
    if (way == 4)
        return conform_exactly(run, x, operand(run, 1)->shape);
    return way == 5 ? random_permutation(run, x) : random_part(run, x);
}

static twin *do_copy(machine *run)
{
    twin *x = source(run, 0);
    lz_dtype dtype = chance(run, 50) ? x->dtype : choose_dtype(run);
    return dtype == x->dtype ? twin_cast(x, dtype) : fit(x, dtype, exact_range(dtype));
}

static twin *do_unary(machine *run)
{
    static const lz_op ops[] = {LZ_OP_NEGATIVE, LZ_OP_ABS, LZ_OP_SQUARE};
    twin *x = source(run, 0);
    x = fit_operand(x, x->dtype);
    lz_op op = ops[choose(run, COUNT_OF(ops))];
    return twin_apply(x->dtype == LZ_BOOL ? LZ_OP_LOGICAL_NOT : op, x->shape, x, NULL, NULL);
}

static twin *do_binary(machine *run)
{
    twin *x = combine(run, source(run, 0), 1);
    return chance(run, 30) ? combine(run, x, 2) : x;
}

static twin *do_where(machine *run)
{
    twin *x = source(run, 0);
    twin *mask = mask_for(run, 1, x->shape);
    return twin_apply(LZ_OP_WHERE, x->shape, mask, x, term(run, 2, x->shape, x->dtype));
}

/* `x` in a dtype that holds the sum of all its elements, or wraps. */
static twin *summable(twin *x)
{
    lz_dtype dtype = numeric(x->dtype);
    if ((double)x->size * TAME_LIMIT > exact_range(dtype))
        dtype = LZ_INT64;
    return fit(x, dtype, exact_range(dtype) / (double)(x->size + 1));
}

static twin *reduce(machine *run, twin *x, bool keep_axes)
{
    static const lz_op ops[] = {LZ_OP_ADD, LZ_OP_ADD, LZ_OP_MAXIMUM, LZ_OP_MINIMUM, LZ_OP_GREATER};
    lz_op op = ops[choose(run, COUNT_OF(ops))];
    unsigned axes = 1 + choose(run, (1 << x->shape.rank) - 1);
    if (chance(run, 40))
        axes = 1u << (x->shape.rank - 1);
    if (op == LZ_OP_ADD || x->size == 0)
        return twin_reduce(summable(x), LZ_OP_ADD, axes, keep_axes);
    return twin_reduce(x, op, axes, keep_axes);
}

static twin *do_reduce(machine *run)
{
    twin *x = source(run, 1);
    return reduce(run, x, chance(run, 50));
}

/* The shape of softmax: a reduction that feeds back into its source, once or more. */
static twin *do_normalise(machine *run)
{
    twin *x = source(run, 1);
    do {
        twin *reduced = fit_operand(reduce(run, x, true), x->dtype);
        x = fit_operand(x, x->dtype);
        x = twin_apply(choose_binary_op(run, x->dtype), x->shape, x, reduced, NULL);
    } while (chance(run, 40));
    return x;
}

static twin *do_rearrange(machine *run)
{
    twin *x = source(run, 1);
    int axis = choose(run, x->shape.rank), way = choose(run, 4);
    if (way == 0)
        return twin_cumulative_sum(summable(x), axis);
    if (way == 1)
        return twin_sort(x, axis);
    return twin_roll(x, axis, rng_between(&run->detail, 0, x->shape.lengths[axis]));
}

/* It replaces the end of an array, so that a loop of it does not grow. */
static twin *do_concat(machine *run)
{
    twin *x = source(run, 1);
    int axis = choose(run, x->shape.rank);
    extent rest = x->shape;
    int64_t kept = rng_between(&run->detail, 0, rest.lengths[axis]);
    rest.lengths[axis] -= kept;
    twin *first = random_slice(run, x, axis, kept);
    twin *second = conform_exactly(run, operand(run, 1), rest);
    return twin_concat(first, fit(second, x->dtype, exact_range(x->dtype)), axis);
}

/* Known on the host, or computed from a variable. */
static twin *indices_into(machine *run, int64_t length)
{
    extent shape = {1, {chance(run, 50) ? length : at_most(length, 3)}};
    if (length == 0 || chance(run, 50))
        return twin_upload(LZ_INT64, shape, -length, length - 1, &run->detail);
    twin *x = fit(conform_exactly(run, operand(run, 2), shape), LZ_INT32, INFINITY);
    return twin_apply(LZ_OP_REMAINDER, shape, x, twin_scalar(LZ_INT32, length), NULL);
}

static twin *do_take(machine *run)
{
    twin *x = source(run, 1);
    int axis = choose(run, x->shape.rank);
    return twin_take(x, indices_into(run, x->shape.lengths[axis]), axis);
}

/* ---- Writes ---- */

static twin *do_assign(machine *run)
{
    twin *target = destination(run, 0);
    twin *value = conform(run, operand(run, 1), target->shape);
    if (chance(run, 10))
        value = choose_scalar(run, target->dtype);
    else if (chance(run, 50))
        value = combine(run, conform_exactly(run, value, target->shape), 2);
    if (is_float(target->dtype) && twin_magnitude(value) > exact_range(target->dtype))
        value = fit_operand(value, target->dtype);
    twin_assign(target, value);
    return NULL;
}

static twin *do_update(machine *run)
{
    twin *target = destination(run, 0);
    twin *value = term(run, 1, target->shape, target->dtype);
    if (twin_magnitude(target) > operand_limit(target->dtype))
        twin_update(target, LZ_OP_FMOD, twin_scalar(target->dtype, TAME_LIMIT + 1));
    twin_update(target, choose_binary_op(run, target->dtype), value);
    return NULL;
}

/* Two parts of an array change places, by way of a lazy copy. */
static twin *do_swap(machine *run)
{
    twin *x = with_rank(writable_operand(run, 0), 1);
    int axis = choose(run, x->shape.rank);
    twin *first = random_slice(run, x, axis, x->shape.lengths[axis] / 2);
    twin *second = random_slice(run, x, axis, x->shape.lengths[axis] / 2);
    twin *saved = twin_cast(first, x->dtype);
    twin_assign(first, second);
    twin_assign(second, saved);
    return NULL;
}

static twin *random_element(machine *run, twin *x)
{
    for (int axis = 0; axis < x->shape.rank; axis++)
        x = random_slice(run, x, axis, 1);
    return x;
}

/* A run of small writes, some from elements that were just written, with reads between. */
static twin *do_elements(machine *run)
{
    twin *x = writable_operand(run, 0);
    bool reads = chance(run, 30);
    for (int count = 1 + choose(run, x->size > 10000 ? 2 : 8); count > 0 && x->size > 0; count--) {
        twin *value = chance(run, 50) ? choose_scalar(run, x->dtype)
                                      : combine(run, random_element(run, x), 1);
        twin_assign(random_element(run, x), value);
        if (reads)
            twin_check(random_element(run, x));
    }
    return NULL;
}

static twin *do_scatter(machine *run)
{
    twin *target = destination(run, 1);
    int axis = choose(run, target->shape.rank);
    twin *indices = indices_into(run, target->shape.lengths[axis]);
    extent shape = target->shape;
    shape.lengths[axis] = indices->size;
    twin *value = term(run, 1, shape, target->dtype);
    double reach = twin_magnitude(target) + (double)indices->size * twin_magnitude(value);
    bool add = chance(run, 50) && target->dtype != LZ_BOOL && reach <= exact_range(target->dtype);
    twin_scatter(target, indices, axis, value, add);
    return NULL;
}

static twin *do_assign_masked(machine *run)
{
    twin *target = destination(run, 1);
    twin *mask = mask_for(run, 1, target->shape);
    twin_assign_masked(target, mask, choose_scalar(run, target->dtype));
    return NULL;
}

/* ---- Matrix products ---- */

static twin *small_matrices(machine *run, twin *x)
{
    for (int axis = 0; axis < x->shape.rank; axis++) {
        int64_t longest = axis < x->shape.rank - 2 ? LARGEST_BATCH : LONGEST_MATRIX_SIDE;
        if (x->shape.lengths[axis] > longest)
            x = random_slice(run, x, axis, longest);
    }
    return x;
}

/* Operands whose product has this shape. Twice the product is at most half the exact range. */
static void choose_factors(machine *run, extent shape, lz_dtype dtype, twin *factors[2])
{
    int last = shape.rank - 1;
    int64_t depth = chance(run, 50) ? shape.lengths[last] : 1 + choose(run, 3);
    depth = dtype == LZ_FLOAT16 ? at_most(depth, LONGEST_HALF_DEPTH) : depth;
    extent shapes[2] = {shape, shape};
    shapes[0].lengths[last] = shapes[1].lengths[last - 1] = depth;
    if (chance(run, 30))
        shapes[1] = (extent){2, {depth, shape.lengths[last]}};
    double limit = sqrt(exact_range(dtype) / (4.0 * (double)(depth + 1)));
    for (int i = 0; i < 2; i++)
        factors[i] = fit(conform_exactly(run, operand(run, 1 + i), shapes[i]), dtype, limit);
}

static twin *do_matmul(machine *run)
{
    twin *model = small_matrices(run, source(run, 2)), *factors[2];
    choose_factors(run, model->shape, numeric(model->dtype), factors);
    return twin_matmul(factors[0], factors[1], model->shape);
}

static twin *do_gemm(machine *run)
{
    twin *out = small_matrices(run, destination(run, 2)), *factors[2];
    if (out->dtype == LZ_BOOL)
        return NULL;
    choose_factors(run, out->shape, out->dtype, factors);
    bool has_room = twin_magnitude(out) <= exact_range(out->dtype) / 4;
    twin *alpha = twin_scalar(out->dtype, rng_between(&run->detail, 0, 2));
    twin *beta = twin_scalar(out->dtype, rng_between(&run->detail, 0, has_room ? 2 : 0));
    twin_gemm(alpha, factors[0], factors[1], beta, out);
    return NULL;
}

/* ---- Evaluation and lifetime ---- */

static void evaluate(const machine *run, unsigned chosen)
{
    lz_array *handles[MAX_VARIABLES];
    int64_t count = 0;
    for (int i = 0; i < MAX_VARIABLES; i++) {
        if (run->variables[i] && chosen >> i & 1) {
            twin_trace("%sv%d", count ? ", " : "lz_eval(ARRAYS(", run->variables[i]->number);
            handles[count++] = run->variables[i]->handle;
        }
    }
    twin_trace("%s", count ? "));\n" : "");
    twin_require(lz_eval((int)count, handles));
}

static twin *do_eval(machine *run)
{
    evaluate(run, choose(run, 1 << MAX_VARIABLES));
    return NULL;
}

static twin *do_read(machine *run)
{
    twin_check(source(run, 0));
    return NULL;
}

static twin *do_sync(machine *run)
{
    (void)run;
    twin_trace("lz_sync();\n");
    twin_require(lz_sync());
    return NULL;
}

/* Shared storage keeps its address, which takes every later write down another path. */
static twin *do_export(machine *run)
{
    twin *x = operand(run, 0);
    void *address = NULL;
    int64_t offset = 0;
    twin_trace("lz_export(v%d, LZ_NO_STREAM, &(void *){0}, &(int64_t){0});\n", x->number);
    twin_require(lz_export(x->handle, LZ_NO_STREAM, &address, &offset));
    return NULL;
}

static twin *do_forget(machine *run)
{
    run->variables[run->statement->target] = NULL;
    return NULL;
}

static twin *do_collect(machine *run)
{
    (void)run;
    twins_collect();
    return NULL;
}

/* ---- Programs ---- */

static const struct {
    twin *(*run)(machine *run);
    int weights[STYLE_COUNT];
} kinds[] = {
    {new_array, {4, 2, 3}},   {do_view, {10, 8, 8}},         {do_copy, {6, 8, 5}},
    {do_unary, {4, 2, 6}},    {do_binary, {20, 12, 40}},     {do_where, {3, 1, 4}},
    {do_reduce, {6, 2, 4}},   {do_normalise, {5, 1, 3}},     {do_rearrange, {2, 0, 1}},
    {do_concat, {3, 1, 2}},   {do_take, {4, 2, 3}},          {do_assign, {12, 30, 10}},
    {do_update, {8, 20, 10}}, {do_swap, {1, 4, 1}},          {do_elements, {2, 4, 0}},
    {do_scatter, {4, 5, 2}},  {do_assign_masked, {2, 2, 1}}, {do_matmul, {3, 0, 1}},
    {do_gemm, {3, 2, 1}},     {do_eval, {6, 8, 0}},          {do_read, {5, 6, 0}},
    {do_sync, {2, 2, 0}},     {do_export, {0, 1, 0}},        {do_forget, {3, 3, 2}},
    {do_collect, {2, 2, 1}},
};

int draw_statement_kind(test_rng *rng, program_style style)
{
    int total = 0, kind = 0;
    for (int i = 0; i < COUNT_OF(kinds); i++)
        total += kinds[i].weights[style];
    for (int64_t left = rng_between(rng, 0, total - 1); left >= kinds[kind].weights[style]; kind++)
        left -= kinds[kind].weights[style];
    return kind;
}

static void hold_variables(const machine *run, bool held)
{
    for (int i = 0; i < MAX_VARIABLES; i++)
        if (run->variables[i])
            run->variables[i]->held = held;
}

static void run_statements(const program *code)
{
    machine run = {.program = code};
    for (int i = 0; i < code->count; i++) {
        run.statement = &code->statements[i];
        run.form.state = run.statement->form;
        run.detail.state = run.statement->detail;
        hold_variables(&run, false);
        twin *result = kinds[run.statement->kind].run(&run);
        if (result)
            run.variables[run.statement->target] = result;
        hold_variables(&run, true);
        twins_sweep();
    }
    if (code->evaluate_together)
        evaluate(&run, ~0u);
    for (int i = 0; i < MAX_VARIABLES; i++)
        if (run.variables[i])
            twin_check(run.variables[i]);
}

static void check_nothing_is_left(int64_t bytes_before)
{
    twin_trace("/* Everything is released. */\n");
    world.trace = NULL;
    twins_end();
    twin_require(lz_sync());
    if (lz_stat("bytes_in_use") != bytes_before)
        twin_fail("%lld bytes are still in use",
                  (long long)(lz_stat("bytes_in_use") - bytes_before));
}

static bool agrees_with_reference(const program *code)
{
    int64_t bytes_before = lz_stat("bytes_in_use");
    if (setjmp(world.on_failure) != 0)
        return false;
    run_statements(code);
    check_nothing_is_left(bytes_before);
    return true;
}

bool run_program(const program *code, FILE *trace)
{
    char option_before[32] = "";
    world.trace = trace;
    world.release_late = code->release_late;
    lz_thread_ledger =
        code->starts_streaming ? (lz_ledger){LZ_FULL_BALANCE / 4, true} : (lz_ledger){0};
    if (code->option) {
        twin_trace("lz_set_option(\"%s\", \"0\");\n", code->option);
        snprintf(option_before, sizeof option_before, "%s", lz_option(code->option));
        assert_ok(lz_set_option(code->option, "0"));
    }
    bool agrees = agrees_with_reference(code);
    world.trace = NULL;
    twins_end();
    lz_error_clear();
    if (code->option)
        assert_ok(lz_set_option(code->option, option_before));
    return agrees;
}
