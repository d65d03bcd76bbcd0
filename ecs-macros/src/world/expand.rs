//! Generates a world: its type, an id for each listed type, its catalog and its plans.

use super::entries::{Included, visit};
use super::lists::{DATA, List};
use super::parse::{Declaration, Layout};
use crate::lints::allowed_with_item;
use crate::optimization::inline;
use crate::scope::Scope;
use crate::util::{at, is};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{Attribute, Path, Token};

/// An entry of the world itself or of a module.
pub struct Listed {
    /// A type that can be named anywhere in the expansion.
    pub ty: TokenStream,
    /// How its list spells it, without modules.
    pub label: String,
    /// As [`Entry::flag`](super::parse::Entry::flag).
    pub flag: bool,
    /// Whether it comes from a module.
    pub is_included: bool,
    /// Its description, in a list that holds data.
    pub info: Option<TokenStream>,
}

/// What a list that holds no data adds to a world's expansion.
#[derive(Default)]
pub struct Addition {
    /// Items, in the block that has the world's implementations.
    pub items: TokenStream,
    /// Types that the world's `Visit` goes through, after those of earlier additions.
    pub visited: Vec<TokenStream>,
}

pub struct Generator<'d> {
    pub declaration: &'d Declaration,
    pub scope: &'d Scope,
    pub ecs: &'d TokenStream,
    pub private: &'d TokenStream,
    pub core: &'d TokenStream,
    pub world: TokenStream,
    /// The constant that holds the world's `&Catalog`.
    pub catalog: Ident,
}

pub fn world(scope: &Scope, mut declaration: Declaration) -> TokenStream {
    let pins = declaration.pin(scope);
    let (declaration, name, Scope { ecs, private, core, .. }) = (&declaration, &declaration.name, scope);
    let generator =
        Generator { declaration, scope, ecs, private, core, world: quote!(#name), catalog: scope.name("__CATALOG") };

    let lists = DATA.map(|list| generator.list(list));
    let ((definition, clone), ids, catalog) =
        (generator.definition(), generator.ids(&lists), generator.catalog(&lists));
    let observers = generator.observers(&generator.list(List::Observers));
    let schedules: Vec<_> = generator.list(List::Schedules).into_iter().chain(observers.schedule).collect();
    let additions = [
        generator.states(&lists[List::Resources as usize]),
        generator.schedules(&schedules),
        // The observers, those of modules first.
        observers.addition,
        // The indexes.
        generator.indexes(&generator.list(List::Indexes)),
    ];
    let mut parts = declaration.visited(ecs);
    parts.push(quote!(#private::DisabledMark));
    parts.extend(declaration.modules(scope).into_iter().map(|module| module.list));
    parts.extend(additions.iter().flat_map(|it| it.visited.iter().cloned()));
    let added = additions.iter().map(|it| &it.items);
    let visit = visit(scope, &quote!(), &generator.world, &generator.world, &parts);
    let inspectable = declaration.inspectable(scope, &quote!([] [] #name, #name), true);
    let entity_data = generator.entity_data(&lists);
    let stand_in = (!declaration.includes.is_empty()).then(|| generator.stand_in());
    let (allowed, traits) = (allowed_with_item(&declaration.attributes), generator.traits(clone, &observers.declared));
    quote! {
        #definition

        #allowed
        #[allow(long_running_const_eval)]
        const _: () = {
            #pins
            #stand_in
            #ids
            #catalog
            #(#added)*
            #visit
            #inspectable
            #entity_data
            #traits
        };
    }
}

impl Generator<'_> {
    /// Fails the build, at `place`, if `message` has a text.
    pub fn report(&self, message: &TokenStream, place: &impl quote::ToTokens) -> TokenStream {
        let (core, text) = (self.scope.core_at(place), self.scope.variable("text"));
        quote_spanned! {at(place)=>
            const _: () = if let #core::option::Option::Some(#text) = #message.text() { #core::panic!("{}", #text) };
        }
    }

    /// A type that an expression may name in place of `ty`, which may be private to a library, after the items for it.
    pub fn alias(&self, name: &str, ty: &TokenStream) -> (TokenStream, TokenStream) {
        let (private, name) = (self.private, self.scope.name(name));
        let items = quote!(enum #name {} impl #private::Alias for #name { type Type = #ty; });
        (items, quote_spanned!(at(ty)=> #private::Aliased<#name>))
    }

    /// The same for each entry of a list. The world's own entries stand for themselves.
    pub fn aliases(&self, prefix: &str, listed: &[Listed]) -> (TokenStream, Vec<TokenStream>) {
        let alias = |(position, it): (usize, &Listed)| match it.is_included {
            true => self.alias(&format!("{prefix}{position}"), &it.ty),
            false => (TokenStream::new(), it.ty.clone()),
        };
        listed.iter().enumerate().map(alias).unzip()
    }

    /// The whole list: the world's own entries, and those of each module once, after those of the modules it includes.
    pub fn list(&self, list: List) -> Vec<Listed> {
        let Self { declaration, scope, private, world, .. } = self;
        let (number, has_data, any) = (list as usize, DATA.contains(&list), scope.name("__Any"));
        let own = declaration.lists[number].iter().map(|entry| {
            let (ty, info) = (&entry.ty, has_data.then(|| entry.info(list, "", world, scope)));
            Listed { ty: quote!(#ty), label: entry.label.clone(), flag: entry.flag, is_included: false, info }
        });
        let mut listed: Vec<_> = own.collect();
        for Included { summary, list: module, .. } in declaration.modules(scope) {
            listed.extend(summary.lists[number].iter().enumerate().map(|(position, outline)| {
                let ty = quote_spanned!(at(&module)=> <#module as #private::Nth<#number, #position, #any>>::Type);
                let constant = has_data.then(|| list.names().2);
                let names = self.instance_names(&summary, outline);
                let info = constant.map(|it| quote!(<#module as #private::Module<#world>>::#it[#position] #names));
                Listed { ty, label: outline.label.clone(), flag: outline.flag, is_included: true, info }
            }));
        }
        if list.has_modules_first() {
            listed.rotate_left(declaration.lists[number].len());
        }
        listed
    }

    /// A world that meets the bounds of every module, and has no values to misuse.
    fn stand_in(&self) -> TokenStream {
        let Self { scope, ecs, private, core, .. } = self;
        let (has, [any, t], it) =
            (DATA.map(|list| list.names().0), ["__Any", "__T"].map(|name| scope.name(name)), scope.variable("world"));
        quote! {
            pub enum #any {}

            unsafe impl #private::Declared for #any {
                const CATALOG: &'static #private::Catalog = #private::Catalog::EMPTY;
                fn __store(#it: &Self) -> &#private::Store<Self> { match *#it {} }
                fn __store_mut(#it: &mut Self) -> &mut #private::Store<Self> { match *#it {} }
            }
            #(unsafe impl<#t> #ecs::#has<#t> for #any { const ID: #core::primitive::usize = 0; })*
            unsafe impl<#t> #ecs::HasExternal<#t> for #any {}
            unsafe impl<#t: #ecs::Tracked> #ecs::HasIndex<#t> for #any { const LISTING: #private::IndexListing = #private::IndexListing::NONE; }
        }
    }

    /// The struct, and where it asks for `Clone` if it does.
    fn definition(&self) -> (TokenStream, Option<Span>) {
        let (Self { private, world, .. }, visibility) = (self, &self.declaration.visibility);
        let mut clone = None;
        let attributes = self.declaration.attributes.iter().map(|attribute: &Attribute| {
            let parse = Punctuated::<Path, Token![,]>::parse_terminated;
            let Some(Ok(derives)) = is(attribute.path(), "derive").then(|| attribute.parse_args_with(parse)) else {
                return quote!(#attribute);
            };
            let is = |path: &Path, name: &str| path.segments.last().is_some_and(|last| last.ident.unraw() == name);
            clone = clone.or(derives.iter().find(|path| is(path, "Clone")).map(at));
            let others = derives.iter().filter(|path| !["Clone", "Debug", "Default"].iter().any(|name| is(path, name)));
            quote!(#[derive(#(#others),*)])
        });
        let definition = quote! {
            #(#attributes)*
            #[repr(transparent)]
            #visibility struct #world {
                __store: #private::Store<#world>,
            }
        };
        (definition, clone)
    }

    /// An attribute may have removed or changed the struct. `default` compiles only if the type of
    /// that name has a `Store` and no other field, which is all that `Declared` promises of it.
    fn traits(&self, clone: Option<Span>, observers: &TokenStream) -> TokenStream {
        let Self { scope, private, core, world, catalog, .. } = self;
        let (it, formatter) = (scope.variable("world"), scope.variable("formatter"));
        let inline = inline();
        let clone = clone.map(|span| {
            quote_spanned! {span=>
                impl #core::clone::Clone for #world {
                    fn clone(&self) -> Self {
                        Self { __store: #private::copy::<#world>(&self.__store) }
                    }
                }
            }
        });
        quote! {
            unsafe impl #private::Declared for #world {
                const CATALOG: &'static #private::Catalog = #catalog;
                #observers
                #inline
                fn __store(#it: &Self) -> &#private::Store<Self> { &#it.__store }
                #inline
                fn __store_mut(#it: &mut Self) -> &mut #private::Store<Self> { &mut #it.__store }
            }

            #clone

            impl #core::default::Default for #world {
                fn default() -> Self {
                    Self { __store: <#private::Store<Self> as #core::default::Default>::default() }
                }
            }

            impl #core::fmt::Debug for #world {
                fn fmt(&self, #formatter: &mut #core::fmt::Formatter<'_>) -> #core::fmt::Result {
                    #core::fmt::Debug::fmt(&self.__store, #formatter)
                }
            }
        }
    }

    fn id(&self, has: &TokenStream, ty: &TokenStream, id: usize) -> TokenStream {
        let Self { ecs, core, world, .. } = self;
        quote_spanned!(at(ty)=> unsafe impl #ecs::#has<#ty> for #world { const ID: #core::primitive::usize = #id; })
    }

    fn ids(&self, lists: &[Vec<Listed>; 4]) -> TokenStream {
        let Self { declaration, ecs, world, .. } = self;
        let mut output = TokenStream::new();
        for list in DATA {
            let (has, ..) = list.names();
            for (id, Listed { ty, flag, .. }) in lists[list as usize].iter().enumerate() {
                output.extend(self.id(&quote!(#has), ty, id));
                let is_external = *flag && list == List::Events;
                output.extend(is_external.then(|| quote!(unsafe impl #ecs::HasExternal<#ty> for #world {})));
                if list == List::Relations {
                    let marker = lists[List::Components as usize].len() + 1 + 2 * id;
                    output.extend(self.id(&quote!(Has), &quote!(#ecs::Outgoing<#ty>), marker));
                    output.extend(self.id(&quote!(Has), &quote!(#ecs::Incoming<#ty>), marker + 1));
                }
            }
        }
        for (has, layouts) in [(quote!(HasGroup), &declaration.groups), (quote!(HasSector), &declaration.sectors)] {
            // One that is listed twice gets the message about two owners alone.
            let mut seen = std::collections::HashSet::new();
            let tuples = layouts.iter().map(|Layout { members, .. }| quote!((#(#members,)*))).enumerate();
            output.extend(
                tuples.filter(|(_, tuple)| seen.insert(tuple.to_string())).map(|(id, tuple)| self.id(&has, &tuple, id)),
            );
        }
        output
    }

    fn catalog(&self, lists: &[Vec<Listed>; 4]) -> TokenStream {
        let Self { declaration, scope, ecs, private, world, catalog, .. } = self;
        let [all_relations, all_groups, all_sectors, placed] =
            ["__RELATIONS", "__GROUPS", "__SECTORS", "__PLACED"].map(|name| scope.name(name));
        let [components, resources, events, relations] =
            lists.each_ref().map(|list| list.iter().map(|listed| &listed.info).collect::<Vec<_>>());
        let markers =
            (0..relations.len()).map(|id| quote!(#all_relations[#id].markers[0], #all_relations[#id].markers[1]));
        let columns = components.len() + 1 + 2 * relations.len();
        let components = self
            .overridden(List::Components, quote!([#(#components,)* #private::ComponentEntry::DISABLED, #(#markers),*]));
        let [resources, events, relations] =
            [(List::Resources, resources), (List::Events, events), (List::Relations, relations)]
                .map(|(list, infos)| self.overridden(list, quote!([#(#infos),*])));
        let layout = |Layout { members, label: name }: &Layout| {
            let ids = members.iter().map(|ty| quote_spanned!(at(ty)=> <#world as #ecs::Has<#ty>>::ID));
            quote!(#private::LayoutInfo { name: #name, columns: &[#(#ids),*] })
        };
        let (groups, sectors) = (declaration.groups.iter().map(layout), declaration.sectors.iter().map(layout));
        let (name, report) =
            (declaration.name.unraw().to_string(), self.report(&quote!(#placed.error), &declaration.name));
        let summaries = declaration.modules(scope).into_iter().map(|Included { summary, list, .. }| {
            let lengths = DATA.map(|list| summary.lists[list as usize].len());
            let events = summary.lists[List::Events as usize].iter().enumerate();
            let external = events.filter(|(_, event)| event.flag).map(|(position, _)| position);
            quote!(#private::confirm::<#world, #list>([#(#lengths),*], &[#(#external),*]);)
        });
        quote! {
            #(#summaries)*
            const #all_relations: &[#private::RelationInfo] = &#private::RelationInfo::qualify(#relations);
            const #all_groups: &[#private::LayoutInfo] = &[#(#groups),*];
            const #all_sectors: &[#private::LayoutInfo] = &[#(#sectors),*];
            const #placed: &#private::Placed<#columns> = &#private::Placed::new(
                #private::ComponentEntry::qualify(#components),
                #all_groups,
                #all_sectors,
            );
            #report
            const #catalog: &#private::Catalog = &#private::Catalog {
                name: #name,
                components: &#placed.components,
                behaviours: &#placed.behaviours,
                resources: &#private::ResourceInfo::qualify(#resources),
                events: &#private::EventInfo::qualify(#events),
                relations: #all_relations,
                groups: #all_groups,
                sectors: #all_sectors,
            };
        }
    }
}
