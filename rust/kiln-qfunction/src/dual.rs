use core::cmp::Ordering;
use core::ops::{Add, AddAssign, Div, Mul, MulAssign, Neg, Sub, SubAssign};

use crate::Real;

/// A number with its derivative in one direction.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Dual {
    pub value: f64,
    pub slope: f64,
}

impl Real for Dual {
    #[inline(always)]
    fn value(self) -> f64 {
        self.value
    }
    /// An infinite derivative, like that of sqrt at 0, times no change is no change.
    #[inline(always)]
    fn chain(self, value: f64, derivative: impl FnOnce() -> f64) -> Dual {
        Dual { value, slope: if self.slope == 0.0 { 0.0 } else { self.slope * derivative() } }
    }
}

impl From<f64> for Dual {
    #[inline(always)]
    fn from(value: f64) -> Dual {
        Dual { value, slope: 0.0 }
    }
}

impl Neg for Dual {
    type Output = Dual;
    #[inline(always)]
    fn neg(self) -> Dual {
        Dual { value: -self.value, slope: -self.slope }
    }
}

macro_rules! arithmetic {
    ($($trait:ident $method:ident($a:ident, $b:ident: $other:ty) => $value:expr, $slope:expr;)*) => {$(
        impl $trait<$other> for Dual {
            type Output = Dual;
            #[inline(always)]
            fn $method(self, $b: $other) -> Dual {
                let $a = self;
                Dual { value: $value, slope: $slope }
            }
        }
    )*};
}
arithmetic! {
    Add add(a, b: Dual) => a.value + b.value, a.slope + b.slope;
    Sub sub(a, b: Dual) => a.value - b.value, a.slope - b.slope;
    Mul mul(a, b: Dual) => a.value * b.value, a.slope * b.value + a.value * b.slope;
    Div div(a, b: Dual) => a.value / b.value, (a.slope - a.value / b.value * b.slope) / b.value;
    Add add(a, b: f64) => a.value + b, a.slope;
    Sub sub(a, b: f64) => a.value - b, a.slope;
    Mul mul(a, b: f64) => a.value * b, a.slope * b;
    Div div(a, b: f64) => a.value / b, a.slope / b;
}

macro_rules! assignment {
    ($($trait:ident $method:ident $sign:tt)*) => {$(
        impl $trait for Dual {
            #[inline(always)]
            fn $method(&mut self, other: Dual) {
                *self = *self $sign other;
            }
        }
    )*};
}
assignment!(AddAssign add_assign + SubAssign sub_assign - MulAssign mul_assign *);

impl<T: Real> PartialEq<T> for Dual {
    #[inline(always)]
    fn eq(&self, other: &T) -> bool {
        self.value == other.value()
    }
}

impl<T: Real> PartialOrd<T> for Dual {
    #[inline(always)]
    fn partial_cmp(&self, other: &T) -> Option<Ordering> {
        self.value.partial_cmp(&other.value())
    }
}
