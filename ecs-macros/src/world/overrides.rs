//! What a world changes about the entries of its modules.

use super::expand::Generator;
use super::lists::{DATA, List};
use super::parse::{Declaration, Entry};
use super::summary::{Outline, Summary};
use crate::util::{at, spelling};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Attribute, Error, Result};

impl Declaration {
    /// Takes an entry that has `mark`, its `#[overrides]`, and the `others` besides.
    pub fn add_override(&mut self, list: List, entry: Entry, mark: &Attribute, others: &[Attribute]) -> Result<()> {
        mark.meta.require_path_only()?;
        if !DATA.contains(&list) {
            return Err(Error::new_spanned(mark, "this list has nothing to override; remove the entry"));
        }
        if let Some(other) = others.iter().find(|it| !crate::util::is(it.path(), "name")) {
            return Err(Error::new_spanned(other, "only the `name` and the first value can be overridden"));
        }
        if entry.name.is_none() && entry.initial.is_none() {
            let written = spelling(&entry.ty);
            let value = if list == List::Resources { format!(" or `{written} = expression`") } else { String::new() };
            return Err(Error::new_spanned(mark, format!("this overrides nothing; add `#[name(\"..\")]`{value}")));
        }
        self.overrides.push((list, entry));
        Ok(())
    }
}

impl Generator<'_> {
    /// Applies the overrides to `infos`, the array that describes one of `DATA`.
    pub fn overridden(&self, list: List, mut infos: TokenStream) -> TokenStream {
        let (Self { ecs, private, world, .. }, has, info) = (self, list.names().0, list.info());
        for (_, Entry { ty, name, initial, .. }) in self.declaration.overrides.iter().filter(|it| it.0 == list) {
            let id = quote_spanned!(at(ty)=> <#world as #ecs::#has<#ty>>::ID);
            if let Some(name) = name {
                infos = quote!(#private::#info::rename(#infos, #id, #name));
            }
            if let Some(initial) = initial.as_ref().filter(|_| list == List::Resources) {
                let first = quote_spanned!(at(ty)=> const { &#private::First::<#ty>(|| #initial) });
                infos = quote!(#private::#info::start_with(#infos, #id, #first));
            }
        }
        infos
    }

    /// What follows the description of a module's entry, if that has the names of parameters and not of arguments.
    pub fn instance_names(
        &self,
        module: &Summary,
        Outline { label, stable_name, .. }: &Outline,
    ) -> Option<TokenStream> {
        let (private, name) = (self.private, &module.name);
        module.is_generic().then(|| {
            let path = format!("{name}::{stable_name}");
            quote!(.of_instance(#label, #private::Origin { module: #name, name: #stable_name, path: #path }))
        })
    }
}
