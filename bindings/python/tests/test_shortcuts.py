"""The calls that stay in C give what the Python functions behind them do."""

import inspect
import pickle
import sys

import numpy as np
import pytest

import lazulite as lz
from support import samples

SHORTCUTS = {
    f"{owner.__name__}.{name}": each.__wrapped__
    for owner in (lz, lz.linalg, lz.ndarray)
    for name, each in vars(owner).items()
    if isinstance(getattr(each, "__wrapped__", None), lz._core.shortcut)
}

FORMS = [
    *("", "0", "-1", "1", "7", "2**70", "None", "True", "(0,)", "'x'", "0, 'float32'", "0, axis=0"),
    *("axis=0", "axis=None", "axis=-17", "keepdims=True", "keepdims=1", "0, keepdims=True"),
    *(
        "keepdims=False, axis=-1",
        "colour=0",
        "dtype=bool",
        "dtype=None",
        "int, dtype=int",
        "(2, -1)",
        "2, -1",
        "2, 1.5",
        "-1, order='F'",
    ),
    *("'int8'", "float", "xp.float16", "f.dtype", "f", "np.ones(2, 'int8')", "'U3'", "'F'"),
    *("q", "u", "t", "m[0, 0]", "m.T", "[1, 2, 3, 4]", "*[1] * 17"),
    *("1, 0", "0, 1", "0, 0", "2, None", "2, 5", "2.5, 7", "-0.5, +m", "None, 1", "300, 'int8'"),
    *("9, 2", "9, 0.5, 'float32'", "9, 0", "stop=5", "step=2", "7, num=1", "7, -1", "2, axis=1"),
    *("k", "k % 2", "k % 2, -1", "k % 2, axis=5", "k[0, 0] % 2", "b", "e", "indices=k % 2"),
]


def outcome(function, x, form, scope):
    try:
        result = eval(f"function(x, {form})", {**scope, "function": function, "x": x})
        values = result.tobytes()
    except Exception as error:
        return type(error)
    is_view = isinstance(x, lz.ndarray) and lz._core.same_storage(result, x)
    return result.dtype, result.shape, result._is_element, is_view, values


@pytest.mark.parametrize("name", SHORTCUTS)
def test_a_shortcut_gives_what_its_function_does(name):
    shortcut, scope = SHORTCUTS[name], samples(lz)
    arrays = [*(scope[each] for each in "mkbez"), scope["t"].T, scope["v"][2], lz.array(3)]
    arrays += [lz.array(2.5), scope["m"].astype("float16")]
    lists = [[scope["m"], scope["k"]], (scope["v"], [1.5]), [], [scope["u"]] * 17]
    lists += [[3, -1], (2, 0.5), [True, 1], [0, 2**40], [0.5, None], [1] * 64, [0.5] * 65]
    for x in [*arrays, *lists, 3, (2, 0), -1, 1.5]:
        for form in FORMS:
            wanted = outcome(shortcut.__wrapped__, x, form, scope)
            assert outcome(shortcut, x, form, scope) == wanted, (x, form)


@pytest.mark.parametrize(
    "call",
    [
        "x.sum()",
        "xp.max(x, axis=1, keepdims=True)",
        "x.reshape(4, 3)",
        "x.astype('int8')",
        "xp.asarray(x)",
        "xp.arange(2, 9)",
        "xp.linspace(0, 1.5, 4)",
        "xp.full(3, 0.5, dtype='float32')",
        "x.flatten()",
        "x.transpose(1, 0)",
        "x.swapaxes(0, 1)",
        "xp.roll(x, 1, axis=0)",
        "x.repeat(2)",
        "xp.take(x, x.argmax(1), axis=1)",
        "xp.concatenate([x, x], axis=1)",
        "xp.stack((x, x))",
        "x.cumsum(0)",
        "x.argsort()",
        "xp.diff(x, axis=0)",
        "x.clip(0, 0.5)",
        "xp.linalg.norm(x, axis=1)",
        "xp.outer(x, x)",
        "xp.array([1, 2.5])",
        "x + [1, 2, 3, 4]",
        "x[[2, 0], (1, 3)]",
        "x[..., None, 1:][x[0].argmax(keepdims=True)]",
        "x.__setitem__((1, slice(2)), 0.5)",
    ],
)
def test_a_usual_call_runs_no_python(call):
    code, scope = compile(call, "call", "eval"), {"x": lz.ones((3, 4)), "xp": lz}
    eval(code, scope)
    entered = []
    sys.setprofile(lambda frame, event, _: event == "call" and entered.append(frame.f_code))
    try:
        eval(code, scope)
    finally:
        sys.setprofile(None)
    assert entered == [code]


def test_a_shortcut_passes_for_a_function():
    assert lz.sum.__name__ == "sum"
    assert "keepdims" in inspect.signature(lz.sum).parameters
    assert inspect.isroutine(lz.sum)
    assert pickle.loads(pickle.dumps(lz.sum)) is lz.sum
    assert lz.sum([1, 2]) == 3
    assert pickle.loads(pickle.dumps(lz.arange(4).reshape))(2, 2).shape == (2, 2)
    total = lz.arange(4).sum
    assert total() == pickle.loads(pickle.dumps(total))() == 6


@pytest.mark.parametrize("number", [0, 5, 2**30 - 1, 2**30, 2**31, 2**62])
def test_an_index_has_its_value_whatever_its_digits(number):
    x = lz.broadcast_to(lz.ones(1, "int8"), (2**40,))
    host = range(2**40)
    for key in slice(number, None), slice(-number, None), slice(None, None, number or None):
        assert len(x[key]) == len(host[key])


def test_more_spellings_of_dtypes_than_are_kept():
    names = [np.dtype(code).name for code in "?bhilBHILefdFD"]
    x = lz.zeros(1)
    for _ in range(3):
        assert [x.astype(name.encode().decode()).dtype.name for name in names] == names


def test_an_object_may_change_the_dtype_that_it_names():
    class Format:
        dtype = np.dtype("int8")

    x, wanted = lz.zeros(1), Format()
    assert x.astype(wanted).dtype == "int8"
    wanted.dtype = np.dtype("float32")
    assert x.astype(wanted).dtype == "float32"
