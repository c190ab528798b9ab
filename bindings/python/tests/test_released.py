"""The pickles that a released package wrote load whole."""

import pickle

import numpy as np
import pytest

import lazulite as lz
from released.samples import DTYPES, FORMS, draws_of, matrix_of, path_of


@pytest.mark.parametrize("name", DTYPES)
def test_a_released_pickle_loads(name, quick_device):
    arrays = pickle.loads(path_of(name).read_bytes())
    assert list(arrays) == list(FORMS)
    for form, make in FORMS.items():
        x, wanted = arrays[form], make(np, matrix_of(name))
        assert (x.dtype, x.shape, x.device) == (wanted.dtype, wanted.shape, quick_device), form
        assert lz.isscalar(x) == (form == "element"), form
        # As bytes, NaN equals NaN and the two zeros differ.
        assert x.tobytes() == np.asarray(wanted).tobytes(), form


def test_a_released_generator_goes_on_with_its_stream():
    pairs = pickle.loads(path_of("generators").read_bytes())
    assert [type(generator).__name__ for generator, _ in pairs] == [
        "Generator",
        "RandomState",
        "Generator",
    ]
    for generator, draws in pairs:
        copy = pickle.loads(pickle.dumps(generator))
        assert draws_of(generator) == draws_of(copy) == draws
        assert generator.zipf(2, 3).shape == (3,)
