//! The choice between baseline code and code for wider vectors.

/// The instruction set that a world's systems run with. Results are the same with either.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum VectorWidth {
    /// What the program was compiled for.
    Baseline,
    /// The widest that both this library and the processor have: AVX2 on x86-64.
    Widest,
}

/// Whether the processor has the features of [`wide`].
pub(crate) fn is_available() -> bool {
    #[cfg(all(target_arch = "x86_64", feature = "std"))]
    {
        use std::is_x86_feature_detected as has;
        has!("avx2") && has!("bmi1") && has!("bmi2") && has!("fma") && has!("lzcnt") && has!("popcnt")
    }
    #[cfg(not(all(target_arch = "x86_64", feature = "std")))]
    false
}

/// Whether a new world starts with wide vectors. `ECS_VECTOR_WIDTH=baseline` says no.
pub(crate) fn is_default() -> bool {
    #[cfg(feature = "std")]
    {
        static ALLOWED: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
            let setting = std::env::var_os("ECS_VECTOR_WIDTH").unwrap_or_default();
            match setting.to_string_lossy().trim().to_ascii_lowercase().as_str() {
                "" | "widest" => true,
                "baseline" => false,
                other => panic!("ECS_VECTOR_WIDTH is `{other}`; set it to `baseline` or `widest`, or unset it"),
            }
        });
        *ALLOWED && is_available()
    }
    #[cfg(not(feature = "std"))]
    false
}

/// Runs `code`, compiled with wider vectors as far as it is inlined here. What it captures may reach it
/// through memory, and the three arguments do in registers.
///
/// # Safety
/// [`is_available`] is true.
#[inline]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,bmi1,bmi2,fma,lzcnt,popcnt"))]
pub(crate) unsafe fn wide<A, B, C, R>(a: A, b: B, c: C, code: impl FnOnce(A, B, C) -> R) -> R {
    code(a, b, c)
}

/// Keeps the baseline copy of a loop out of its caller.
#[inline(never)]
pub(crate) fn baseline<A, B, C, R>(a: A, b: B, c: C, code: impl FnOnce(A, B, C) -> R) -> R {
    code(a, b, c)
}

/// Evaluates `$code` in one of two copies, in which the constant `$name` tells which.
macro_rules! dispatch {
    ($is_wide:expr, $name:ident => $code:expr) => {
        $crate::query::width::dispatch!($is_wide, $name, [(), (), ()], |(), (), ()| $code)
    };
    ($is_wide:expr, $name:ident, [$a:expr, $b:expr, $c:expr], |$pa:pat_param, $pb:pat_param, $pc:pat_param| $code:expr) => {
        if cfg!(all(target_arch = "x86_64", feature = "std")) && $is_wide {
            #[allow(dead_code)]
            const $name: bool = true;
            $crate::query::width::wide(
                $a,
                $b,
                $c,
                #[inline(always)]
                move |$pa, $pb, $pc| $code,
            )
        } else {
            if cfg!(all(target_arch = "x86_64", feature = "std")) {
                core::hint::cold_path();
            }
            #[allow(dead_code)]
            const $name: bool = false;
            $crate::query::width::baseline(
                $a,
                $b,
                $c,
                #[inline(always)]
                move |$pa, $pb, $pc| $code,
            )
        }
    };
}
pub(crate) use dispatch;
