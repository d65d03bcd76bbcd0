//! Gives each entry of `indexes` its place and its kind of table.

use super::expand::{Addition, Generator, Listed};
use crate::util::at;
use quote::quote_spanned;

impl Generator<'_> {
    pub fn indexes(&self, listed: &[Listed]) -> Addition {
        let (Self { ecs, world, .. }, count) = (self, listed.len());
        let (mut all, types) = self.aliases("__Index", listed);
        let items = listed.iter().zip(types).enumerate().map(|(id, (listed, alias))| {
            let Listed { ty, flag: is_ordered, is_included, .. } = listed;
            let kind = if *is_ordered {
                quote_spanned!(at(ty)=> ordered_index)
            } else {
                quote_spanned!(at(ty)=> hashed_index)
            };
            let new = match is_included {
                true => quote_spanned!(at(ty)=> <#alias>::#kind),
                false => quote_spanned!(at(ty)=> #ecs::__private::#kind::<#ty>),
            };
            quote_spanned! {at(ty)=>
                unsafe impl #ecs::HasIndex<#ty> for #world {
                    const LISTING: #ecs::__private::IndexListing =
                        #ecs::__private::IndexListing { id: #id, count: #count, new: #new };
                }
            }
        });
        all.extend(items);
        Addition { items: all, ..Addition::default() }
    }
}
