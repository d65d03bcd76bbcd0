//! Gives each entry of `indexes` its place and its kind of table.

use super::expand::{Addition, Generator, Listed};
use crate::util::at;
use quote::quote_spanned;

impl Generator<'_> {
    pub fn indexes(&self, listed: &[Listed]) -> Addition {
        let (Self { ecs, world, .. }, count) = (self, listed.len());
        let items = listed.iter().enumerate().map(|(id, Listed { ty, flag: is_ordered, .. })| {
            let kind = if *is_ordered {
                quote_spanned!(at(ty)=> ordered_index)
            } else {
                quote_spanned!(at(ty)=> hashed_index)
            };
            quote_spanned! {at(ty)=>
                unsafe impl #ecs::HasIndex<#ty> for #world {
                    const LISTING: #ecs::__private::IndexListing =
                        #ecs::__private::IndexListing { id: #id, count: #count, new: #ecs::__private::#kind::<#ty> };
                }
            }
        });
        Addition { items: items.collect(), ..Addition::default() }
    }
}
