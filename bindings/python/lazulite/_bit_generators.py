"""Where a generator's state lives: in a bit generator, so that NumPy's ways to save it all work."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._conversion import asarray
from ._core import RandomStream

WORDS = range(2**64)

# The length of the key in the legacy form of a state.
KEY_LENGTH = 624

# Being odd, it gives each count of laps round a stream another seed, far from the small ones.
_SEED_STEP = 0x9E3779B97F4A7C15


class PCG64(np.random.PCG64):
    """NumPy's default bit generator, with the Philox stream that a device draws from in its place.

    A 64-bit seed is used as it is, so that C and Ruby draw the same numbers from it.
    """

    __module__ = "lazulite.random"

    def __init__(self, seed: Any = None) -> None:
        if _core.find_array(seed) is not None:
            seed = asarray(seed).tolist()
        super().__init__(seed)
        if not (isinstance(seed, int | np.integer) and int(seed) in WORDS):
            seed = self.seed_seq.generate_state(1, np.uint64)[0]
        self._stream = RandomStream(int(seed))

    @property
    def state(self) -> Any:
        """NumPy's dict, and under "stream" the seed and the position of the device's stream."""
        return {**super().state, "stream": self._stream.state()}

    @state.setter
    def state(self, value: Any) -> None:
        vars(np.random.PCG64)["state"].__set__(self, value)
        self._stream = RandomStream(*value.get("stream", [value["state"]["state"] % 2**64]))

    def advance(self, delta: int) -> "PCG64":
        """Skip this many words."""
        super().advance(delta)
        seed, position = self._stream.state()
        laps, position = divmod(position + int(delta), 2**64)
        self._stream = RandomStream((seed + laps * _SEED_STEP) % 2**64, position)
        return self


def bit_generator_of(seed: Any) -> np.random.BitGenerator:
    """The one that `seed` is or has, else a new one."""
    if isinstance(seed, np.random.Generator | np.random.RandomState):
        return seed._bit_generator  # type: ignore[union-attr]
    return seed if isinstance(seed, np.random.BitGenerator) else PCG64(seed)


def stream_seeded_by(bits: np.random.BitGenerator) -> RandomStream:
    """A stream for one draw, from a bit generator that keeps none. That one advances."""
    high, low = bits.random_raw(2).tolist()  # a word may have only 32 bits
    return RandomStream((high << 32 ^ low) % 2**64)


def key_of(stream: RandomStream) -> NDArray[np.uint32]:
    """The stream's state, and then a hash of it: a sound key for NumPy's MT19937 too."""
    state = np.array(stream.state(), "<u8").view("<u4")
    rest = np.random.SeedSequence(state).generate_state(KEY_LENGTH - len(state))
    return np.concatenate([state, rest])


def stream_in(key: NDArray[np.uint32]) -> RandomStream | None:
    """The stream that `key_of` made this key from, if it did."""
    if key.shape != (KEY_LENGTH,):
        return None
    stream = RandomStream(*key[:4].astype("<u4").view("<u8").tolist())
    return stream if np.array_equal(key, key_of(stream)) else None
