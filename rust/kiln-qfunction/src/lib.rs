//! Weak forms in Rust, for Kiln's CPU and GPU kernels.
//!
//! ```
//! use kiln_qfunction::{qfunction, Integrand, Point, Real, WeakForm};
//!
//! qfunction! {
//!     /// Fisher's equation: diffusion with logistic growth.
//!     pub struct Fisher { diffusivity: f64 = 1.0, rate: f64 = 0.0 }
//! }
//!
//! impl WeakForm<1> for Fisher {
//!     fn integrand<T: Real, const D: usize>(&self, at: &Point<T, D, 1>) -> Integrand<T, D, 1> {
//!         let [u] = at.u;
//!         Integrand {
//!             times_v: [u * (u - 1.0) * self.rate],
//!             times_grad_v: [at.grad_u[0].map(|slope| slope * self.diffusivity)],
//!         }
//!     }
//! }
//! ```
#![no_std]

mod dual;
#[doc(hidden)]
pub mod export;
mod real;

pub use dual::Dual;
pub use real::Real;

/// What a weak form may read at one point, in physical space, in `D` dimensions and for `N` components.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Point<T, const D: usize, const N: usize> {
    pub x: [f64; D],
    pub t: f64,
    /// The outward unit normal, on a boundary face.
    pub normal: [f64; D],
    pub u: [T; N],
    /// Indexed by component, then direction.
    pub grad_u: [[T; D]; N],
    /// The rate of change. Zero in a steady problem.
    pub u_t: [T; N],
}

/// The factors of the test function v and of its gradient.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Integrand<T, const D: usize, const N: usize> {
    pub times_v: [T; N],
    pub times_grad_v: [[T; D]; N],
}

/// The weak form of an equation for `N` components. Kiln calls it on `f64` for the residual, and on [`Dual`] numbers for
/// the Jacobian.
pub trait WeakForm<const N: usize> {
    /// A promise that the result is affine in the unknown, so that the Jacobian does not depend on it.
    const IS_LINEAR: bool = false;
    /// False promises that the Jacobian does not depend on `at.t`.
    const VARIES_IN_TIME: bool = true;

    fn integrand<T: Real, const D: usize>(&self, at: &Point<T, D, N>) -> Integrand<T, D, N>;
}

/// Defines a QFunction's struct and makes it known to Kiln. Its fields are its context: each is an `f64` or an array of
/// them, with a default. The struct must implement [`WeakForm`].
#[macro_export]
macro_rules! qfunction {
    ($(#[$about:meta])* $visibility:vis struct $name:ident {
        $($(#[$field_about:meta])* $field:ident: $type:ty = $default:expr),* $(,)?
    }) => {
        $(#[$about])*
        #[repr(C)]
        #[derive(Clone, Copy)]
        $visibility struct $name { $($(#[$field_about])* pub $field: $type),* }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default),* }
            }
        }

        const _: () = {
            #[export_name = concat!("kiln_rust_", stringify!($name), "_description")]
            static DESCRIPTION: $crate::export::Description<$name> = $crate::export::Description::new(
                concat!(stringify!($name) $(, " ", stringify!($field))*),
                &[$(<$type as $crate::export::Field>::LENGTH),*],
                $name { $($field: $default),* },
            );
        };
        $crate::export_entry!($name, "_value_", f64, 1 2 3);
        $crate::export_entry!($name, "_dual_", $crate::Dual, 1 2 3);
    };
}
