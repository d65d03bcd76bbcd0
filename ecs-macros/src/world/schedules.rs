//! Plans the schedules and views of a world.

use super::expand::{Addition, Generator, Listed};
use crate::util::at;
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};

impl Generator<'_> {
    pub fn schedules(&self, listed: &[Listed]) -> Addition {
        let Self { private, world, .. } = self;
        let (aliases, types) = self.aliases("__Schedule", listed);
        let plans = listed.iter().zip(&types).enumerate().map(|(id, (it, alias))| self.plan(id, it, alias));
        let (constants, plans): (Vec<_>, Vec<_>) = plans.unzip();
        let items = quote! {
            #aliases
            #(#constants)*

            unsafe impl #private::Scheduled for #world {
                const PLANS: &'static [&'static #private::Plan] = &[#(#plans),*];
            }
        };
        Addition { items, visited: listed.iter().zip(types).filter(|(it, _)| !it.flag).map(|(_, ty)| ty).collect() }
    }

    /// The constants that plan a schedule, and the name of the last. They are not generic, so
    /// `cargo check` evaluates them.
    fn plan(&self, id: usize, listed: &Listed, alias: &TokenStream) -> (TokenStream, Ident) {
        let Self { scope, ecs, private, world, catalog, .. } = self;
        let Listed { ty, label: name, flag: is_view, .. } = listed;
        let [tree, stages, size, planned, plan] =
            ["TREE", "STAGES", "SIZE", "PLANNED", "PLAN"].map(|name| scope.name(&format!("__{name}_{id}")));
        let (context, core) = (scope.name("__C"), self.scope.core_at(ty));
        let sizes = quote_spanned!(at(ty)=> { #size.steps }, { #size.words }, { #size.uses }, { #catalog.data() });
        let planned_types = [ty].into_iter().chain(listed.is_included.then_some(alias));
        let constants = quote_spanned! {at(ty)=>
            const #tree: &[#private::Stage] = <#alias as #private::Schedule<#world>>::STAGES;
            const #stages: &[#private::Stage] = &#private::Stage::flatten::<{ #private::Stage::count(#tree) }>(#tree);
            const #size: #private::Size = #private::Size::of(#stages);
            const #planned: &#private::Planned<{ #size.steps }, { #size.words }> =
                &#private::plan::<#sizes>(#catalog, #stages, #is_view);
            const _: () = if #planned.error.text().is_some() {
                #core::panic!("{}", #private::explain::<#sizes>(#catalog, #stages, #is_view).text())
            };
            const #plan: &#private::Plan = &#planned.plan(#name, #id);

            #(impl #private::Plans<#planned_types> for #world {
                const PLAN: &'static #private::Plan = #plan;
            })*

            unsafe impl<#context> #ecs::Runs<#ty, #context> for #world where #ty: #private::Visit<#world, #private::Lent<#context>> {
                const PLAN: &'static #private::Plan = #private::plan_of::<Self, #alias>();
            }
        };
        (constants, plan)
    }
}
