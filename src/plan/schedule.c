/* Chooses how threads cover a draft. */
#include "plan/schedule.h"

#include "base/rounding.h"
#include "plan/tuning.h"

/* The least power of two that is at least `n`, but no more than `limit`. */
static int power_for(int64_t n, int limit)
{
    int power = 1;
    while (power < n && power < limit)
        power *= 2;
    return power;
}

static int64_t device_threads(const lz_target *target)
{
    return (int64_t)target->compute_units * LZ_RESIDENT_GROUPS * target->group_size;
}

/* With columns, neighbouring threads take neighbouring rows, and only the rest share a row. */
static int most_lanes(int group_size, int64_t rows, bool columns)
{
    int side_by_side = columns ? power_for(rows, LZ_COALESCED_THREADS) : 1;
    return side_by_side < group_size ? group_size / side_by_side : 1;
}

int64_t lz_reduction_shares(const lz_target *target, int64_t rows, int64_t length, bool columns)
{
    if (!target->gpu_loops) {
        int64_t pieces = columns ? lz_divide_up(rows, LZ_ITEM_RUN) : rows;
        int64_t share = columns ? LZ_CPU_COLUMN_SHARE : LZ_CPU_ROW_SHARE;
        if (length < 4 * share || pieces > LZ_CPU_PIECES / 8)
            return 1;
        return lz_lesser(length / share, LZ_CPU_PIECES / pieces);
    }
    int64_t lanes = most_lanes(target->group_size, rows, columns);
    int64_t threads = device_threads(target);
    if (length <= lanes * LZ_SERIAL_FOLD ||
        rows >= threads / 2 / (columns ? lanes : target->largest_group))
        return 1;
    return lz_lesser(2 * threads / (rows * lanes), length / (lanes * LZ_SERIAL_FOLD / 4));
}

static int outer_rank_of(const lz_draft *draft)
{
    return draft->reduced ? __builtin_ctz(draft->reduced) : draft->rank;
}

static int64_t product(const lz_draft *draft, int from, int to)
{
    int64_t size = 1;
    for (int d = from; d < to; d++)
        size *= draft->shape[d];
    return size;
}

static bool has_columns(const lz_draft *draft)
{
    int outer_rank = outer_rank_of(draft);
    const int64_t *strides = lz_draft_leader(draft)->strides;
    int64_t across = outer_rank > 0 ? llabs(strides[outer_rank - 1]) : 0;
    return across != 0 && across < llabs(strides[draft->rank - 1]);
}

int64_t lz_draft_shares(const lz_target *target, const lz_draft *draft)
{
    int outer_rank = outer_rank_of(draft);
    return lz_reduction_shares(target, product(draft, 0, outer_rank),
                               product(draft, outer_rank, draft->rank), has_columns(draft));
}

/* One element of an elementwise kernel counts as contiguous, so that it shares the kernel of the
 * longer arrays. */
static void ensure_outer_axis(lz_draft *draft)
{
    if (outer_rank_of(draft) > 0)
        return;
    int64_t stride = draft->reduced || draft->sequential ? 0 : 1;
    draft->shape[draft->rank] = 1;
    for (int i = 0; i < draft->access_count; i++)
        draft->accesses[i].map.strides[draft->rank] = stride;
    lz_draft_move_axis(draft, draft->rank++, 0);
}

/* ---- The loop shape ---- */

static bool is_vector_access(const lz_draft *draft, const lz_instruction *instruction)
{
    return (instruction->kind == LZ_DO_LOAD || instruction->kind == LZ_DO_STORE) &&
           draft->accesses[instruction->slot].map.strides[draft->rank - 1] == 1;
}

static int choose_width(const lz_target *target, const lz_draft *draft)
{
    if (target->interprets || draft->sequential || (!target->gpu_loops && !draft->reduced))
        return 1;
    if (draft->instruction_count > LZ_SHARED_POINT_INSTRUCTIONS &&
        product(draft, 0, draft->rank) == 1)
        return 1;
    int largest = 0;
    for (int i = 0; i < draft->instruction_count; i++) {
        const lz_instruction *instruction = &draft->instructions[i];
        if (is_vector_access(draft, instruction) && lz_dtypes[instruction->dtype].size > largest)
            largest = lz_dtypes[instruction->dtype].size;
    }
    int width = LZ_VECTOR_BYTES / (largest ? largest : (int)sizeof(float));
    int copies = draft->reduced ? 2 : 1;
    while (width > 1 && copies * width * draft->instruction_count > LZ_UNROLLED_INSTRUCTIONS)
        width /= 2;
    return width;
}

static lz_chunking choose_chunking(const lz_planner *planner, const lz_draft *draft, int width)
{
    int last = draft->rank - 1;
    bool any = false;
    int64_t offsets = 0, strides = 0;
    for (int i = 0; i < draft->instruction_count; i++) {
        if (!is_vector_access(draft, &draft->instructions[i]))
            continue;
        const lz_draft_access *access = &draft->accesses[draft->instructions[i].slot];
        offsets |= access->map.offset | planner->storages[access->slot].unaligned;
        for (int d = 0; d < last; d++)
            strides |= access->map.strides[d];
        any = true;
    }
    if (!planner->target->gpu_loops || width == 1 || !any || (offsets | strides) % width != 0)
        return LZ_CHUNKS_SPACED;
    if (strides == 0)
        return LZ_CHUNKS_TAILED;
    return draft->shape[last] % width == 0 ? LZ_CHUNKS_WHOLE : LZ_CHUNKS_SPACED;
}

static bool needs_wide_positions(const lz_draft *draft)
{
    for (int i = 0; i < draft->access_count; i++) {
        const lz_map *map = &draft->accesses[i].map;
        int64_t highest = map->offset;
        for (int d = 0; d < draft->rank; d++)
            highest += map->strides[d] > 0 ? map->strides[d] * (draft->shape[d] - 1) : 0;
        if (highest > LZ_NARROW_LIMIT)
            return true;
    }
    /* A share is at most one of each row's elements, so the shares need no room of their own. */
    return product(draft, draft->split, draft->rank) > LZ_NARROW_LIMIT;
}

/* The axis along which a transposed operand is contiguous, or -1. */
static int transposed_axis(const lz_draft *draft)
{
    int last = draft->rank - 1;
    for (int i = 0; i < draft->instruction_count && draft->shape[last] >= LZ_COALESCED_THREADS;
         i++) {
        if (draft->instructions[i].kind != LZ_DO_LOAD)
            continue;
        const int64_t *strides = draft->accesses[draft->instructions[i].slot].map.strides;
        for (int d = 0; d < last; d++)
            if (llabs(strides[d]) == 1 && llabs(strides[last]) > 1 &&
                draft->shape[d] >= LZ_COALESCED_THREADS)
                return d;
    }
    return -1;
}

/* Whether rows read what their neighbours do, as in a stencil. */
static bool shares_loads(const lz_draft *draft)
{
    for (int i = 0; i < draft->access_count; i++)
        for (int k = 0; k < i; k++)
            if (draft->accesses[i].slot == draft->accesses[k].slot &&
                draft->accesses[i].map.offset != draft->accesses[k].map.offset)
                return true;
    return false;
}

/* The threads side by side in a work-group: as many as leave few idle at the end of a row. A narrow
 * group covers several rows, which then find each other's loads in the cache. */
static int lanes_along_row(const lz_draft *draft, int64_t chunks, int group_size)
{
    int fewest = group_size / power_for(product(draft, 0, draft->rank - 1), group_size);
    int narrow = fewest > LZ_COALESCED_THREADS ? fewest : LZ_COALESCED_THREADS;
    bool stencil = shares_loads(draft);
    int lanes = power_for(chunks, group_size);
    while (lanes > narrow &&
           (stencil || lz_divide_up(chunks, lanes) * lanes > chunks + (chunks / 8)))
        lanes /= 2;
    return lanes;
}

static void cover_elements(const lz_target *target, lz_draft *draft, lz_kernel_form *form,
                           lz_geometry *geometry)
{
    int last = draft->rank - 1;
    int64_t chunks =
        lz_divide_up(draft->shape[last], target->gpu_loops ? form->width : LZ_ITEM_RUN);
    int across = form->group_size == LZ_TILE_THREADS ? transposed_axis(draft) : -1;
    if (across < 0) {
        int lanes = last == 0 ? form->group_size : lanes_along_row(draft, chunks, form->group_size);
        geometry->lane_bits = __builtin_ctz((unsigned)lanes);
        geometry->groups = lz_divide_up(product(draft, 0, last), form->group_size / lanes) *
                           lz_divide_up(chunks, lanes);
        return;
    }
    form->tiled = true;
    lz_draft_move_axis(draft, across, last - 1);
    int tile_chunks = lz_tile_chunks(form);
    geometry->groups = product(draft, 0, last - 1) *
                       lz_divide_up(draft->shape[last - 1], LZ_TILE_THREADS / tile_chunks) *
                       lz_divide_up(chunks, tile_chunks);
}

static bool has_several_passes(const lz_draft *draft)
{
    for (int i = 0; i < draft->instruction_count; i++)
        if (draft->instructions[i].inner && draft->instructions[i].phase > 0)
            return true;
    return false;
}

static bool can_keep(const lz_draft *draft, const lz_kernel_form *form, int chunks)
{
    return chunks * form->width * draft->instruction_count <= LZ_UNROLLED_INSTRUCTIONS;
}

/* A long row gets a large group: to stay in registers between passes, or else in the cache, or
 * because the rows are too few to fill the device. */
static int group_for_row(const lz_target *target, const lz_draft *draft, const lz_kernel_form *form,
                         int64_t rows, int64_t chunks)
{
    int size = target->group_size, reductions = 0;
    for (int i = 0; i < draft->instruction_count; i++)
        reductions += draft->instructions[i].kind == LZ_DO_REDUCE;
    if (target->largest_group <= size || reductions > LZ_LARGE_GROUP_REDUCTIONS)
        return size;
    if (!has_several_passes(draft)) {
        bool few = chunks * form->width > (int64_t)size * LZ_SERIAL_FOLD &&
                   rows < device_threads(target) / 2 / size;
        return few ? target->largest_group : size;
    }
    if (chunks <= (int64_t)size * LZ_RESIDENT_CHUNKS)
        return size;
    /* Two groups of half the size take turns at loading and computing. */
    int kept =
        can_keep(draft, form, 2 * LZ_RESIDENT_CHUNKS) ? 2 * LZ_RESIDENT_CHUNKS : LZ_RESIDENT_CHUNKS;
    int half = target->largest_group / 2;
    return chunks <= (int64_t)half * kept ? half : target->largest_group;
}

/* Two sectors side by side are faster than one, if that leaves each thread two loads in flight. */
static int lanes_for_sectors(const lz_kernel_form *form, int64_t chunks)
{
    if (form->chunking == LZ_CHUNKS_SPACED)
        return LZ_SECTOR_BYTES / (int)sizeof(float);
    int lanes = LZ_SECTOR_BYTES / LZ_VECTOR_BYTES;
    return chunks >= 4 * lanes ? 2 * lanes : lanes;
}

static void cover_rows(const lz_target *target, const lz_draft *draft, lz_kernel_form *form,
                       lz_geometry *geometry)
{
    int last = draft->rank - 1;
    int64_t rows = product(draft, 0, form->outer_rank);
    int64_t shares = draft->split ? draft->shape[0] : 1;
    int64_t chunks = lz_divide_up(product(draft, form->outer_rank, last) *
                                      lz_divide_up(draft->shape[last], form->width),
                                  shares);
    bool columns = has_columns(draft);
    if (!columns && !draft->split)
        form->group_size = (uint16_t)group_for_row(target, draft, form, rows, chunks);
    bool is_small = !draft->split && product(draft, 0, draft->rank) <= LZ_SMALL_REDUCTION;
    int most = most_lanes(form->group_size, rows / shares, columns && !is_small);

    /* Along a row, enough threads to read whole sectors, and a few chunks for each. Then more,
     * until the device is full. */
    int lanes = 1;
    if (!columns) {
        int64_t wanted = lz_divide_up(chunks, LZ_RESIDENT_CHUNKS);
        int64_t sector = lz_lesser(chunks, lanes_for_sectors(form, chunks));
        lanes = power_for(wanted > sector ? wanted : sector, most);
    }
    while (lanes < most && lanes < chunks &&
           (draft->split || rows * lanes < device_threads(target)))
        lanes *= 2;

    int kept =
        chunks <= (int64_t)lanes * LZ_RESIDENT_CHUNKS ? LZ_RESIDENT_CHUNKS : 2 * LZ_RESIDENT_CHUNKS;
    if (target->gpu_loops && chunks <= (int64_t)lanes * kept && has_several_passes(draft) &&
        can_keep(draft, form, kept))
        form->resident = (uint8_t)kept;
    geometry->lane_bits = __builtin_ctz((unsigned)lanes);
    geometry->lane_shift = columns ? __builtin_ctz(form->group_size) - geometry->lane_bits : 0;
    geometry->groups = lz_divide_up(rows, form->group_size / lanes);
}

void lz_draft_launch(lz_planner *planner, lz_draft *draft)
{
    const lz_target *target = planner->target;
    ensure_outer_axis(draft);
    int outer_rank = outer_rank_of(draft);
    lz_kernel kernel = {.form = {
                            .fast_math = draft->fast_math,
                            .outer_rank = (uint8_t)outer_rank,
                            .inner_rank = (uint8_t)(draft->rank - outer_rank),
                            .sequential = draft->sequential,
                            .split = draft->split,
                            .width = (uint8_t)choose_width(target, draft),
                            .wide = !target->interprets && needs_wide_positions(draft),
                            .group_size = (uint16_t)(draft->sequential ? 1 : target->group_size),
                            .instruction_count = (uint16_t)draft->instruction_count,
                            .access_count = (uint16_t)draft->access_count,
                            .scalar_count = (uint16_t)draft->scalar_count,
                        }};
    lz_step step = {LZ_STEP_KERNEL, .purpose = draft->purpose, .packs = draft->packs};
    kernel.form.chunking = choose_chunking(planner, draft, kernel.form.width);
    if (draft->reduced)
        cover_rows(target, draft, &kernel.form, &step.geometry);
    else
        cover_elements(target, draft, &kernel.form, &step.geometry);
    lz_draft_describe(planner, draft, &kernel, &step);
    lz_add_kernel(planner, &kernel, step, product(draft, draft->split, draft->rank));
}
