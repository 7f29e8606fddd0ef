#![no_std]

use core::array::from_fn;
use kiln_qfunction::{Integrand, Point, Real, WeakForm, qfunction};

qfunction! {
    /// Reads every part of a point, and uses every operation of `Real`.
    pub struct Medley { weights: [f64; 2] = [0.25, -3.0], exponent: f64 = 1.5 }
}

impl WeakForm<2> for Medley {
    fn integrand<T: Real, const D: usize>(&self, at: &Point<T, D, 2>) -> Integrand<T, D, 2> {
        let [a, b] = at.u;
        let mut first = if a > 0.0 { a.sqrt() } else { -a.exp() };
        first += (b * b + 1.0).ln() / (a.cos() + 2.0) + at.u_t[1] * at.t;
        let mut second = (b.abs() + 1.0).powf(self.exponent) - a.min(b).tanh();
        second *= a.max(b).sin() / 2.0 - at.x[D - 1];
        second -= T::from(at.normal[0]);
        let flux = from_fn(|c| from_fn(|d| at.grad_u[1 - c][D - 1 - d] * at.u[c] * self.weights[c]));
        Integrand { times_v: [first, second], times_grad_v: flux }
    }
}

qfunction! {
    pub struct Fragile {}
}

impl WeakForm<1> for Fragile {
    const IS_LINEAR: bool = true;

    fn integrand<T: Real, const D: usize>(&self, at: &Point<T, D, 1>) -> Integrand<T, D, 1> {
        assert!(at.t < 1.0);
        Integrand { times_v: at.u, times_grad_v: at.grad_u }
    }
}
