"""Two-dimensional turbulence in a periodic box, by the pseudo-spectral method.

Derivatives are products in Fourier space, and the nonlinear term is a product on the grid. The
arithmetic and the scaling between the transforms fuse.
"""

import sys

import lazulite as lz

SIDE, STEPS = 256, 50
VISCOSITY, TIME_STEP = 1e-3, 0.01


class Box:
    """The wave numbers of a grid, and the flow's equation in their terms."""

    def __init__(self, side: int) -> None:
        self.kx = lz.fft.fftfreq(side, 1 / side, dtype=lz.float32)[:, None]
        self.ky = lz.fft.rfftfreq(side, 1 / side, dtype=lz.float32)
        self.k2 = self.kx**2 + self.ky**2
        # A product of waves below a third of the side puts no alias among them.
        self.is_kept = (abs(self.kx) < side / 3) & (self.ky < side / 3)

    def velocity(self, vorticity: lz.ndarray) -> tuple[lz.ndarray, lz.ndarray]:
        """On the grid, from the vorticity's spectrum."""
        stream = vorticity / lz.maximum(self.k2, 1)
        return lz.fft.irfft2(1j * self.ky * stream), lz.fft.irfft2(-1j * self.kx * stream)

    def rate(self, vorticity: lz.ndarray) -> lz.ndarray:
        """How fast the vorticity's spectrum changes."""
        u, v = self.velocity(vorticity)
        along_x = lz.fft.irfft2(1j * self.kx * vorticity)
        along_y = lz.fft.irfft2(1j * self.ky * vorticity)
        advection = lz.fft.rfft2(u * along_x + v * along_y) * self.is_kept
        return -advection - VISCOSITY * self.k2 * vorticity

    def energy(self, vorticity: lz.ndarray) -> float:
        """The mean kinetic energy."""
        u, v = self.velocity(vorticity)
        return float((u**2 + v**2).mean()) / 2


def main() -> int:
    box = Box(SIDE)
    noise = lz.random.default_rng(1).standard_normal((SIDE, SIDE), dtype=lz.float32)
    vorticity = lz.fft.rfft2(noise) * box.k2 * lz.exp(-box.k2 / 16) * box.is_kept
    before = box.energy(vorticity)

    enstrophy = lz.zeros((), lz.float32)
    for _ in range(STEPS):
        middle = vorticity + TIME_STEP / 2 * box.rate(vorticity)
        vorticity = vorticity + TIME_STEP * box.rate(middle)
        enstrophy += (lz.fft.irfft2(middle) ** 2).mean()

    # Advection only moves energy about, so viscosity must account for all that is lost.
    lost, expected = before - box.energy(vorticity), VISCOSITY * TIME_STEP * float(enstrophy)
    print(f"energy {before:.4f}; {lost:.6f} was lost, and viscosity took {expected:.6f}")
    print(f"{lz.stats()['launches'] / STEPS:.1f} launches a step on {vorticity.device}")
    return 0 if abs(lost / expected - 1) < 0.01 else 1


if __name__ == "__main__":
    sys.exit(main())
