//! The items of a `QueryData` implementation that does what the tuple of a struct's fields does.

use crate::scope::Scope;
use proc_macro2::TokenStream;
use quote::quote;

/// All but `ReadOnly`. Each method is that of the tuple, so its conditions are the caller's, and `assemble` is safe code
/// for any lifetime.
pub fn forwarded(scope @ Scope { ecs, private, core, .. }: &Scope) -> TokenStream {
    let [at, bit, len, marks, view, span, set, offset, items, other] =
        ["at", "bit", "len", "marks", "view", "span", "set", "offset", "items", "other"]
            .map(|name| scope.variable(name));
    let [length, set_type] = ["__LEN", "__Set"].map(|name| scope.name(name));
    let (composed, usize, bool) =
        (quote!(<Self as #private::Composed>), quote!(#core::primitive::usize), quote!(#core::primitive::bool));
    let (tuple, a, w) = (quote!(<#composed::Fields as #ecs::QueryData>), quote!('__a), quote!('__w));
    let (place, fields) = (quote!(#at: #private::At<#w, Self>), quote!(#at.of_fields()));
    quote! {
        type Item<#a> = #composed::Whole<#a>;
        type Chunk<#a> = #tuple::Chunk<#a>;
        type View<#w> = #tuple::View<#w>;
        type Cursor<#w> = #tuple::Cursor<#w>;
        type Lane<#w> = #tuple::Lane<#w>;
        type Marks = #tuple::Marks;
        type Stage = #tuple::Stage;
        const EAGER: #bool = #tuple::EAGER;
        const LAZY: #bool = #tuple::LAZY;
        const WRITES_HISTORY: #bool = #tuple::WRITES_HISTORY;
        const SHAPES: #private::Shapes = #tuple::SHAPES;
        const IDENTIFIES: #bool = #tuple::IDENTIFIES;
        const BY_FIELD: #bool = #tuple::BY_FIELD;
        const SPLIT: #core::option::Option<&'static #core::primitive::str> = #tuple::SPLIT;

        #[inline(always)]
        fn written<#w>(
            #view: Self::View<#w>,
            #span: #private::Span<'_>,
            #marks: &Self::Marks,
            #other: impl #core::ops::Fn(#private::ColumnView<#w>, #core::primitive::u64) + #core::marker::Copy,
        ) {
            #tuple::written(#view, #span, #marks, #other)
        }

        #[inline(always)]
        fn run_len<#w>(#place, #bit: #usize, #len: #usize) -> #usize {
            #tuple::run_len(#fields, #bit, #len)
        }

        #[inline(always)]
        fn has_lanes<#w>(#place) -> #bool {
            #tuple::has_lanes(#fields)
        }

        #[inline(always)]
        unsafe fn cursor<#w>(#view: Self::View<#w>, #span: #private::Span<#w>) -> Self::Cursor<#w> {
            unsafe { #tuple::cursor(#view, #span) }
        }

        #[inline(always)]
        unsafe fn item<#a, #w: #a>(#place, #bit: #usize) -> Self::Item<#a> {
            #composed::assemble(unsafe { #tuple::item(#fields, #bit) })
        }

        #[inline(always)]
        unsafe fn chunk<#a, #w: #a>(#place, #bit: #usize, #len: #usize) -> Self::Chunk<#a> {
            unsafe { #tuple::chunk(#fields, #bit, #len) }
        }

        #[inline(always)]
        unsafe fn gathered<#a, #w: #a>(#place, #bit: #usize, #marks: &#a Self::Marks) -> Self::Item<#a> {
            #composed::assemble(unsafe { #tuple::gathered(#fields, #bit, #marks) })
        }

        #[inline(always)]
        unsafe fn staged<#a, #w: #a>(
            #place,
            #bit: #usize,
            #marks: &#a Self::Marks,
            #other: &#a mut Self::Stage,
        ) -> Self::Item<#a> {
            #composed::assemble(unsafe { #tuple::staged(#fields, #bit, #marks, #other) })
        }

        #[inline(always)]
        unsafe fn anchored<#w>(
            #set: impl #private::InstructionSet,
            #place,
            #other: impl #core::ops::FnOnce(Self::Cursor<#w>),
        ) {
            unsafe { #tuple::anchored(#set, #fields, #other) }
        }

        #[inline(always)]
        unsafe fn copied<#w>(#place, #other: impl #core::ops::FnOnce(Self::Cursor<#w>)) {
            unsafe { #tuple::copied(#fields, #other) }
        }

        #[inline(always)]
        unsafe fn carry<#w>(#place, #items: Self::Cursor<#w>, #bit: #usize, #other: &mut Self::Stage) {
            unsafe { #tuple::carry(#fields, #items, #bit, #other) }
        }

        #[inline(always)]
        unsafe fn lane<#w>(#place, #bit: #usize, #len: #usize) -> Self::Lane<#w> {
            unsafe { #tuple::lane(#fields, #bit, #len) }
        }

        #[inline(always)]
        unsafe fn from_lane<#a, #w: #a>(
            #other: &mut Self::Lane<#w>,
            #place,
            #bit: #usize,
            #offset: #usize,
            #marks: &#a Self::Marks,
        ) -> Self::Item<#a> {
            #composed::assemble(unsafe { #tuple::from_lane(#other, #fields, #bit, #offset, #marks) })
        }

        #[inline(always)]
        unsafe fn run_lanes<#w, const #length: #usize, #set_type: #private::InstructionSet>(
            #set: #set_type,
            #place,
            #bit: #usize,
            #marks: &Self::Marks,
            mut #other: impl #core::ops::FnMut(#usize, Self::Item<'_>),
        ) {
            unsafe {
                #tuple::run_lanes::<#length, #set_type>(
                    #set,
                    #fields,
                    #bit,
                    #marks,
                    #[inline(always)]
                    |#offset, #items| #other(#offset, #composed::assemble(#items)),
                )
            }
        }
    }
}
