//! Generates a world: its type, an id for each listed type, its catalog and its plans.

use super::entries::{Included, visit};
use super::parse::{Declaration, LISTS, List};
use crate::util::{at, short_spelling, unique_key};
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::punctuated::Punctuated;
use syn::{Attribute, Path, Token, Type};

/// An entry of the world itself or of a module.
struct Listed {
    ty: TokenStream,
    info: TokenStream,
    external: bool,
}

struct Generator<'d> {
    declaration: &'d Declaration,
    ecs: TokenStream,
    private: TokenStream,
    world: TokenStream,
}

pub fn world(declaration: &Declaration) -> TokenStream {
    let (ecs, name) = (crate::root::ecs(), &declaration.name);
    let generator = Generator { declaration, private: quote!(#ecs::__private), ecs, world: quote!(#name) };
    let Generator { ecs, private, world, .. } = &generator;

    let lists = LISTS.map(|list| generator.list(list));
    let (definition, ids, catalog) = (generator.definition(), generator.ids(&lists), generator.catalog(&lists));
    let (plans, plan_names): (Vec<_>, Vec<_>) = (0..declaration.schedules.len()).map(|id| generator.plan(id)).unzip();
    let mut parts = declaration.visited(ecs);
    parts.extend(declaration.modules(ecs).into_iter().map(|module| module.list));
    parts.extend(declaration.schedules.iter().filter(|(_, is_view)| !is_view).map(|(ty, _)| quote!(#ty)));
    let visit = visit(ecs, &quote!(), world, world, &parts);
    let (key, stand_in) = (unique_key(name), (!declaration.includes.is_empty()).then(|| generator.stand_in()));
    quote! {
        #definition

        #[allow(long_running_const_eval)]
        const _: () = {
            const __KEY: ::core::primitive::u64 = #key;
            #stand_in
            #ids
            #catalog
            #(#plans)*
            #visit

            unsafe impl #private::Declared for #name {
                const KEY: ::core::primitive::u64 = __KEY;
                const CATALOG: &'static #private::Catalog = __CATALOG;
                const PLANS: &'static [&'static #private::Plan] = &[#(#plan_names),*];
            }
        };
    }
}

/// Fails the build, at `place`, if `message` has a text.
fn report(message: &TokenStream, place: &impl syn::spanned::Spanned) -> TokenStream {
    quote_spanned! {at(place)=>
        const _: () = if let ::core::option::Option::Some(__text) = #message.text() { ::core::panic!("{}", __text) };
    }
}

impl Generator<'_> {
    fn list(&self, list: List) -> Vec<Listed> {
        let Self { declaration, ecs, private, world } = self;
        let (number, (_, _, constant)) = (list as usize, list.names());
        let own = declaration.lists[number].iter().map(|entry| {
            let ty = &entry.ty;
            Listed { ty: quote!(#ty), info: entry.info(list, "", world, ecs), external: entry.external }
        });
        let mut listed: Vec<_> = own.collect();
        for Included { summary, list: module, .. } in declaration.modules(ecs) {
            listed.extend((0..summary.lengths[number]).map(|position| Listed {
                ty: quote_spanned!(at(&module)=> <#module as #private::Nth<#number, #position, __Any>>::Type),
                info: quote!(<#module as #private::Module<#world>>::#constant[#position]),
                external: list == List::Events && summary.external.contains(&position),
            }));
        }
        listed
    }

    /// A world that meets the bounds of every module, and has no values to misuse.
    fn stand_in(&self) -> TokenStream {
        let Self { ecs, private, .. } = self;
        let has = LISTS.map(|list| list.names().0);
        quote! {
            #[allow(unnameable_types, unreachable_pub)]
            pub enum __Any {}

            unsafe impl #private::Declared for __Any {
                const KEY: ::core::primitive::u64 = 0;
                const CATALOG: &'static #private::Catalog = #private::AnyWorld::CATALOG;
                const PLANS: &'static [&'static #private::Plan] = &[];
            }
            #(unsafe impl<__T> #ecs::#has<__T> for __Any { const ID: ::core::primitive::usize = 0; })*
            unsafe impl<__T> #ecs::HasExternal<__T> for __Any {}
        }
    }

    /// The struct. `Clone` is implemented on request, and `Debug` and `Default` always are.
    fn definition(&self) -> TokenStream {
        let (Self { private, world, .. }, visibility) = (self, &self.declaration.visibility);
        let mut clone = None;
        let attributes = self.declaration.attributes.iter().map(|attribute: &Attribute| {
            let parse = Punctuated::<Path, Token![,]>::parse_terminated;
            let Some(Ok(derives)) = attribute.path().is_ident("derive").then(|| attribute.parse_args_with(parse))
            else {
                return quote!(#attribute);
            };
            let is = |path: &Path, name: &str| path.segments.last().is_some_and(|segment| segment.ident == name);
            clone = clone.or(derives.iter().find(|path| is(path, "Clone")).map(at));
            let others = derives.iter().filter(|path| !["Clone", "Debug", "Default"].iter().any(|name| is(path, name)));
            quote!(#[derive(#(#others),*)])
        });
        let attributes: Vec<_> = attributes.collect();
        let clone = clone.map(|span| {
            quote_spanned! {span=>
                impl ::core::clone::Clone for #world {
                    fn clone(&self) -> Self {
                        Self { __store: #private::copy::<#world>(&self.__store) }
                    }
                }
            }
        });
        quote! {
            #(#attributes)*
            #[repr(transparent)]
            #visibility struct #world {
                __store: #private::Store<#world>,
            }

            #clone

            impl ::core::default::Default for #world {
                fn default() -> Self {
                    Self { __store: ::core::default::Default::default() }
                }
            }

            impl ::core::fmt::Debug for #world {
                fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    ::core::fmt::Debug::fmt(&self.__store, __f)
                }
            }
        }
    }

    fn id(&self, has: &TokenStream, ty: &TokenStream, id: usize) -> TokenStream {
        let Self { ecs, world, .. } = self;
        quote_spanned!(at(ty)=> unsafe impl #ecs::#has<#ty> for #world { const ID: ::core::primitive::usize = #id; })
    }

    fn ids(&self, lists: &[Vec<Listed>; 4]) -> TokenStream {
        let Self { declaration, ecs, world, .. } = self;
        let mut output = TokenStream::new();
        for list in LISTS {
            let (has, ..) = list.names();
            for (id, Listed { ty, external, .. }) in lists[list as usize].iter().enumerate() {
                output.extend(self.id(&quote!(#has), ty, id));
                output.extend(external.then(|| quote!(unsafe impl #ecs::HasExternal<#ty> for #world {})));
                if list == List::Relations {
                    let marker = lists[List::Components as usize].len() + 2 * id;
                    output.extend(self.id(&quote!(Has), &quote!(#ecs::Outgoing<#ty>), marker));
                    output.extend(self.id(&quote!(Has), &quote!(#ecs::Incoming<#ty>), marker + 1));
                }
            }
        }
        for (has, layouts) in [(quote!(HasGroup), &declaration.groups), (quote!(HasSector), &declaration.sectors)] {
            // One that is listed twice gets the message about two owners alone.
            let mut seen = std::collections::HashSet::new();
            let tuples = layouts.iter().map(|members| quote!((#(#members,)*))).enumerate();
            output.extend(
                tuples.filter(|(_, tuple)| seen.insert(tuple.to_string())).map(|(id, tuple)| self.id(&has, &tuple, id)),
            );
        }
        output
    }

    fn catalog(&self, lists: &[Vec<Listed>; 4]) -> TokenStream {
        let Self { declaration, ecs, private, world } = self;
        let [components, resources, events, relations] =
            lists.each_ref().map(|list| list.iter().map(|listed| &listed.info).collect::<Vec<_>>());
        let markers = (0..relations.len()).map(|id| quote!(__RELATIONS[#id].markers[0], __RELATIONS[#id].markers[1]));
        let columns = components.len() + 2 * relations.len();
        let layout = |members: &Vec<Type>| {
            let name = short_spelling(&quote!((#(#members),*)));
            let ids = members.iter().map(|ty| quote_spanned!(at(ty)=> <#world as #ecs::Has<#ty>>::ID));
            quote!(#private::LayoutInfo { name: #name, columns: &[#(#ids),*] })
        };
        let (groups, sectors) = (declaration.groups.iter().map(layout), declaration.sectors.iter().map(layout));
        let (name, report) = (declaration.name.to_string(), report(&quote!(__PLACED.error), &declaration.name));
        quote! {
            const __RELATIONS: &[#private::RelationInfo] = &[#(#relations),*];
            const __GROUPS: &[#private::LayoutInfo] = &[#(#groups),*];
            const __SECTORS: &[#private::LayoutInfo] = &[#(#sectors),*];
            const __PLACED: &#private::Placed<#columns> = &#private::place([#(#components,)* #(#markers),*], __GROUPS, __SECTORS);
            #report
            const __CATALOG: &#private::Catalog = &#private::Catalog {
                name: #name,
                key: __KEY,
                components: &__PLACED.components,
                resources: &[#(#resources),*],
                events: &[#(#events),*],
                relations: __RELATIONS,
                groups: __GROUPS,
                sectors: __SECTORS,
            };
        }
    }

    /// The constants that plan a schedule, and the name of the last. They are not generic, so
    /// `cargo check` evaluates them.
    fn plan(&self, id: usize) -> (TokenStream, proc_macro2::Ident) {
        let Self { declaration, ecs, private, world } = self;
        let (ty, is_view) = &declaration.schedules[id];
        let [stages, size, planned, plan] =
            ["STAGES", "SIZE", "PLANNED", "PLAN"].map(|name| format_ident!("__{name}_{id}"));
        let (name, report) = (short_spelling(ty), report(&quote!(#planned.error), ty));
        let constants = quote_spanned! {at(ty)=>
            const #stages: &[#private::Stage] = <#ty as #private::Schedule<#world>>::STAGES;
            const #size: #private::Size = #private::Size::of(#stages);
            const #planned: &#private::Planned<{ #size.steps }, { #size.words }> =
                &#private::plan::<{ #size.steps }, { #size.words }, { #size.uses }, { __CATALOG.data() }>(__CATALOG, #stages, #is_view);
            #report
            const #plan: &#private::Plan = &#planned.plan(#name, #id);

            impl #private::Plans<#ty> for #world {
                const PLAN: &'static #private::Plan = #plan;
            }

            unsafe impl<__C> #ecs::Runs<#ty, __C> for #world where #ty: #private::Visit<#world, #private::Lent<__C>> {
                const PLAN: &'static #private::Plan = #private::plan_of::<Self, #ty>();
            }
        };
        (constants, plan)
    }
}
