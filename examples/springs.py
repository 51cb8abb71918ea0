import warp as wp


@wp.kernel
def spring_energy(stretch: wp.array(dtype=float), stiffness: float, energy: wp.array(dtype=float)):
    """Sums the energy of some springs."""
    i = wp.tid()
    wp.atomic_add(energy, 0, 0.5 * stiffness * stretch[i] * stretch[i])
