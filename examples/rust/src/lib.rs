#![no_std]

use kiln_qfunction::{qfunction, Integrand, Point, Real, WeakForm};

qfunction! {
    /// Fisher's equation, with a diffusivity that depends on the density.
    pub struct Fisher { diffusivity: f64 = 1.0, crowding: f64 = 0.0, rate: f64 = 0.0 }
}

impl WeakForm<1> for Fisher {
    fn integrand<T: Real, const D: usize>(&self, at: &Point<T, D, 1>) -> Integrand<T, D, 1> {
        let [u] = at.u;
        let k = diffusivity::crowded(u, self.diffusivity, self.crowding);
        Integrand { times_v: [u * (u - 1.0) * self.rate], times_grad_v: [at.grad_u[0].map(|slope| k * slope)] }
    }
}
