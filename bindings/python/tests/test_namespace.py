"""The namespace as the array API standard and the tools see it."""

import ast
import ctypes
import inspect
import pathlib

import numpy as np
import pytest

import lazulite as lz

# What is public here and not in NumPy. Names are kept for good, so a new one is a decision.
OWN_NAMES = {
    *("Device", "default_device", "devices", "erf", "erfc", "eval", "explain", "get_options"),
    *("options", "reset_peak", "set_options", "stats", "sync", "Profile", "profile", "region"),
}


def public(owner):
    return {name: getattr(owner, name) for name in dir(owner) if not name.startswith("_")}


def test_no_name_leaks():
    assert public(lz).keys() - public(np).keys() == OWN_NAMES


@pytest.mark.parametrize(
    "owner", [lz, lz.fft, lz.linalg, lz.random.RandomState, lz.ndarray, lz.Device]
)
def test_everything_has_a_docstring(owner):
    names = getattr(owner, "__all__", public(owner))
    members = [(name, getattr(owner, name)) for name in names]
    bare = [name for name, each in members if callable(each) and not inspect.getdoc(each)]
    assert bare == []


def test_the_package_is_typed():
    folder = pathlib.Path(lz.__file__).parent
    assert (folder / "py.typed").exists()
    assert (folder / "_core.pyi").exists()


def test_the_stub_names_what_the_extension_has():
    def names(body):
        named = (getattr(node, "targets", [getattr(node, "target", node)]) for node in body)
        return {getattr(x, "name", None) or getattr(x, "id", "_") for each in named for x in each}

    stub = ast.parse(pathlib.Path(lz.__file__).with_name("_core.pyi").read_text())
    owners = {node.name: node for node in stub.body if isinstance(node, ast.ClassDef)}
    for node, owner in (stub, lz._core), (owners["ndarray"], lz.ndarray):
        stubbed = {name for name in names(node.body) if not name.startswith("_")}
        assert stubbed == set(public(owner))


def test_the_extension_keeps_the_core_to_itself():
    assert not hasattr(ctypes.CDLL(lz._core.__file__), "lz_add")


def test_array_namespace():
    x = lz.zeros(1)
    assert x.__array_namespace__() is x.__array_namespace__(api_version="2025.12") is lz
    assert lz.__array_api_version__ == "2025.12"
    with pytest.raises(ValueError, match="1999"):
        x.__array_namespace__(api_version="1999.12")


def test_inspection():
    info, numpys = lz.__array_namespace_info__(), np.__array_namespace_info__()
    assert info.default_device() is lz.Device("cpu") in info.devices()
    assert info.default_dtypes() == numpys.default_dtypes()
    assert info.dtypes(kind=("bool", "real floating")) == numpys.dtypes(
        kind=("bool", "real floating")
    )
    assert lz.zeros((1,) * info.capabilities()["max dimensions"]).size == 1


def test_what_the_standard_adds_to_numpy():
    x = lz.array([1, 3, 1, 2])
    assert lz.sort(x, descending=True).tolist() == [3, 2, 1, 1]
    assert lz.argsort(x, descending=True).tolist() == [1, 3, 0, 2]
    assert lz.unique_values(lz.array([lz.nan, lz.nan])).size == 2
    assert type(lz.finfo(lz.float32).eps) is float


def test_where_has_the_standards_signature():
    assert list(inspect.signature(lz.where).parameters) == ["condition", "x1", "x2"]


def test_a_ufunc_has_a_signature():
    assert str(inspect.signature(lz.add)).startswith("(x1, x2, /, out=None, *, where=True")
