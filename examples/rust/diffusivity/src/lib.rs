#![no_std]

use kiln_qfunction::Real;

/// A diffusivity that grows with the density.
pub fn crowded<T: Real>(density: T, at_rest: f64, crowding: f64) -> T {
    (density * density * crowding + 1.0) * at_rest
}
