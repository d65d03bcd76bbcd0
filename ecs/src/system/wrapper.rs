//! Parameters that are another one in a wrapper.

#![forbid(unsafe_code)]

/// The items of a `Param` implementation that does what `$inner` does, but for `Item`, `Needs` and `SKIPS`. The inner one
/// gathers nothing, neither over a span nor on a thread.
macro_rules! param_like {
    ($inner:ty, |$item:pat_param| $wrap:expr) => {
        type Held<'w> = <$inner as Param>::Held<'w>;
        type Part = <$inner as Param>::Part;
        const ORDERED: bool = <$inner as Param>::ORDERED;
        const LOOKS_UP: bool = <$inner as Param>::LOOKS_UP;
        const SHAREABLE: bool = <$inner as Param>::SHAREABLE;

        #[inline(always)]
        fn item<'a>(held: &'a mut Self::Held<'_>) -> Self::Item<'a> {
            let $item = <$inner as Param>::item(held);
            $wrap
        }

        #[inline(always)]
        fn finish(held: Self::Held<'_>) {
            <$inner as Param>::finish(held);
        }

        #[inline(always)]
        fn fork<'a>(held: &'a Self::Held<'_>, part: &'a mut Self::Part) -> Self::Held<'a> {
            <$inner as Param>::fork(held, part)
        }

        #[inline(always)]
        fn anchored<'w>(
            set: impl $crate::base::width::InstructionSet,
            held: Self::Held<'w>,
            code: impl FnOnce(Self::Held<'w>),
        ) {
            <$inner as Param>::anchored(set, held, code);
        }
    };
}
pub(super) use param_like;
