//! Plans the observers of a world, as a schedule that comes last and has no name that a user could write.

use super::entries::visit;
use super::expand::{Addition, Generator, Listed};
use crate::util::{at, tuple};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

/// What the observers add to a world.
#[derive(Default)]
pub struct Observers {
    pub addition: Addition,
    /// Their entry in the list of schedules.
    pub schedule: Option<Listed>,
    /// Their item in the world's `Declared`.
    pub declared: TokenStream,
}

impl Generator<'_> {
    pub fn observers(&self, listed: &[Listed]) -> Observers {
        let Self { scope, private, world, .. } = self;
        let Some(last) = listed.last() else { return Observers::default() };
        let [mut schedule, table] = ["__Observers", "__TABLE"].map(|name| scope.name(name));
        schedule.set_span(at(&last.ty));
        let (aliases, types) = self.aliases("__Observer", listed);
        let (namesakes, arguments): (TokenStream, Vec<_>) =
            (0..listed.len()).map(|at| self.arguments(listed, at)).unzip();
        let shapes = listed.iter().zip(&types).zip(arguments).map(|((Listed { label, .. }, ty), arguments)| {
            quote_spanned!(at(ty)=> #private::Shape::Named(#label, #arguments, &<#ty as #private::Node<#world>>::SHAPE))
        });
        let parts = [tuple(&types), quote!(#private::NeverLent)];
        let visit = visit(scope, &quote!(), world, &quote!(#schedule), &parts);
        let items = quote! {
            #aliases
            #namesakes
            pub struct #schedule;

            unsafe impl #private::Schedule<#world> for #schedule {
                const STAGES: &'static [#private::Stage] = &[#private::Stage::of_observers(&[#(#shapes),*])];
            }

            #visit

            const #table: &#private::ObserverTable<{ #private::count_observers::<#world>() }> = &#private::ObserverTable::new::<#world>();
        };
        Observers {
            addition: Addition { items, ..Addition::default() },
            schedule: Some(Listed {
                ty: quote!(#schedule),
                label: "(observers)".into(),
                flag: false,
                is_included: false,
                info: None,
            }),
            declared: quote!(const __OBSERVERS: &'static #private::Observers = &#table.observers::<#world>();),
        }
    }

    /// The text that tells the observer at a position from other instances of its function, after the items for that.
    /// Entries with one label, such as `f::<a::T>` and `f::<b::T>`, get numbers unless their types are the same.
    fn arguments(&self, listed: &[Listed], position: usize) -> (TokenStream, TokenStream) {
        let (private, Listed { ty, label, .. }) = (self.private, &listed[position]);
        let text = label.find('<').map_or("", |start| &label[start..]);
        let namesakes = || (0..listed.len()).filter(|&other| listed[other].label == *label);
        if text.is_empty() || namesakes().count() == 1 {
            return (TokenStream::new(), quote!(#text));
        }
        let alias = |position: usize, ty| self.alias(&format!("__Namesake{position}"), ty);
        let (items, own) = alias(position, ty);
        let earlier: Vec<_> =
            namesakes().take_while(|&it| it < position).map(|it| alias(it, &listed[it].ty).1).collect();
        let numbered = |nth: usize| if nth == 0 { text.to_owned() } else { format!("{text}#{}", nth + 1) };
        let (texts, new) = ((0..earlier.len()).map(numbered), numbered(earlier.len()));
        let same = earlier
            .iter()
            .map(|other| quote!({ use #private::Different as _; <#private::SameAliased<#own, #other>>::YES }));
        (items, quote!(const { #(if #same { #texts } else)* { #new } }))
    }
}
