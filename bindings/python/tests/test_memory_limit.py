"""Random programs run to their end in the memory that they take when each op runs at once."""

import gc
import os
import random

import numpy as np
import pytest

import lazulite as lz

SIDE = 160
NAMES = "abcd"

# Every value stays a small integer, so results are exact.
STATEMENTS = """
    {p} = xp.array(np.full((SIDE, SIDE), {i} % 5, "float32"))
    {p} = ({q} + {r}.T) % 7
    {p} = ({q} @ {r}) % 7
    {p} = xp.cumsum({q}, axis=1) % 5
    {p} = xp.sort({q}, axis=0)
    {p} = {q}.copy()
    {p} = xp.concatenate([{q}[:{i}], {r}[{i}:]])
    {p} = {q}[0, :1].copy() + xp.zeros((SIDE, SIDE), "float32")
    {p} += {q}; {p} %= 7
    {p}[{i}] = {q}[:, {j}].copy()
    {p}[{i}, 1:] = {j} % 3
    {p}[:, {j}] = 1; seen.append(float({p}[{i}, {j}]))
    {p}[[{i}, {j}]] = 2
    {p}[{p} > 4] = 0
    {p} = xp.argsort({q}, axis=1, stable=True).astype("float32") % 5
    seen.append(float(xp.unique({q}).sum()))
    seen.append(int(xp.nonzero({q} > 3)[0].size))
    {p} = xp.roll({q}, {i}, axis=0)
    {p} = {q}[xp.argmax({r}, axis=0)]
    {p} = xp.where({q} > 2, {r}, 1)
    {p}[...] = {q}
    {p}[...] = {q}.T
    {p}[1:] = {p}[:-1]
    for _ in range(6): half = {p}[::2] + 1; {p}[1:] = ({p}[:-1] + {q}[1:]) % 7
    xp.add.at({p}, [{i}, {j}, {i}], 1); {p} %= 7
    capsule = None
    capsule = half.__dlpack__()
    {p} = xp.from_dlpack({q})
    {p} = xp.from_dlpack({q}.copy())
    half += 1; half %= 5
    seen.append(float({q}.sum()))
    xp.matmul({q}.copy(), {r}.copy(), out={p}); {p} %= 7
    {p} = xp.pad({q}[1:-1, 1:-1], 1)
    {p}.__dlpack__()
    capsule = {p}.__dlpack__()
    seen.append(float(half.sum()))
    half = {q}[::2] + 1
    row = (row + {q}.max(axis=0)) % 7
    seen.append(float({q}[{i}, {j}]))
    seen.append(float(half[0, {j}]) + float(row[{i}]))
""".strip().splitlines()


def make_program(seed):
    """One with few arrays and few kinds of statement has little room that it seldom uses."""
    rng = random.Random(seed)
    names = NAMES[: rng.randint(1, len(NAMES))]
    kinds = rng.sample(STATEMENTS, rng.choice([3, 5, len(STATEMENTS)]))
    lines = [STATEMENTS[0].format(p=name, i=1) for name in names]
    lines += ["half = a[::2] + 1", "row = a[0] + 1"]
    for statement in rng.choices(kinds, k=40):
        arrays = {key: rng.choice(names) for key in "pqr"}
        lines.append(
            statement.strip().format(**arrays, i=rng.randrange(SIDE), j=rng.randrange(SIDE))
        )
    lines += [f"seen.append(np.asarray({name}).tobytes())" for name in [*names, "half", "row"]]
    return "\n".join(lines)


def run(program, xp):
    scope = {"xp": xp, "np": np, "SIDE": SIDE, "seen": []}
    exec(program, scope)
    return scope["seen"]


@pytest.mark.parametrize("first", [0, 1, 2])
def test_the_peak_of_eager_code_is_room_enough(quick_device, first):
    count = 3000 if os.environ.get("LONG_TESTS") else 300 if quick_device.name == "cpu" else 3
    gc.collect()
    for seed in range(first, count, 3):
        program = make_program(seed)
        wanted = run(program, np)
        lz.sync()
        lz.reset_peak()
        with lz.options(fusion=False):
            assert run(program, lz) == wanted, program
        with lz.options(memory_limit=lz.stats()["peak_bytes"]):
            assert run(program, lz) == wanted, program
