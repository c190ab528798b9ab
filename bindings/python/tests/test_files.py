"""Files, pickles and the command line."""

import io
import os
import pickle
import subprocess
import sys

import numpy as np
import pytest

import lazulite as lz
from support import assert_same, counting, run_python

ARRAYS = {
    "matrix": np.arange(12.0).reshape(3, 4),
    "fortran": np.asfortranarray(np.arange(24, dtype="int16").reshape(2, 3, 4)),
    "swapped": np.array([1 + 2j, -3j], ">c8"),
    "single": np.array(True),
    "empty": np.zeros((0, 3), "float16"),
}
every_array = pytest.mark.parametrize("host", ARRAYS.values(), ids=ARRAYS)


def native(host):
    return host.astype(host.dtype.newbyteorder("="))


@every_array
@pytest.mark.parametrize("version", [1, 2, 3])
def test_numpys_files_load(host, version, tmp_path):
    with open(tmp_path / "a.npy", "wb") as file:
        np.lib.format.write_array(file, host, (version, 0))
    assert_same(lz.load(tmp_path / "a.npy"), native(host))


@every_array
def test_numpy_loads_our_files(host, tmp_path):
    lz.save(tmp_path / "a", lz.array(host, device="cpu").T)
    np.testing.assert_array_equal(np.load(tmp_path / "a.npy"), native(host).T, strict=True)


def test_an_open_file_holds_several_arrays(every_device):
    file = io.BytesIO()
    lz.save(file, lz.arange(3))
    np.save(file, lz.ones((2, 2)))
    file.seek(0)
    first, second = lz.load(file), lz.load(file, device="cpu")
    assert_same((first, second), (np.arange(3), np.ones((2, 2))))
    assert (first.device, second.device.name) == (every_device, "cpu")
    with pytest.raises(EOFError):
        lz.load(file)


def test_archives_and_text(tmp_path):
    x = lz.arange(6.0).reshape(2, 3)
    np.savez(tmp_path / "a", x, twice=x * 2)
    lz.savetxt(tmp_path / "a.csv", x, delimiter=",")
    archive = lz.load(tmp_path / "a.npz")
    got = archive["arr_0"], archive["twice"] / 2, lz.loadtxt(tmp_path / "a.csv", delimiter=",")
    assert_same(got, (np.asarray(x),) * 3)


@pytest.mark.parametrize("form", ["path", "open file", "memory"])
def test_an_archive_is_numpys_with_members_on_the_device(form, every_device, tmp_path):
    path = tmp_path / "no suffix"
    with open(path, "wb") as file:
        lz.savez_compressed(file, lz.arange(3), big=np.ones(2, ">f4"), name="csr", things=[None])
    with open(path, "rb") as file:
        given = {"path": path, "open file": file, "memory": io.BytesIO(path.read_bytes())}[form]
        with counting() as moved, lz.load(given) as archive:
            assert isinstance(archive, np.lib.npyio.NpzFile)
            assert archive.files == list(archive) == ["big", "name", "things", "arr_0"]
            assert ("name" in archive, len(archive), archive.get("absent")) == (True, 4, None)
            assert (archive["name"].item(), archive.f.arr_0.device) == ("csr", every_device)
            assert_same([archive["arr_0"], archive["big"]], [np.arange(3), np.ones(2, "f4")])
            with pytest.raises(ValueError, match="allow_pickle"):  # and not until it is read
                archive["things"]
        assert (archive.zip, file.closed, moved["fallbacks"]) == (None, False, 0)
    with lz.load(path, allow_pickle=True, device="cpu") as archive:
        assert (archive["things"].tolist(), archive["big"].device.name) == ([None], "cpu")


@pytest.mark.parametrize(
    "value", [["a", "bc"], {"rate": 0.1}, np.zeros(2, "i4,f8"), np.datetime64("2020-01-02")]
)
def test_what_no_device_holds_is_saved_and_loaded_by_numpy(value, tmp_path):
    lz.save(tmp_path / "a", value)
    loaded = lz.load(tmp_path / "a.npy", allow_pickle=True)
    assert type(loaded) is np.ndarray
    np.testing.assert_array_equal(loaded, np.asarray(value), strict=True)


def test_a_mapped_file_is_written_through(tmp_path):
    lz.save(tmp_path / "a", lz.zeros(3))
    mapped = lz.load(tmp_path / "a.npy", mmap_mode="r+")
    mapped[:] = lz.arange(3) * 2
    mapped.flush()
    assert np.load(tmp_path / "a.npy").tolist() == [0, 2, 4]


def test_a_pipe_holds_several_arrays():
    reader, writer = os.pipe()
    with open(writer, "wb") as file:
        lz.save(file, lz.arange(3))
        lz.save(file, lz.ones(2))
    with open(reader, "rb") as file:
        assert_same([lz.load(file), lz.load(file)], [np.arange(3), np.ones(2)])
        with pytest.raises(EOFError):
            lz.load(f"/dev/fd/{reader}")


def test_a_table_of_text_gives_numbers_on_the_device_and_words_on_the_host():
    rows = ["a,1.5,2", "b,,4"]
    gaps = lz.genfromtxt(rows, delimiter=",", usecols=(1, 2))
    assert_same(gaps, np.array([[1.5, 2], [np.nan, 4]]))
    names, counts = lz.loadtxt(rows, "U1,i4", delimiter=",", usecols=(0, 2), unpack=True)
    assert (type(names), names.tolist()) == (np.ndarray, ["a", "b"])
    assert_same(counts, np.array([2, 4], "i4"))


def test_a_bad_file_names_its_fault(tmp_path):
    path = tmp_path / "a.npy"
    with pytest.raises(FileNotFoundError) as caught:
        lz.load(path)
    assert caught.value.filename == str(path)
    np.save(path, np.array([None]))
    with pytest.raises(ValueError, match="allow_pickle"):
        lz.load(path)
    np.save(path, np.ones(9))
    for contents in path.read_bytes()[:-1], path.read_bytes()[:20]:
        with pytest.raises(ValueError, match=r"EOF: reading array .* expected \d+ bytes got"):
            lz.load(io.BytesIO(contents))


def test_a_failed_save_leaves_the_old_file(tmp_path):
    path = tmp_path / "a.npy"
    lz.save(path, [1, 2])
    with pytest.raises(IndexError):
        lz.save(path, lz.arange(3)[lz.arange(3) * 2])
    with pytest.raises(TypeError, match="bfloat16"):
        lz.save(path, lz.ones(2, "bfloat16"))
    assert (lz.load(path).tolist(), list(tmp_path.iterdir())) == ([1, 2], [path])


@every_array
@pytest.mark.parametrize("protocol", [2, 5])
def test_pickles(host, protocol):
    restored = pickle.loads(pickle.dumps(lz.array(host, device="cpu").T, protocol))
    assert_same(restored, native(host).T)
    restored[...] = 0


def test_a_pickled_element_is_still_an_element():
    assert lz.isscalar(pickle.loads(pickle.dumps(lz.ones(2, "bfloat16").max())))


def test_functions_and_generators_pickle():
    rng = lz.random.default_rng(1)
    rng.random(3)
    exp, twin = pickle.loads(pickle.dumps((lz.exp, rng)))
    assert exp is lz.exp
    assert twin.random(3).tolist() == rng.random(3).tolist()


def test_a_pickle_follows_the_default_device(opencl):
    on_default, elsewhere = (pickle.dumps(lz.ones(2, device=each)) for each in ("cpu", opencl))
    assert pickle.loads(elsewhere).device is opencl
    assert pickle.loads(elsewhere.replace(b"opencl:0", b"opencl:9")).device.name == "cpu"
    with lz.options(device=opencl):
        assert pickle.loads(on_default).device is opencl


def test_a_pickle_of_a_later_format_is_refused():
    restore, (version, *state) = lz.ones(2).__reduce__()
    assert (restore.__module__, restore.__name__, version) == ("lazulite._files", "unpickle", 1)
    with pytest.raises(ValueError, match="format 2"):
        restore(2, *state)


def test_the_command_reports_and_clears(no_drivers, tmp_path):
    cache = {"LAZULITE_CACHE_DIR": str(tmp_path / "cache")}
    report = run_python("-m", "lazulite", **cache)
    assert all(word in report for word in (lz.__version__, "cuda", "opencl", str(tmp_path)))
    assert run_python("-m", "lazulite", "clear-cache", **cache).startswith("Removed 0 kernels")


def test_the_command_fails_if_the_default_device_does(no_drivers, monkeypatch):
    monkeypatch.setenv("LAZULITE_DEVICE", "cuda:99")
    done = subprocess.run([sys.executable, "-m", "lazulite"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "")
    assert "cuda:99" in done.stdout
