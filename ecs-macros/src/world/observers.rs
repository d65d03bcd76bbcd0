//! Plans the observers of a world, as a schedule that comes last and has no name that a user could write.

use super::entries::visit;
use super::expand::{Addition, Generator, Listed};
use super::lists::List;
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
        let of_modules = listed.len() - self.declaration.lists[List::Observers as usize].len();
        let alias = |(position, Listed { ty, .. }): (usize, &Listed)| match position < of_modules {
            true => self.alias(&format!("__Observer{position}"), ty),
            false => (TokenStream::new(), ty.clone()),
        };
        let (aliases, types): (Vec<_>, Vec<_>) = listed.iter().enumerate().map(alias).unzip();
        let shapes = listed.iter().zip(&types).map(|(Listed { label, .. }, ty)| {
            let arguments = label.find('<').map_or("", |start| &label[start..]);
            quote_spanned!(at(ty)=> #private::Shape::Named(#label, #arguments, &<#ty as #private::Node<#world>>::SHAPE))
        });
        let parts = [tuple(&types), quote!(#private::NeverLent)];
        let visit = visit(scope, &quote!(), world, &quote!(#schedule), &parts);
        let items = quote! {
            #(#aliases)*
            pub struct #schedule;

            unsafe impl #private::Schedule<#world> for #schedule {
                const STAGES: &'static [#private::Stage] = &[#private::Stage::of_observers(&[#(#shapes),*])];
            }

            #visit

            const #table: &#private::ObserverTable<{ #private::count_observers::<#world>() }> = &#private::ObserverTable::new::<#world>();
        };
        Observers {
            addition: Addition { items, ..Addition::default() },
            schedule: Some(Listed { ty: quote!(#schedule), label: "(observers)".into(), flag: false, info: None }),
            declared: quote!(const __OBSERVERS: &'static #private::Observers = &#table.observers::<#world>();),
        }
    }
}
