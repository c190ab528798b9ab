"""The pickles that a released package wrote load whole."""

import pickle

import numpy as np
import pytest

import lazulite as lz
from released.samples import DTYPES, FORMS, matrix_of, path_of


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
