use core::ops::{Add, AddAssign, Div, Mul, MulAssign, Neg, Sub, SubAssign};

/// The number that a weak form computes with. A plain `f64` goes on the right of an operator, or through `T::from`.
/// Comparisons look at the value alone, and code may branch on them.
pub trait Real:
    Copy
    + From<f64>
    + PartialOrd
    + PartialOrd<f64>
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f64, Output = Self>
    + Sub<f64, Output = Self>
    + Mul<f64, Output = Self>
    + Div<f64, Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
{
    /// The number without its derivative.
    fn value(self) -> f64;

    /// f(self), from f and its derivative at `self.value()`: for functions that this trait lacks.
    fn chain(self, value: f64, derivative: impl FnOnce() -> f64) -> Self;

    #[inline(always)]
    fn sqrt(self) -> Self {
        let root = native::sqrt(self.value());
        self.chain(root, || 0.5 / root)
    }
    #[inline(always)]
    fn exp(self) -> Self {
        let power = native::exp(self.value());
        self.chain(power, || power)
    }
    #[inline(always)]
    fn ln(self) -> Self {
        self.chain(native::log(self.value()), || 1.0 / self.value())
    }
    #[inline(always)]
    fn sin(self) -> Self {
        self.chain(native::sin(self.value()), || native::cos(self.value()))
    }
    #[inline(always)]
    fn cos(self) -> Self {
        self.chain(native::cos(self.value()), || -native::sin(self.value()))
    }
    #[inline(always)]
    fn tanh(self) -> Self {
        let result = native::tanh(self.value());
        self.chain(result, || 1.0 - result * result)
    }
    #[inline(always)]
    fn powf(self, exponent: f64) -> Self {
        let derivative = || if exponent == 0.0 { 0.0 } else { exponent * native::pow(self.value(), exponent - 1.0) };
        self.chain(native::pow(self.value(), exponent), derivative)
    }
    #[inline(always)]
    fn abs(self) -> Self {
        if self < 0.0 {
            -self
        } else {
            self
        }
    }
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        if other < self {
            other
        } else {
            self
        }
    }
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        if self < other {
            other
        } else {
            self
        }
    }
}

impl Real for f64 {
    #[inline(always)]
    fn value(self) -> f64 {
        self
    }
    #[inline(always)]
    fn chain(self, value: f64, _derivative: impl FnOnce() -> f64) -> f64 {
        value
    }
}

/// `core` has no mathematics: on a CPU it comes from the C library, and on a GPU from the kernel.
mod native {
    macro_rules! import {
        ($($name:ident($($argument:ident),*))*) => {
            unsafe extern "C" {$(
                #[cfg_attr(target_arch = "nvptx64", link_name = concat!("kiln_rust_", stringify!($name)))]
                pub safe fn $name($($argument: f64),*) -> f64;
            )*}
        };
    }
    import!(sqrt(x) exp(x) log(x) sin(x) cos(x) tanh(x) pow(x, y));
}
