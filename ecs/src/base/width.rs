//! The choice between baseline code and code for wider vectors.

#![allow(unsafe_code)]

/// The instruction set that a world's systems run with. Results are the same with either.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum VectorWidth {
    /// What the program was compiled for.
    Baseline,
    /// The widest that both this library and the processor have: AVX2 on x86-64.
    Widest,
}

/// A choice of instruction set. It is only ever wide where the processor has the features of [`wide`].
#[derive(Clone, Copy)]
pub(crate) struct Width(bool);

impl Width {
    pub(crate) fn at_most(width: VectorWidth) -> Self {
        Self(width == VectorWidth::Widest && is_available())
    }

    /// What a new world starts with. `ECS_VECTOR_WIDTH=baseline` lowers it.
    pub(crate) fn initial() -> Self {
        #[cfg(feature = "std")]
        {
            static SETTING: std::sync::LazyLock<VectorWidth> = std::sync::LazyLock::new(|| {
                let setting = std::env::var_os("ECS_VECTOR_WIDTH").unwrap_or_default();
                match setting.to_string_lossy().trim().to_ascii_lowercase().as_str() {
                    "" | "widest" => VectorWidth::Widest,
                    "baseline" => VectorWidth::Baseline,
                    other => panic!("ECS_VECTOR_WIDTH is `{other}`; set it to `baseline` or `widest`, or unset it"),
                }
            });
            Self::at_most(*SETTING)
        }
        #[cfg(not(feature = "std"))]
        Self(false)
    }

    pub(crate) fn get(self) -> VectorWidth {
        if self.0 { VectorWidth::Widest } else { VectorWidth::Baseline }
    }

    /// The proof that wide code may run.
    #[inline(always)]
    pub(crate) fn wide(self) -> Option<Wide> {
        (HAS_WIDE_CODE && self.0).then_some(Wide(()))
    }
}

/// Whether there are two copies of each loop on this target.
pub(crate) const HAS_WIDE_CODE: bool = cfg!(all(target_arch = "x86_64", feature = "std"));

/// The instruction set that some code is compiled for.
///
/// # Safety
/// A value of a wide one exists only where the processor has its features.
pub unsafe trait InstructionSet: Copy {
    /// Whether that is [`Wide`].
    const WIDE: bool;
}

/// AVX2 and its companions.
#[derive(Clone, Copy)]
pub(crate) struct Wide(());

/// What the program was compiled for.
#[derive(Clone, Copy)]
pub(crate) struct Baseline;

// SAFETY: only a `Width` that has asked the processor makes one.
unsafe impl InstructionSet for Wide {
    const WIDE: bool = true;
}

// SAFETY: it is not wide.
unsafe impl InstructionSet for Baseline {
    const WIDE: bool = false;
}

impl Wide {
    /// Runs `code`, compiled with wider vectors as far as it is inlined there. What it captures may reach it through
    /// memory, and the three arguments do in registers.
    #[inline(always)]
    pub(crate) fn run<A, B, C, R>(self, a: A, b: B, c: C, code: impl FnOnce(A, B, C) -> R) -> R {
        // SAFETY: only a `Width` that has asked the processor makes a `Wide`.
        unsafe { wide(a, b, c, code) }
    }
}

fn is_available() -> bool {
    #[cfg(all(target_arch = "x86_64", feature = "std"))]
    {
        use std::is_x86_feature_detected as has;
        has!("avx2") && has!("bmi1") && has!("bmi2") && has!("fma") && has!("lzcnt") && has!("popcnt")
    }
    #[cfg(not(all(target_arch = "x86_64", feature = "std")))]
    false
}

/// Compiles a function with the features that [`is_available`] asks for. Its callers need a [`Wide`].
macro_rules! with_wide_features {
    ($function:item) => {
        #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,bmi1,bmi2,fma,lzcnt,popcnt"))]
        $function
    };
}
pub(crate) use with_wide_features;

with_wide_features! {
    #[inline]
    unsafe fn wide<A, B, C, R>(a: A, b: B, c: C, code: impl FnOnce(A, B, C) -> R) -> R {
        code(a, b, c)
    }
}

/// Keeps the baseline copy of a loop out of its caller.
#[inline(never)]
pub(crate) fn baseline<A, B, C, R>(a: A, b: B, c: C, code: impl FnOnce(A, B, C) -> R) -> R {
    code(a, b, c)
}

/// Evaluates `$code` in one of two copies, in which `$set` is the [`InstructionSet`].
macro_rules! dispatch {
    ($width:expr, $set:pat_param => $code:expr) => {
        $crate::base::width::dispatch!($width, $set, [(), (), ()], |(), (), ()| $code)
    };
    ($width:expr, $set:pat_param, [$a:expr, $b:expr, $c:expr], |$pa:pat_param, $pb:pat_param, $pc:pat_param| $code:expr) => {
        if $crate::base::width::HAS_WIDE_CODE
            && let Some(wide) = $width.wide()
        {
            wide.run(
                $a,
                $b,
                $c,
                #[inline(always)]
                move |$pa, $pb, $pc| {
                    let $set = wide;
                    $code
                },
            )
        } else {
            if $crate::base::width::HAS_WIDE_CODE {
                core::hint::cold_path();
            }
            $crate::base::width::baseline(
                $a,
                $b,
                $c,
                #[inline(always)]
                move |$pa, $pb, $pc| {
                    let $set = $crate::base::width::Baseline;
                    $code
                },
            )
        }
    };
}
pub(crate) use dispatch;
