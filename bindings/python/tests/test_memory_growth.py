"""With no memory limit, a loop's peak stays near what it takes when each op runs at once."""

import gc
import os
import random
import threading

import numpy as np
import pytest

import lazulite as lz
from support import lines

SIDE = 512
STEPS = 8
FACTOR, SLACK = 3, 16 << 20
NAMES = "abc"
# Each needs a rule of the planner that few programs reach.
RARE_SEEDS = [26, 65, 132, 308, 483, 888]

# Every value stays a small integer, so results are exact.
ADVANCES = """
    {p} = xp.array(batch)
    {p} = ({q} + {r}.T) & 7
    {p} = xp.cumsum({q}, axis=1, dtype="int32") & 7
    {p} = xp.concatenate([{q}[{i}:], {r}[:{i}]])
    {p} = {q}[order]
    {p}[1:] = ({p}[:-1] + {q}[1:]) & 7
    {p}[step] = {q}[:, step].copy()
    {p}[: SIDE // 2] ^= 1
    {p}[order[step : step + 4]] = step & 7
    {p}[{p} > 5] = 1
""".strip().splitlines()
KEEPS = """
    total = total + {q}
    total += {q} * {r}
    number = number + {q}.sum()
    row = row + {q}[step]
    kept.append(({q} * {r}).sum())
    kept.append({q}.max(axis=0))
    kept.append({q}[step, :8] + 1)
    kept.append({q}[order[step : step + 2]])
    kept.append({q}.argmax())
    kept.append({q}[rare])
    kept.append(({q} + 1).sum() * 2); number = number + kept[-1]
    kept.append({q}[{i}] * 2); row = row + kept[-1]
    kept.append({q}[order[:2]]); {q}[order[:2]] = (kept[-1] + 1) & 7
    if step % 40 == 0: kept.append(total.copy())
""".strip().splitlines()
READS = """
    seen.append(int({q}.sum()))
    seen.append(int({q}[{i}, step]))
    seen.append(int(number))
    seen.append(int((total * {q}).max()))
    if step % 7 == 0: seen.append(int(row[{i}]))
""".strip().splitlines()

# Of an array `t` that lasts for one step, so that no step waits for the one before it.
BEGINNINGS = """
    t = (a + step) & 7
    t = xp.zeros((SIDE, SIDE), "int32"); t[0] = step & 7
    t = xp.cumsum(a + step, axis=1, dtype="int32") & 7
    t = a.copy()
    t = xp.roll(a, step, axis=0)
    t = xp.array(batch)
    t = xp.cumsum(a + step % 40, axis=0, dtype="int32") & 7
""".strip().splitlines()
CHANGES = """
    t[order[:3]] += 1
    t[order, order] ^= step & 7
    t[order[step : step + 2]] = t[order[:2]] & 3
    t[step] = t[:, {i}] & 3
    t[{i}, step] += 1
    t[1:3] = t[:2] + 1
    t[1:] = t[:-1] & 7
    t -= t.min(axis=1, keepdims=True)
    t = t + (t.sum() & 3)
    t = t[xp.argsort(t[:, {i}], stable=True)]
    t = t + (xp.cumsum(t[step], dtype="int32") & 3)
    t = t + (xp.cumsum(t.max(axis=0) + 1, dtype="int32") & 3)
    t[t.sum(axis=1).argmax()] = 0
    t[t > 5] = 1
    xp.add.at(t, order[:4], 1)
    xp.add.at(t, t[0, :4], 1)
""".strip().splitlines()


def loop_with_state(rng):
    names = NAMES[: rng.randint(1, len(NAMES))]
    body = rng.choices(ADVANCES, k=rng.randint(1, 3)) + rng.choices(KEEPS, k=rng.randint(1, 3))
    body += rng.choices(READS, k=rng.randint(0, 2))
    rng.shuffle(body)
    return names, body, names


def loop_with_a_temporary(rng):
    body = rng.choices(CHANGES, k=rng.randint(0, 3)) + rng.choices(KEEPS, k=rng.randint(0, 2))
    body += rng.choices(READS, k=rng.randint(0, 1))
    rng.shuffle(body)
    return "a", [rng.choice(BEGINNINGS), *body, rng.choice(KEEPS)], "t"


def make_program(family, seed):
    rng = random.Random(seed)
    names, body, operands = family(rng)
    source = [f"{name} = xp.array(batch)" for name in names]
    source += ["total, row, number = a * 0, a[0] * 0, a[0, 0] * 0", "for step in range(steps):"]
    for statement in body:
        arrays = {key: rng.choice(operands) for key in "pqr"}
        source.append("    " + statement.strip().format(**arrays, i=rng.randrange(1, SIDE)))
    source.append("seen.append(int(sum(each.sum() for each in [*kept, row, number])))")
    source += [f"seen.append(int({name}.sum()))" for name in [*names, "total"]]
    return "\n".join(source)


def run(program, xp, steps):
    rng = np.random.default_rng(0)
    batch = rng.integers(0, 8, (SIDE, SIDE), dtype="int32")
    scope = {"xp": xp, "SIDE": SIDE, "steps": steps, "batch": batch, "seen": [], "kept": []}
    scope["order"] = xp.asarray(rng.permutation(SIDE))
    scope["rare"] = xp.asarray(rng.random((SIDE, SIDE)) < 1e-3)
    exec(program, scope)
    return scope["seen"]


def measure(work, *arguments):
    """Its result, and the most memory that it added."""
    lz.sync()
    lz.reset_peak()
    before = lz.stats()
    result = work(*arguments)
    assert lz.stats()["spills"] == before["spills"]
    return result, lz.stats()["peak_bytes"] - before["bytes_in_use"]


def check_growth(program):
    for steps in 10 * STEPS, STEPS:
        got, peak = measure(run, program, lz, steps)
        with lz.options(fusion=False):
            wanted, eager_peak = measure(run, program, lz, steps)
        assert got == wanted, program
        assert peak <= FACTOR * eager_peak + SLACK, program
    assert got == run(program, np, STEPS), program


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("family", [loop_with_state, loop_with_a_temporary])
def test_a_random_loop_stays_near_its_eager_peak_however_long_it_is(quick_device, family, first):
    count = 400 if os.environ.get("LONG_TESTS") else 12 if quick_device.name == "cpu" else 2
    gc.collect()
    rare = RARE_SEEDS if quick_device.name == "cpu" and family is loop_with_state else []
    for seed in [*range(count), *rare][first::2]:
        check_growth(make_program(family, seed))


# Each needs a rule of the planner.
STEPS_WITH_A_TEMPORARY = """
    t[order[:3]] += 1; kept.append(t.max())
    total += t * t; t[order[:2]] += 1; t[order, order] ^= 1; kept.append(t.argmax())
    total += t * t; t[1:3] = t[:2] + 1; number = number + t.sum()
    t = xp.cumsum(t, axis=1, dtype="int32"); kept += [t.max(axis=0), t.max(axis=0)]
    total = total + t; seen.append(int(t.sum()))
    total = total + t; seen.append(int(t[7, step])); kept.append(t[order[:2]])
    t = t - a[step]; total = total + t; seen.append(int(t.sum()))
    t = xp.cumsum(a + step % 40, axis=0, dtype="int32"); total = total + (t & step)
    t = xp.cumsum(a + step % 40, axis=0, dtype="int32"); kept.append((t & step).sum())
"""


@pytest.mark.parametrize("step", lines(STEPS_WITH_A_TEMPORARY))
def test_the_temporaries_of_many_steps_are_not_in_memory_together(quick_device, step):
    gc.collect()
    check_growth(make_program(lambda _: ("a", ["t = (a + step) & 7", step], "t"), 0))


def test_temporaries_do_not_pile_up_when_no_two_steps_are_alike():
    step = ["t = sum([a] * step, a) & 7", "total = total + t; seen.append(int(t.sum()))"]
    gc.collect()
    check_growth(make_program(lambda _: ("a", step, "t"), 0))


@pytest.mark.usefixtures("small_work_on_device")
def test_variables_that_are_read_one_by_one_are_learnt_as_state_together():
    names = ["add", "subtract", "multiply", "maximum", "minimum", "bitwise_xor", "bitwise_or"]

    def step(xp, fields):
        mean = sum(fields) // len(fields)
        return [getattr(xp, name)(fields[k], mean) & 7 for k, name in enumerate(names)]

    wanted = np.random.default_rng(0).integers(0, 8, (len(names), 256, 256), dtype="int32")
    fields, misses = [lz.array(each) for each in wanted], []
    for _ in range(2 * STEPS):
        fields, wanted = step(lz, fields), step(np, wanted)
        assert [int(each.sum()) for each in fields] == [each.sum() for each in wanted]
        misses.append(lz.stats()["plan_misses"])
    assert misses[STEPS - 1] == misses[-1]


def test_a_repeated_pass_is_merged_where_its_values_are_held_anyway():
    def forward(xp, x):
        layers = [x]
        for _ in range(STEPS):
            layers.append(xp.cumsum(layers[-1] & 7, axis=0, dtype="int32"))
        return layers

    def backward(xp, x, layers):
        for each in reversed(layers):
            x = xp.cumsum((x ^ each) & 7, axis=1, dtype="int32")
        return x.sum()

    def program(xp, twice):
        x = xp.array(np.random.default_rng(0).integers(0, 8, (SIDE, SIDE), dtype="int32"))
        layers = forward(xp, x)
        before = lz.stats()["launches"]
        result = int(backward(xp, layers[-1] + 1, forward(xp, x) if twice else layers))
        return result, lz.stats()["launches"] - before

    assert program(lz, twice=True) == program(lz, twice=False)
    assert program(lz, twice=True)[0] == program(np, twice=True)[0]


def test_the_weights_of_a_recurrence_are_widened_once():
    shifts = [np.roll(np.eye(SIDE, dtype="float32"), k, axis=1) for k in range(STEPS)]
    start = np.arange(64.0 * SIDE).reshape(64, SIDE)

    def launches(weights):
        state = lz.array(start)
        before = lz.stats()["launches"]
        for each in weights * 4:
            state = state @ each
        assert np.array_equal(np.asarray(state), np.roll(start, 4 * sum(range(STEPS)), axis=1))
        return lz.stats()["launches"] - before

    narrow, wide = (
        launches([lz.array(each, dtype) for each in shifts]) for dtype in ("float32", "float64")
    )
    assert narrow - wide <= STEPS


def test_results_that_are_copied_and_then_written_share_their_kernels():
    def step(fields):
        copies = [each.copy() for each in fields]
        for k, each in enumerate(fields):
            copies[k][1:-1] = each[2:] + each[:-2] + fields[k - 1][1:-1]
        return copies

    def launches(side):
        start = np.random.default_rng(0).integers(0, 8, (4, side, side))
        results = step([lz.array(each) for each in start])
        before = lz.stats()["launches"]
        lz.eval(*results)
        count = lz.stats()["launches"] - before
        assert np.array_equal([np.asarray(each) for each in results], step(start))
        return count

    assert launches(2 * SIDE) == launches(SIDE // 2)


@pytest.mark.usefixtures("small_work_on_device")
def test_a_repeated_small_result_has_its_own_memory_and_its_own_error(quick_device):
    table = lz.ones((SIDE, SIDE), "int32")
    rows, beyond = lz.array([3, 5]) + 0, lz.array([3, 5]) + SIDE
    lz.eval(table, rows, beyond)
    kept = []
    for step in range(2 * STEPS):
        t = lz.cumsum(table + step, axis=0, dtype="int32")
        kept += [t[rows if step else beyond] for _ in range(2)]
    total = sum(each.sum() for each in kept)
    assert lz.explain(total).count("repeats a small result") == 2 * STEPS
    with lz.profile():
        lz.eval(total)
    for each in total, *kept[:2]:
        with pytest.raises(IndexError):
            each.tolist()
    kept[3] += 1
    assert [each[:, 0].tolist() for each in kept[2:4]] == [[8, 12], [9, 13]]


@pytest.mark.parametrize(
    "step",
    [
        "kept.append(table[rows]); table *= 0.5",
        "kept.append(table[5].copy()); table *= 0.5",
        "kept.append(table[:, 0].copy()); table[rows] = step",
        "kept.append(table[rows]); table[table[:, 0] > step] = step",
    ],
)
def test_small_parts_of_a_large_table_do_not_hold_its_old_versions(step):
    """The table is far above the slack, and NumPy needs it only once."""

    def run_on(table, array):
        scope = {"table": table, "kept": []}
        for number in range(12):
            exec(step, scope | {"step": number, "rows": array(np.arange(32) * 7 + number)})
        return [float(each.sum()) for each in [*scope["kept"], table]]

    def on_cpu(values):
        return lz.array(values, device="cpu")

    start = np.full((20_000, 256), 16.0)
    got, peak = measure(lambda: run_on(on_cpu(start), on_cpu))
    assert peak <= FACTOR * start.nbytes + SLACK
    assert got == run_on(start, np.array)


def test_selections_that_ended_threads_left_do_not_pile_up_their_sources():
    batch, kept = np.random.default_rng(0).random((SIDE, SIDE)), []

    def select():
        x = lz.array(batch, device="cpu")
        kept.append(x[x > 0.999])

    def select_in_threads():
        for _ in range(10 * STEPS):
            thread = threading.Thread(target=select)
            thread.start()
            thread.join()

    _, peak = measure(select_in_threads)
    assert peak <= FACTOR * batch.nbytes + SLACK
    assert [each.tolist() for each in kept] == [batch[batch > 0.999].tolist()] * (10 * STEPS)
