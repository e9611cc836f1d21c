//! SIMD instruction sets, each behind a token type that proves the processor has it.
//!
//! A token is a zero-sized value that only `detect` makes. Its methods are inlined into a function
//! that `enter` compiles with those target features, so code between the two must be
//! `#[inline(always)]` and keep vectors out of closures.
#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
pub(crate) mod adx;
#[cfg(target_arch = "x86_64")]
pub(crate) mod avx2;
#[cfg(target_arch = "x86_64")]
pub(crate) mod avx512;
#[cfg(target_arch = "x86_64")]
pub(crate) mod ifma;
#[cfg(test)]
pub(crate) mod model;
#[cfg(target_arch = "aarch64")]
pub(crate) mod neon;
mod portable;
#[cfg(target_arch = "wasm32")]
pub(crate) mod wasm;

pub(crate) use portable::Portable;

/// A token that proves some target features were detected.
pub(crate) trait Target: Copy + Send + Sync + 'static {
    /// Runs `work`, compiled for these instructions.
    fn enter<R>(self, work: impl FnOnce() -> R) -> R;
}

/// Defines the token for some target features.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! target {
    ($(#[$doc:meta])* $name:ident, $detected:ident, $($feature:tt),+) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) struct $name(());

        impl $name {
            pub fn detect() -> Option<Self> {
                ($(std::arch::$detected!($feature))&&+).then_some(Self(()))
            }
        }

        impl $crate::simd::Target for $name {
            #[inline(always)]
            fn enter<R>(self, work: impl FnOnce() -> R) -> R {
                $(#[target_feature(enable = $feature)])+
                fn enabled<R>(work: impl FnOnce() -> R) -> R {
                    work()
                }
                // SAFETY: `self` proves that the features were detected.
                unsafe { enabled(work) }
            }
        }
    };
}

/// Defines methods of a token whose bodies call only intrinsics that touch no memory.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! intrinsics {
    ($(fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty $body:block)+) => {$(
        #[inline(always)]
        fn $name(self, $($argument: $type),*) -> $result {
            // SAFETY: `self` proves that the processor has these instructions.
            unsafe { $body }
        }
    )+};
}

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
use {intrinsics, target};

// The caches that `prefetch` fills, as x86 numbers them.
#[cfg(feature = "curves")]
pub(crate) const L1: i32 = 3;
pub(crate) const L2: i32 = 2;

/// Hints that the cache line at `bytes[offset]`, if there is one, is needed soon.
#[inline(always)]
pub(crate) fn prefetch<const CACHE: i32>(bytes: &[u8], offset: usize) {
    let _address = bytes.as_ptr().wrapping_add(offset);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has this instruction, which faults at no address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<CACHE>(_address.cast());
    }
}
