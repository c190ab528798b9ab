"""An element or a full reduction keeps its value, as NumPy's scalars do."""

import copy

import numpy as np
import pytest

import lazulite as lz
from support import lines

STAYS_AN_ELEMENT = """
    s.astype(int)
    s.astype("float64")
    s.copy()
    s.squeeze()
    s.T
    s[()]
    copy.copy(s)
    copy.deepcopy(s)
"""

GIVES_ANOTHER_ARRAY = """
    s[None]
    s[...]
    s.reshape(1)
    s.ravel()
    s.flatten()
    xp.array(s)
    xp.atleast_1d(s)
    xp.atleast_2d(s)
    xp.expand_dims(s, 0)
    xp.reshape(s, (1, 1))
"""


@pytest.mark.parametrize("xp", [np, lz])
@pytest.mark.parametrize("line", lines(STAYS_AN_ELEMENT + GIVES_ANOTHER_ARRAY))
def test_adding_to_what_is_made_of_an_element_leaves_it(line, xp):
    s = xp.array([3.0, 4.0]).sum()
    made = other_name = eval(line, {"s": s, "xp": xp, "copy": copy})
    made += 1
    assert (s.item(), made.item()) == (7, 8)
    if line in lines(STAYS_AN_ELEMENT):
        assert {7: "found"}[other_name] == "found"
    else:
        assert other_name.item() == 8


def test_bytes_are_those_of_the_values():
    assert bytes(lz.array([1, 2], "int32")) == bytes(np.array([1, 2], "int32"))
