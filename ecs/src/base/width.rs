//! The choice between baseline code and code for wider vectors.

#![allow(unsafe_code)]

use super::caller::{Apart, Caller, Inlined};

/// The instruction set that a world's systems run with. Results are the same with either.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum VectorWidth {
    /// What the program was compiled for.
    Baseline,
    /// The widest that both this library and the processor have: on x86-64 that is AVX2, and for masked loops also AVX-512.
    Widest,
}

/// A choice of instruction set. It is only ever more than the baseline where the processor has the features.
#[derive(Clone, Copy)]
pub struct Width {
    is_wide: bool,
    has_masks: bool,
}

impl Width {
    const BASELINE: Self = Self { is_wide: false, has_masks: false };

    pub(crate) fn at_most(width: VectorWidth) -> Self {
        if width == VectorWidth::Widest { available() } else { Self::BASELINE }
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
        Self::BASELINE
    }

    pub(crate) fn get(self) -> VectorWidth {
        if self.is_wide { VectorWidth::Widest } else { VectorWidth::Baseline }
    }

    /// The proof that wide code may run.
    #[inline(always)]
    pub(crate) fn wide(self) -> Option<Wide> {
        (HAS_WIDE_CODE && self.is_wide).then_some(Wide(()))
    }

    /// The proof that a masked loop may run, which it is to do on blocks with at least `least` matches.
    #[inline(always)]
    pub(crate) fn masks(self, least: u8) -> Option<Masks> {
        // A debug build uses both where it can, so that one processor tests them.
        let is_native = self.has_masks && (least == 1 || !cfg!(debug_assertions));
        self.wide()?;
        Some(if is_native { Masks::Native(Masked { least }) } else { Masks::Blended(Blended { least }) })
    }
}

/// Whether there are two copies of each loop on this target.
pub(crate) const HAS_WIDE_CODE: bool = cfg!(all(target_arch = "x86_64", feature = "std"));

/// The instruction set that some code is compiled for.
///
/// # Safety
/// A value of a wide one exists only where the processor has its features.
pub unsafe trait InstructionSet: Copy {
    /// Whether it has the features of `Wide`.
    const WIDE: bool = true;
    /// Whether it is used so seldom that its loops are made short and not fast.
    const IS_RARE: bool = false;
    /// Whether it runs partly filled blocks as a whole.
    const MASKS: bool = false;
    /// Whether it does so without masked stores.
    const BLENDS: bool = false;

    /// How many matches a block needs to be run as a whole.
    #[inline(always)]
    fn least(self) -> u32 {
        64
    }

    /// Runs `code` in a function that `N` names, compiled for this set as far as it is inlined there. What it captures
    /// may reach it through memory, and the three arguments do in registers.
    fn run<N: Loops, A, B, C, R>(self, a: A, b: B, c: C, code: impl FnOnce(A, B, C) -> R) -> R;

    /// Passes a reference through a call that the optimizer then inlines. Only of a parameter does it know that a
    /// `&mut` aliases nothing, and that a `&` may be read ahead of a branch.
    #[inline(always)]
    fn anchor<A>(self, reference: A, code: impl FnOnce(A)) {
        self.run::<Unnamed, _, _, _, _>(
            reference,
            (),
            (),
            #[inline(always)]
            |reference, (), ()| code(reference),
        );
    }
}

/// What the program was compiled for. It `IS_RARE` beside a wide copy.
#[derive(Clone, Copy)]
pub struct Baseline<const IS_RARE: bool = false>;

/// AVX2 and its companions.
#[derive(Clone, Copy)]
pub struct Wide(());

/// AVX-512, whose loads and stores can leave lanes out.
#[derive(Clone, Copy)]
pub(crate) struct Masked {
    least: u8,
}

/// AVX2 for a masked loop. On AMD's processors, its masked stores are slower than going bit by bit.
#[derive(Clone, Copy)]
pub(crate) struct Blended {
    least: u8,
}

/// What a masked loop runs with.
#[derive(Clone, Copy)]
pub(crate) enum Masks {
    Native(Masked),
    Blended(Blended),
}

// SAFETY: it is not wide.
unsafe impl<const IS_RARE: bool> InstructionSet for Baseline<IS_RARE> {
    const WIDE: bool = false;
    const IS_RARE: bool = IS_RARE;

    #[inline(always)]
    fn run<N: Loops, A, B, C, R>(self, a: A, b: B, c: C, code: impl FnOnce(A, B, C) -> R) -> R {
        // SAFETY: it needs no feature.
        unsafe { N::Unit::baseline(a, b, c, code) }
    }

    #[inline(always)]
    fn anchor<A>(self, reference: A, code: impl FnOnce(A)) {
        code(reference);
    }
}

// SAFETY: only a `Width` that has asked the processor makes one.
unsafe impl InstructionSet for Wide {
    #[inline(always)]
    fn run<N: Loops, A, B, C, R>(self, a: A, b: B, c: C, code: impl FnOnce(A, B, C) -> R) -> R {
        // SAFETY: `self` proves the features.
        unsafe { N::Unit::wide(a, b, c, code) }
    }
}

// SAFETY: only a `Width` that has asked the processor makes one.
unsafe impl InstructionSet for Masked {
    const MASKS: bool = true;

    #[inline(always)]
    fn least(self) -> u32 {
        self.least.into()
    }

    #[inline(always)]
    fn run<N: Loops, A, B, C, R>(self, a: A, b: B, c: C, code: impl FnOnce(A, B, C) -> R) -> R {
        // SAFETY: `self` proves the features.
        unsafe { N::Unit::masked(a, b, c, code) }
    }
}

// SAFETY: only a `Width` that has asked the processor makes one.
unsafe impl InstructionSet for Blended {
    const MASKS: bool = true;
    const BLENDS: bool = true;

    #[inline(always)]
    fn least(self) -> u32 {
        self.least.into()
    }

    #[inline(always)]
    fn run<N: Loops, A, B, C, R>(self, a: A, b: B, c: C, code: impl FnOnce(A, B, C) -> R) -> R {
        Wide(()).run::<N, A, B, C, R>(a, b, c, code)
    }
}

fn available() -> Width {
    #[cfg(all(target_arch = "x86_64", feature = "std"))]
    {
        use std::is_x86_feature_detected as has;
        let is_wide = has!("avx2") && has!("bmi1") && has!("bmi2") && has!("fma") && has!("lzcnt") && has!("popcnt");
        Width {
            is_wide,
            has_masks: is_wide && has!("avx512f") && has!("avx512vl") && has!("avx512bw") && has!("avx512dq"),
        }
    }
    #[cfg(not(all(target_arch = "x86_64", feature = "std")))]
    Width::BASELINE
}

/// Compiles a function for the set `baseline`, `wide` or `masked`.
#[doc(hidden)]
#[macro_export]
macro_rules! __compiled_for {
    (baseline $function:item) => {
        $function
    };
    (wide $function:item) => {
        #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,bmi1,bmi2,fma,lzcnt,popcnt"))]
        $function
    };
    (masked $function:item) => {
        #[cfg_attr(
            target_arch = "x86_64",
            target_feature(enable = "avx512f,avx512vl,avx512bw,avx512dq,bmi1,bmi2,lzcnt,popcnt")
        )]
        $function
    };
}
pub use __compiled_for as compiled_for;

macro_rules! unnamed {
    ($(#[$inline:meta] $set:ident)*) => {$(compiled_for! { $set
        /// # Safety
        /// The processor has the features of this set.
        #[$inline]
        unsafe fn $set<A, B, C, R>(a: A, b: B, c: C, code: impl FnOnce(A, B, C) -> R) -> R {
            code(a, b, c)
        }
    })*};
}

/// The functions in which the copies of a loop run. The compiler puts them in the codegen unit of the implementing
/// type's module. Each system `S` defines its own, so that a profile shows its name.
///
/// # Safety
/// Each function only calls its last argument with the others.
pub unsafe trait Copies<S> {
    unnamed!(#[inline(never)] baseline #[inline] wide #[inline] masked);
}

/// Where the copies of a loop are, and how they are made.
pub trait Loops {
    /// The type that has the functions.
    type Unit: Copies<Self::System>;
    /// The system that they are named for.
    type System;
    /// The set of the wide copy. Without one it is the baseline, so that the compiler has nothing more to check.
    type Wide: InstructionSet;
    /// How they call the system.
    type Caller: Caller;

    /// That set, if its copy is to run.
    fn wide(width: Width) -> Option<Self::Wide>;
}

/// The loops of system `S`.
impl<U: Copies<S>, S> Loops for (U, S) {
    type Unit = U;
    type System = S;
    type Wide = Wide;
    type Caller = Inlined;

    #[inline(always)]
    fn wide(width: Width) -> Option<Wide> {
        width.wide()
    }
}

/// Those of any system in an unoptimized build, where a wide copy would be no faster.
impl<U> Loops for (U,) {
    type Unit = U;
    type System = ();
    type Wide = Baseline<HAS_WIDE_CODE>;
    type Caller = Apart;

    #[inline(always)]
    fn wide(_: Width) -> Option<Self::Wide> {
        None
    }
}

// SAFETY: it keeps the functions of the trait.
unsafe impl<U> Copies<()> for U {}

pub(crate) const fn has_wide_copy<N: Loops>() -> bool {
    HAS_WIDE_CODE && N::Wide::WIDE
}

/// The loops that belong to no system.
pub(crate) type Unnamed = (Wide, ());

/// Evaluates `$code` in one of two copies, in which `$set` is the [`InstructionSet`]. `$name` implements [`Loops`].
macro_rules! dispatch {
    ($width:expr, $set:pat_param => $code:expr) => {
        $crate::base::width::dispatch!($crate::base::width::Unnamed, $width, $set, [(), (), ()], |(), (), ()| $code)
    };
    ($name:ty, $width:expr, $set:pat_param, [$a:expr, $b:expr, $c:expr], |$pa:pat_param, $pb:pat_param, $pc:pat_param| $code:expr) => {
        if const { $crate::base::width::has_wide_copy::<$name>() }
            && let Some(wide) = <$name as $crate::base::width::Loops>::wide($width)
        {
            $crate::base::width::InstructionSet::run::<$name, _, _, _, _>(
                wide,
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
            let baseline = $crate::base::width::Baseline::<{ $crate::base::width::HAS_WIDE_CODE }>;
            $crate::base::width::InstructionSet::run::<$name, _, _, _, _>(
                baseline,
                $a,
                $b,
                $c,
                #[inline(always)]
                move |$pa, $pb, $pc| {
                    let $set = baseline;
                    $code
                },
            )
        }
    };
}
pub(crate) use dispatch;

/// Runs `$last` within a closure for each name, which `$call` passes on with the name's value and that closure.
macro_rules! nested {
    ($call:ident; $last:expr;) => { $last };
    ($call:ident; $last:expr; $name:ident $n:tt $($rest:tt)*) => {
        $call!($name, $n, #[inline(always)] |$name| $crate::base::width::nested!($call; $last; $($rest)*))
    };
}
pub(crate) use nested;
