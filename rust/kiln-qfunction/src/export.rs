//! What `qfunction!` expands to. Kiln's side of it is in kernel/adaptors/rust_form.hpp and operator/rust_form.cpp.

use core::marker::PhantomData;
use core::mem::{size_of, MaybeUninit};
use core::slice;

use crate::{Integrand, Point, Real, WeakForm};

/// The types that a context's field may have. A single number has length 0.
#[diagnostic::on_unimplemented(message = "a QFunction's field is an `f64` or an `[f64; N]`, not `{Self}`")]
pub trait Field {
    const LENGTH: u32;
}
impl Field for f64 {
    const LENGTH: u32 = 0;
}
impl<const N: usize> Field for [f64; N] {
    const LENGTH: u32 = {
        assert!(N > 0, "a QFunction's array cannot be empty");
        N as u32
    };
}

/// Kiln finds this in the object file, by its marker.
#[repr(C)]
pub struct Description<F> {
    marker: [u8; 16],
    components: u32,
    is_linear: bool,
    varies_in_time: bool,
    lengths: [u32; 64],
    /// The struct's name and those of its fields, with spaces between them.
    names: [u8; 2048],
    defaults: F,
}

impl<F> Description<F> {
    pub const fn new<const N: usize>(names: &str, lengths: &[u32], defaults: F) -> Self
    where
        F: WeakForm<N>,
    {
        Description {
            marker: *b"\x7f<Kiln Rust v1>\x7f",
            components: N as u32,
            is_linear: F::IS_LINEAR,
            varies_in_time: F::VARIES_IN_TIME,
            lengths: padded(lengths, 0),
            names: padded(names.as_bytes(), 0),
            defaults,
        }
    }
}

const fn padded<T: Copy, const LENGTH: usize>(items: &[T], filler: T) -> [T; LENGTH] {
    assert!(items.len() < LENGTH, "a QFunction has too many fields");
    let mut result = [filler; LENGTH];
    let mut i = 0;
    while i < items.len() {
        result[i] = items[i];
        i += 1;
    }
    result
}

pub const fn components<F: WeakForm<N>, const N: usize>(_: PhantomData<F>) -> usize {
    N
}

/// The points of one call on a CPU: as many as its SIMD registers hold.
const LANES: usize = match option_env!("KILN_RUST_LANES") {
    Some(digit) => (digit.as_bytes()[0] - b'0') as usize,
    None => 1,
};

/// Calls the form on each lane, in a loop that the compiler can turn into SIMD.
///
/// # Safety
/// `T` consists of `f64` alone. The inputs hold each number of a `Point` for all lanes, and the outputs have room for
/// those of an `Integrand`.
#[inline(always)]
pub unsafe fn on_lanes<F: WeakForm<N>, T: Real, const D: usize, const N: usize>(
    form: &F,
    inputs: *const [f64; LANES],
    outputs: *mut [MaybeUninit<f64>; LANES],
) {
    let inputs = slice::from_raw_parts(inputs, size_of::<Point<T, D, N>>() / 8);
    let outputs = slice::from_raw_parts_mut(outputs, size_of::<Integrand<T, D, N>>() / 8);
    each_lane::<F, T, D, N>(form, inputs, outputs)
}

/// As references, the arguments are known not to overlap.
#[inline]
unsafe fn each_lane<F: WeakForm<N>, T: Real, const D: usize, const N: usize>(
    form: &F,
    inputs: &[[f64; LANES]],
    outputs: &mut [[MaybeUninit<f64>; LANES]],
) {
    for lane in 0..LANES {
        let mut at = MaybeUninit::<Point<T, D, N>>::uninit();
        for (i, input) in inputs.iter().enumerate() {
            *at.as_mut_ptr().cast::<f64>().add(i) = input[lane];
        }
        let result = form.integrand(at.assume_init_ref());
        for (i, output) in outputs.iter_mut().enumerate() {
            output[lane].write(*(&raw const result).cast::<f64>().add(i));
        }
    }
}

/// On a GPU all goes by value, and so in registers.
#[repr(C)]
pub struct Arguments<F, T, const D: usize, const N: usize> {
    pub at: Point<T, D, N>,
    pub form: F,
}

#[doc(hidden)]
#[macro_export]
macro_rules! export_entry {
    ($name:ident, $kind:literal, $number:ty, $($dimension:literal)*) => {$(
        const _: () = {
            const N: usize = $crate::export::components(::core::marker::PhantomData::<$name>);

            #[cfg(not(target_arch = "nvptx64"))]
            #[export_name = concat!("kiln_rust_", stringify!($name), $kind, $dimension)]
            unsafe extern "C" fn entry(form: &$name, inputs: *const f64, outputs: *mut f64) {
                $crate::export::on_lanes::<$name, $number, $dimension, N>(form, inputs.cast(), outputs.cast())
            }

            #[cfg(target_arch = "nvptx64")]
            #[export_name = concat!("kiln_rust_", stringify!($name), $kind, $dimension)]
            extern "C" fn entry(
                arguments: $crate::export::Arguments<$name, $number, $dimension, N>,
            ) -> $crate::Integrand<$number, $dimension, N> {
                $crate::WeakForm::integrand(&arguments.form, &arguments.at)
            }
        };
    )*};
}

/// Only in Kiln's own builds, so that `cargo test` can use the standard library's.
#[cfg(kiln)]
#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    extern "C" {
        fn kiln_rust_panic(file: *const u8, length: i32, line: i32);
    }
    let (file, line) = info.location().map_or(("?", 0), |place| (place.file(), place.line()));
    unsafe { kiln_rust_panic(file.as_ptr(), file.len() as i32, line as i32) }
    // Not reached. Declaring that above would mark the PTX declaration, which must match the kernel's definition.
    loop {}
}
