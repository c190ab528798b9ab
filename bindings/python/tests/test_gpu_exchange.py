"""Sharing CUDA memory with PyTorch, CuPy and JAX. A test needs a card and its peer."""

import os

import numpy as np
import pytest

import lazulite as lz
from support import InterfaceOnly, LegacyProducer, counting, lines

pytestmark = pytest.mark.usefixtures("cuda")

# Large enough, and busy enough, that a side which did not wait would read the old values.
SIZE = 1 << 25
ROUNDS = 40


class LegacyGpuProducer(LegacyProducer, InterfaceOnly):
    """As PyTorch was before DLPack 1.0: only its interface says that it can be written."""


class Torch:
    def __init__(self):
        self.torch = pytest.importorskip("torch")
        self.from_dlpack = self.torch.from_dlpack

    def from_interface(self, x):
        return self.torch.as_tensor(x, device="cuda")

    def upload(self, host):
        return self.torch.as_tensor(host, device="cuda")

    def address(self, array):
        return array.data_ptr()

    def side_stream(self):
        stream = self.torch.cuda.Stream()
        stream.wait_stream(self.torch.cuda.current_stream())
        return self.torch.cuda.stream(stream), stream.cuda_stream


class CuPy:
    def __init__(self):
        self.cupy = pytest.importorskip("cupy")
        self.from_dlpack = self.cupy.from_dlpack
        self.from_interface = self.upload = self.cupy.asarray

    def address(self, array):
        return array.data.ptr

    def side_stream(self):
        self.cupy.cuda.Device().synchronize()
        stream = self.cupy.cuda.Stream(non_blocking=True)
        return stream, stream.ptr


class Jax:
    def __init__(self):
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
        jnp = pytest.importorskip("jax.numpy")
        self.from_dlpack = jnp.from_dlpack
        self.from_interface = self.upload = jnp.asarray

    def address(self, array):
        return array.unsafe_buffer_pointer()


PROTOCOLS = {"versioned": lambda x: x, "legacy": LegacyGpuProducer, "interface": InterfaceOnly}

every_protocol = pytest.mark.parametrize("protocol", PROTOCOLS)
every_peer = pytest.mark.parametrize("library", [Torch, CuPy, Jax])
writing_peers = pytest.mark.parametrize("library", [Torch, CuPy])


def export(x, peer, protocol):
    take = peer.from_interface if protocol == "interface" else peer.from_dlpack
    return take(PROTOCOLS[protocol](x))


def share(array, protocol):
    return (lz.asarray if protocol == "interface" else lz.from_dlpack)(PROTOCOLS[protocol](array))


def address(x):
    return x.__cuda_array_interface__["data"][0]


def keep_adding(array):
    for _ in range(ROUNDS):
        array += 1
        if isinstance(array, lz.ndarray):
            lz.eval(array)
    return array


def extremes(array):
    return float(array.min()), float(array.max())


@every_peer
@every_protocol
def test_an_export_is_ordered_and_not_copied(library, protocol):
    peer = library()
    extremes(peer.upload(np.zeros(SIZE, np.float32)))  # so that the peer is quick the next time
    x = keep_adding(lz.zeros(SIZE, "float32"))
    theirs = export(x, peer, protocol)
    assert extremes(theirs) == (ROUNDS, ROUNDS)
    assert peer.address(theirs) == address(x)


@every_peer
@every_protocol
def test_an_import_is_ordered_and_not_copied(library, protocol):
    peer = library()
    theirs = peer.upload(np.zeros(SIZE, np.float32))
    extremes(share(theirs, protocol))
    with counting() as moved:
        theirs = keep_adding(theirs)
        x = share(theirs, protocol)
        assert extremes(x) == (ROUNDS, ROUNDS)
    assert moved["device_copies"] == 0
    assert address(x) == peer.address(theirs)


@writing_peers
@every_protocol
@pytest.mark.parametrize("owner", ["ours", "theirs"])
def test_writes_from_each_side_on_the_default_stream(library, protocol, owner):
    peer = library()
    if owner == "ours":
        x = lz.zeros(SIZE, "float32")
        theirs = export(x, peer, protocol)
    else:
        theirs = peer.upload(np.zeros(SIZE, np.float32))
        x = share(theirs, protocol)
    for turn in range(2):
        keep_adding(theirs)
        assert extremes(x) == ((2 * turn + 1) * ROUNDS,) * 2
        keep_adding(x)
        assert extremes(theirs) == ((2 * turn + 2) * ROUNDS,) * 2


@writing_peers
@pytest.mark.parametrize("protocol", ["versioned", "legacy"])
def test_writes_from_each_side_on_another_stream(library, protocol, cuda):
    peer = library()
    x = keep_adding(lz.zeros(SIZE, "float32"))
    context, stream = peer.side_stream()
    with context:
        theirs = keep_adding(export(x, peer, protocol))
        cuda.wait_for(stream)
        assert extremes(x) == (2 * ROUNDS,) * 2
        again = keep_adding(share(keep_adding(theirs), protocol))
        assert extremes(export(again, peer, protocol)) == (4 * ROUNDS,) * 2


@writing_peers
@pytest.mark.parametrize(
    "read",
    [lz.array, lambda t: lz.from_dlpack(t, copy=True), lambda t: lz.from_dlpack(t) * 1],
    ids=["array", "copy", "operation"],
)
def test_a_later_write_on_another_stream_is_not_seen(library, read):
    peer = library()
    theirs = keep_adding(peer.upload(np.zeros(SIZE, np.float32)))
    extremes(read(theirs))  # so that nothing compiles below
    context, _ = peer.side_stream()
    with context:
        busy = keep_adding(lz.zeros(SIZE, "float32"))
        ours = read(theirs)
        theirs += 1
    assert extremes(ours) == extremes(busy) == (ROUNDS, ROUNDS)


@every_protocol
def test_an_array_of_jax_is_never_written(protocol):
    theirs = Jax().upload(np.zeros(8, np.float32))
    x = share(theirs, protocol)
    with pytest.raises(ValueError, match="read-only"):
        x += 1
    copied = lz.array(theirs)
    copied += 1
    assert (extremes(theirs + 0), extremes(copied)) == ((0, 0), (1, 1))


@every_protocol
def test_an_array_is_private_again_when_its_export_is_dropped(protocol):
    x = lz.zeros(SIZE, "float32")
    theirs = keep_adding(export(x[...], Torch(), protocol))
    del theirs
    with counting() as spent:
        x[1:] += 1
        result = x * 2 + 1
    assert spent["launches"] == 0
    assert extremes(result) == (2 * ROUNDS + 1, 2 * ROUNDS + 3)


@writing_peers
@every_protocol
def test_views_and_dtypes(library, protocol):
    peer = library()
    for dtype in ("bool", "int8", "int64", "float16", "float64", "complex64"):
        host = np.arange(24).reshape(4, 6).astype(dtype)
        want = host.T[1:, ::2].tolist()
        assert export(lz.array(host).T[1:, ::2], peer, protocol).tolist() == want
        assert share(peer.upload(host).T[1:, ::2], protocol).tolist() == want


def test_bfloat16_crosses_to_torch_and_back():
    theirs = Torch().from_dlpack(lz.array([1.5, 256], "bfloat16"))
    assert lz.asarray(theirs * 2).tolist() == [3, 512]


@every_peer
def test_an_import_outlives_the_peers_array(library):
    peer = library()
    x = lz.asarray(peer.upload(np.ones(1024, np.float32)))
    peer.upload(np.zeros(1024, np.float32))
    assert extremes(x) == (1, 1)


def test_an_address_that_is_not_on_the_card_is_refused():
    host = np.ones(4)

    class Impostor:
        __cuda_array_interface__ = host.__array_interface__

    with pytest.raises(ValueError, match="not CUDA memory"):
        lz.asarray(Impostor())


@every_peer
@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_a_copy_on_either_device_is_ours_to_write(library, device):
    theirs = keep_adding(library().upload(np.zeros(SIZE, np.float32)))
    x = lz.from_dlpack(theirs, device=device, copy=True if device == "cuda" else None)
    x += 1
    assert x.device is lz.Device(device)
    assert (extremes(x), extremes(theirs)) == ((ROUNDS + 1,) * 2, (ROUNDS,) * 2)


def test_an_interface_with_no_stream_waits_for_every_stream():
    peer = Torch()
    theirs = peer.upload(np.zeros(SIZE, np.float32))
    extremes(share(theirs, "interface"))
    context, _ = peer.side_stream()
    with context:
        x = share(keep_adding(theirs), "interface")
    assert extremes(x) == (ROUNDS, ROUNDS)


@pytest.mark.parametrize("stream", ["default", "side", "moved"])
@every_protocol
def test_a_dropped_export_outlasts_the_consumers_pending_work(protocol, stream):
    peer = Torch()
    torch = peer.torch
    context = peer.side_stream()[0] if stream == "side" else torch.cuda.stream(None)
    totals = []
    with context:
        for step in range(6):
            theirs = export(lz.full(SIZE, step, "float32"), peer, protocol)
            with peer.side_stream()[0] if stream == "moved" else torch.cuda.stream(None):
                torch.cuda._sleep(10_000_000)
                totals.append(theirs.max())
            del theirs
            lz.eval(lz.full(SIZE, 99, "float32"))
        torch.cuda.synchronize()
        assert [float(total) for total in totals] == list(range(6))


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_complex_memory_that_is_aligned_as_its_parts_are(dtype):
    cupy = CuPy().cupy
    rng = np.random.default_rng(0)
    host = (rng.normal(size=(64, 64)) + 1j * rng.normal(size=(64, 64))).astype(dtype)
    host += 16 * np.eye(64)
    parts = cupy.asarray(np.append(0, host.view(host.real.dtype)).astype(host.real.dtype))

    class Shifted:
        __cuda_array_interface__ = parts[1:].__cuda_array_interface__ | {
            "shape": host.shape,
            "typestr": host.dtype.str,
        }

    x = lz.asarray(Shifted())
    for line in lines("""
        x @ x.T
        x[1:, ::-1].T @ x[1:]
        x * x + x.T
        xp.cumsum(x, axis=0) + xp.sort(x) + x[[3, 1]].sum(axis=0)
        xp.fft.fft2(x) + xp.fft.ifft(x)
        xp.fft.irfft(x)
        xp.linalg.solve(x.T, x.T[:, :3])
        xp.linalg.svdvals(x.T)
    """):
        want = eval(line, {"xp": np, "x": host})
        got = np.asarray(eval(line, {"xp": lz, "x": x}))
        assert np.linalg.norm(got - want) < 1e-5 * np.linalg.norm(want), line
