"""What the .pickle files beside this one hold: for each dtype, a dict of the arrays in FORMS.

The package of commit 147fb75 wrote them, on a little-endian machine, with `python samples.py`.
They stand for users' files, so never write them again with a later package.
"""

import pathlib
import pickle

import ml_dtypes
import numpy as np

import lazulite as lz

DTYPES = [*(np.dtype(code).name for code in "?bhiqBHIQefdFD"), "bfloat16"]

# How each array is made of a 3x4 matrix, by either library.
FORMS = {
    "whole": lambda xp, matrix: matrix,
    "transposed": lambda xp, matrix: matrix.T,
    "strided": lambda xp, matrix: matrix[1:, ::-2],
    "broadcast": lambda xp, matrix: xp.broadcast_to(matrix[0], (2, 4)),
    "pending": lambda xp, matrix: xp.concatenate([matrix[2], matrix[0]]),
    "rank 0": lambda xp, matrix: matrix[0, 1, ...],
    "element": lambda xp, matrix: matrix[0, 0],
    "empty": lambda xp, matrix: matrix[0, :0],
    "empty axis": lambda xp, matrix: xp.zeros((2, 0, 3), matrix.dtype),
}


def matrix_of(name):
    """The dtype's extreme and special values, on the host."""
    dtype = np.dtype(name)
    if dtype.kind == "b":
        return np.arange(12).reshape(3, 4) % 3 == 0
    if dtype.kind in "iu":
        return np.array([np.iinfo(dtype).max, np.iinfo(dtype).min, *range(10)], dtype).reshape(3, 4)
    info = ml_dtypes.finfo(dtype)
    limits = [info.max, info.min, info.smallest_subnormal, 1 + info.eps]
    parts = np.array([-0.0, np.nan, np.inf, -np.inf, *limits, 0.0, 1.5, -2.25, 3.0], info.dtype)
    if dtype.kind == "c":
        parts = np.stack([parts, np.roll(parts, 5)], -1).view(dtype)
    return parts.reshape(3, 4)


def path_of(name):
    return pathlib.Path(__file__).with_name(f"{name}.pickle")


def generators():
    """Each kind of generator, part of the way along its stream. They are in generators.pickle."""
    made = (
        lz.random.default_rng(1),
        lz.random.RandomState(2),
        lz.random.default_rng(3, device="cpu"),
    )
    for generator in made:
        generator.random(3)
    return made


def draws_of(generator):
    return generator.random(4).tolist(), generator.standard_normal(2).shape


if __name__ == "__main__":
    for name in DTYPES:
        arrays = {form: make(lz, lz.asarray(matrix_of(name))) for form, make in FORMS.items()}
        path_of(name).write_bytes(pickle.dumps(arrays))
    path_of("generators").write_bytes(
        pickle.dumps([(g, draws_of(h)) for g, h in zip(generators(), generators(), strict=True)])
    )
