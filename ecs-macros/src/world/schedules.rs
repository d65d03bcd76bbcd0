//! Plans the schedules and views of a world.

use super::expand::{Addition, Generator, Listed};
use crate::util::at;
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};

impl Generator<'_> {
    pub fn schedules(&self, listed: &[Listed]) -> Addition {
        let Self { private, world, .. } = self;
        let (constants, plans): (Vec<_>, Vec<_>) = listed.iter().enumerate().map(|(id, it)| self.plan(id, it)).unzip();
        let items = quote! {
            #(#constants)*

            unsafe impl #private::Scheduled for #world {
                const PLANS: &'static [&'static #private::Plan] = &[#(#plans),*];
            }
        };
        Addition { items, visited: listed.iter().filter(|it| !it.flag).map(|it| it.ty.clone()).collect() }
    }

    /// The constants that plan a schedule, and the name of the last. They are not generic, so
    /// `cargo check` evaluates them.
    fn plan(&self, id: usize, Listed { ty, label: name, flag: is_view, .. }: &Listed) -> (TokenStream, Ident) {
        let Self { scope, ecs, private, world, catalog, .. } = self;
        let [tree, stages, size, planned, plan] =
            ["TREE", "STAGES", "SIZE", "PLANNED", "PLAN"].map(|name| scope.name(&format!("__{name}_{id}")));
        let (context, core) = (scope.name("__C"), self.scope.core_at(ty));
        let sizes = quote_spanned!(at(ty)=> { #size.steps }, { #size.words }, { #size.uses }, { #catalog.data() });
        let constants = quote_spanned! {at(ty)=>
            const #tree: &[#private::Stage] = <#ty as #private::Schedule<#world>>::STAGES;
            const #stages: &[#private::Stage] = &#private::Stage::flatten::<{ #private::Stage::count(#tree) }>(#tree);
            const #size: #private::Size = #private::Size::of(#stages);
            const #planned: &#private::Planned<{ #size.steps }, { #size.words }> =
                &#private::plan::<#sizes>(#catalog, #stages, #is_view);
            const _: () = if #planned.error.text().is_some() {
                #core::panic!("{}", #private::explain::<#sizes>(#catalog, #stages, #is_view).text())
            };
            const #plan: &#private::Plan = &#planned.plan(#name, #id);

            impl #private::Plans<#ty> for #world {
                const PLAN: &'static #private::Plan = #plan;
            }

            unsafe impl<#context> #ecs::Runs<#ty, #context> for #world where #ty: #private::Visit<#world, #private::Lent<#context>> {
                const PLAN: &'static #private::Plan = #private::plan_of::<Self, #ty>();
            }
        };
        (constants, plan)
    }
}
