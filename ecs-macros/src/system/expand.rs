//! Describes a system to any world, by implementing traits for its companion type.

use super::companion::{Companion, Instance};
use super::lifetimes::outliving;
use super::outcome::{fallible, handle};
use super::parse::{NAMING_LISTED, Param, Role, System};
use super::units;
use crate::optimization::{IS_UNOPTIMIZED, inline};
use crate::scope::{Pins, Scope};
use crate::util::{argument_of, at, is, last_segment, mentions, nest, referent, spelling, tuple, unique_key};
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{ItemFn, Type, WherePredicate, parse_quote, parse_quote_spanned};

pub fn system(scope: &Scope, function: &mut ItemFn, system: &System) -> TokenStream {
    // The body must be inlined into each copy of its loop to be vectorized there.
    if system.exclusive().is_none() && !function.attrs.iter().any(|attribute| is(attribute.path(), "inline")) {
        let inline = inline();
        function.attrs.push(parse_quote!(#inline));
    }
    take_items(scope, function, system);
    let (companion, key, mut pins) =
        (Companion::new(scope, function), unique_key(&function.sig.ident), Pins::new(scope));
    let mut items = checks(scope, function, &companion.parameters, system);
    for instance in &companion.instances() {
        let generator = Generator { scope, function, system, instance };
        items.extend(generator.describe(&generator.label(key), &companion.parameters, &mut pins));
    }
    items.extend(pins.items);
    if system.exclusive().is_none() && !*IS_UNOPTIMIZED {
        items.extend(companion.loops(system.repeats()));
    }
    companion.define(&items)
}

/// Gives a parameter that is declared as a `Present` or a `Copied` the type of its item.
fn take_items(Scope { ecs, .. }: &Scope, function: &mut ItemFn, system: &System) {
    for (input, Param { role, ty, .. }) in function.sig.inputs.iter_mut().zip(&system.params) {
        let inner = argument_of(ty, "Option").unwrap_or(ty);
        if let (syn::FnArg::Typed(input), Role::Read | Role::Target) = (input, role)
            && ["Present", "Copied"].iter().any(|name| argument_of(inner, name).is_some())
        {
            *input.ty = parse_quote_spanned!(at(ty)=> <#ty as #ecs::QueryData>::Item<'static>);
        }
    }
}

/// An empty system for a function that was refused.
pub fn stand_in(scope: &Scope, function: &ItemFn) -> TokenStream {
    let (companion, private) = (Companion::new(scope, function), &scope.private);
    let empty = |instance| implement(scope, instance, Vec::new(), &quote!(#private::Shape::Chain(&[])), &[]);
    companion.define(&companion.instances().iter().map(empty).collect())
}

/// Checks that each type fits its role, where no generic parameter is needed to tell.
fn checks(scope: &Scope, function: &ItemFn, parameters: &[&Ident], system: &System) -> TokenStream {
    let (private, checked) = (&scope.private, scope.name("__Checked"));
    let params = system.params.iter().map(|param| match (param.role, referent(&param.ty)) {
        _ if system.exclusive().is_some() && param.is_beside() => (quote!(beside), &param.ty),
        _ if let Some(world) = system.exclusive() => (quote!(whole), world),
        (Role::Other, _) => (quote!(param), &param.ty),
        (Role::Edge, Some((relation, _))) => (quote!(relation), relation),
        (Role::Edge, None) => (quote!(edge), &param.ty),
        (_, Some((component, _))) => (quote!(component), component),
        (_, None) => (quote!(data), &param.ty),
    });
    let filters = system.filters.iter().map(|ty| (quote!(filter), ty));
    let concrete = params.chain(filters).filter(|(_, ty)| !parameters.iter().any(|name| mentions(ty, name)));
    let checks = concrete.map(|(check, ty)| {
        let ty = outliving(&function.sig.generics, ty);
        quote_spanned!(at(&ty)=> #private::#check::<#ty>();)
    });
    quote!(type #checked = #private::Checked<{ #(#checks)* true }>;)
}

/// The implementations for one instance. `needs` are the types of the other parameters.
fn implement(
    scope: &Scope,
    instance: &Instance,
    bounds: Vec<WherePredicate>,
    shape: &TokenStream,
    needs: &[TokenStream],
) -> TokenStream {
    let (private, Instance { world, generics, ty }) = (&scope.private, instance);
    let (mut node, core, fused) = (generics.clone(), &scope.core, scope.name("__FUSED"));
    node.params.push(parse_quote!(const #fused: #core::primitive::bool));
    node.make_where_clause().predicates.extend(bounds);
    let (node_generics, _, node_bounds) = node.split_for_impl();

    let needs =
        tuple(&needs.iter().map(|ty| quote_spanned!(at(ty)=> <#ty as #private::Param>::Needs)).collect::<Vec<_>>());
    let v = scope.name("__V");
    let mut visit = generics.clone();
    visit.params.push(parse_quote!(#v));
    visit.make_where_clause().predicates.push(parse_quote!(#needs: #private::Visit<#world, #v>));
    let (visit_generics, _, visit_bounds) = visit.split_for_impl();
    quote! {
        #[automatically_derived]
        unsafe impl #node_generics #private::Node<#world, { #fused }> for #ty #node_bounds {
            const SHAPE: #private::Shape = #shape;
        }

        #[automatically_derived]
        unsafe impl #visit_generics #private::Visit<#world, #v> for #ty #visit_bounds {
            const TOUR: #private::Tour<#v> = <#needs as #private::Visit<#world, #v>>::TOUR;
        }
    }
}

struct Generator<'g> {
    scope: &'g Scope,
    function: &'g ItemFn,
    system: &'g System,
    instance: &'g Instance,
}

impl Generator<'_> {
    /// A parameter's type with every lifetime made `'static`.
    fn nameable(&self, ty: &Type) -> TokenStream {
        let (private, checked) = (&self.scope.private, self.scope.name("__Checked"));
        let ty = outliving(&self.function.sig.generics, ty);
        quote_spanned!(at(&ty)=> <fn(&'static ()) -> #ty as #private::Returns<#checked>>::Type)
    }

    /// The implementations for a system that takes the world `taken`. `path` leads to its function.
    fn exclusive(&self, taken: &Type, label: &TokenStream, path: &TokenStream, pins: &mut Pins<'_>) -> TokenStream {
        let Self { scope, system, instance, function } = *self;
        let (Scope { private, core, .. }, Instance { world, generics, ty: owner }) = (scope, instance);
        let (taken, [it, rest]) = (self.nameable(taken), ["world", "beside"].map(|name| scope.variable(name)));
        let mut bounds = vec![parse_quote_spanned!(at(&taken)=> #world: #private::Is<#taken>)];
        let beside = system.params.iter().find(|param| param.is_beside());
        let beside = beside.map(|param| pins.project(&self.nameable(&param.ty), generics, owner, world));
        bounds.extend(beside.iter().map(|ty| parse_quote_spanned!(at(ty)=> #world: #private::HasBeside<#ty>)));
        let needs: Vec<_> = beside.iter().map(|ty| quote_spanned!(at(ty)=> <#ty as #private::Beside>::Inner)).collect();

        let arguments = system.params.iter().map(|param| if param.is_beside() { &rest } else { &it });
        let (call, none) = (quote!(#path(#(#arguments),*)), quote!(#core::option::Option::None));
        let failed = |error| quote!(#core::option::Option::Some(#error));
        let body = match fallible(function) {
            Some(ty) => handle(scope, (function, ty), &call, false, [&|_| none.clone(), &failed]),
            None => quote!({ #call; #none }),
        };
        let beside = beside.unwrap_or_else(|| quote!(()));
        let info = quote!(#private::SystemInfo::exclusive::<#world, #taken, #beside, _>(#label, |#it, #rest| #body));
        implement(scope, instance, bounds, &quote!(#private::Shape::System(&#info)), &needs)
    }

    fn describe(&self, label: &TokenStream, parameters: &[&Ident], pins: &mut Pins<'_>) -> TokenStream {
        let Self { scope, system, instance, .. } = self;
        let (Scope { ecs, private, .. }, Instance { world, generics, ty: owner }) = (scope, instance);
        let name = &self.function.sig.ident;
        let path = quote!(#name::<#(#parameters),*>);
        if let Some(taken) = system.exclusive() {
            return self.exclusive(taken, label, &path, pins);
        }

        let names: Vec<_> = (0..system.params.len()).map(|position| scope.variable(position)).collect();
        // Only these types are named by more than one implementation.
        let pin = |param: &Param| match param.role {
            Role::Other => {
                pins.project(&self.nameable(&super::observer::param(scope, &param.ty)), generics, owner, world)
            }
            _ => self.nameable(&param.ty),
        };
        let types: Vec<_> = system.params.iter().map(pin).collect();
        let select = |roles: &[Role]| {
            let chosen = (0..types.len()).filter(|&at| roles.contains(&system.params[at].role));
            let (types, names) = chosen.map(|at| (types[at].clone(), names[at].clone())).unzip();
            Selected { types, names }
        };
        let (data, mut others) = (select(&[Role::Read, Role::Write, Role::Entity]), select(&[Role::Other]));
        let (edge, target) = (select(&[Role::Edge]), select(&[Role::Target]));

        let mut bounds: Vec<WherePredicate> = vec![parse_quote!(#world: #ecs::World)];
        bounds.extend(
            data.types
                .iter()
                .chain(&target.types)
                .map(|ty| parse_quote_spanned!(at(ty)=> #world: #private::HasData<#ty>)),
        );
        let filters: Vec<_> = system.filters.iter().map(|ty| self.nameable(ty)).collect();
        bounds.extend(filters.iter().map(|ty| parse_quote_spanned!(at(ty)=> #world: #private::HasFilter<#ty>)));
        bounds.extend(others.types.iter().map(|ty| parse_quote_spanned!(at(ty)=> #world: #private::HasParam<#ty>)));
        bounds.extend(
            edge.types.iter().map(
                |ty| parse_quote_spanned!(at(ty)=> #world: #ecs::HasRelation<<#ty as #private::EdgeData>::Relation>),
            ),
        );

        let check = |check: TokenStream, types: &[TokenStream]| -> TokenStream {
            types.iter().map(|ty| quote_spanned!(at(ty)=> #private::#check::<#ty>();)).collect()
        };
        let mut checks = check(quote!(read_only), &select(&[Role::Read, Role::Target]).types);
        if system.repeats() {
            checks.extend(check(
                if system.grain.is_some() { quote!(shareable) } else { quote!(repeatable) },
                &others.types,
            ));
        }

        let (mut call, needs) = (quote!(#path(#(#names),*)), others.types.clone());
        if let Some(ty) = fallible(self.function) {
            let failures = scope.variable("failures");
            let failed = |error| quote!(#failures.report(#error));
            call = handle(scope, (self.function, ty), &call, !system.repeats(), [&|answer| answer, &failed]);
            others.types.push(quote!(#private::Failures<'static, #world>));
            others.names.push(failures);
        }

        let (d, f, t, p) = (tuple(&data.types), tuple(&filters), tuple(&target.types), tuple(&others.types));
        let (data_names, target_names, other_names) = (tuple(&data.names), tuple(&target.names), tuple(&others.names));
        let (fused, loops) = (scope.name("__FUSED"), units::loops(scope, name));
        let closure = |parameters: TokenStream| quote!(#[inline(always)] |#parameters| #call);
        let per_entity = || closure(quote!(#data_names, #other_names));
        let info = if let ([e], [edge_name]) = (&edge.types[..], &edge.names[..]) {
            let body = closure(quote!((#edge_name, #data_names, #target_names), #other_names));
            quote!(#private::SystemInfo::edges::<#loops, #world, #e, #d, #f, #t, #p, _>(#label, #body))
        } else if let Some(grain) = &system.grain {
            let (body, core) = (per_entity(), scope.core_at(grain));
            checks.extend(
                quote_spanned!(at(grain)=> const _: () = #core::assert!((#grain) > 0, "`grain` must be 1 or more");),
            );
            let checked_body = scope.variable("body");
            // The call of the user's function stays outside the `unsafe` block.
            quote!({
                let #checked_body = #private::per_entity::<#d, #p, _>(#body);
                unsafe { #private::SystemInfo::parallel::<#loops, #world, #d, #f, #p, _, { #grain }>(#label, #fused, #checked_body) }
            })
        } else if system.repeats() {
            let body = per_entity();
            quote!(#private::SystemInfo::each::<#loops, #world, #d, #f, #p, _>(#label, #fused, #body))
        } else {
            let outcome = quote_spanned!(at(&self.function.sig.output)=> _);
            let body = closure(quote!((), #other_names));
            quote!(#private::SystemInfo::once::<#loops, #world, #p, #outcome, _>(#label, #body))
        };
        implement(scope, instance, bounds, &quote!({ #checks #private::Shape::System(&#info) }), &needs)
    }

    fn label(&self, key: u64) -> TokenStream {
        let Self { scope: Scope { ecs, core, .. }, system, instance, .. } = self;
        let (function, generics) = (&self.function.sig.ident, &self.function.sig.generics);
        let name = system.name.as_ref().map_or_else(|| function.unraw().to_string(), syn::LitStr::value);
        let has_ids = |ty: &Type| {
            last_segment(ty).is_some_and(|last| NAMING_LISTED.iter().any(|known| last.ident.unraw() == known))
        };
        let accessed = system.params.iter().filter(|param| param.role != Role::Other || has_ids(&param.ty));
        let accessed: Vec<_> = accessed.map(|param| &param.ty).chain(&system.filters).collect();
        // Two types may have the same associated type, so a projection does not tell them apart.
        let shows = |name: &Ident| {
            let projects =
                |ty: &Type| ["::", " as "].iter().any(|path| spelling(ty).contains(&format!("{name}{path}")));
            accessed.iter().any(|ty| mentions(ty, name) && !projects(ty))
        };
        let opaque = generics.type_params().any(|param| param.ident != instance.world && !shows(&param.ident));
        let parameters = parameter_names(system, fallible(self.function).is_some());
        let constants = generics.const_params().map(|param| &param.ident);
        quote! {
            #ecs::__private::Label {
                name: #name, module: #core::module_path!(), key: #key, parameters: #parameters, opaque_generics: #opaque,
            }
                #(.with_argument(#constants as #core::primitive::u128))*
        }
    }
}

/// The names of a system's parameters, in the shape of the access that `SystemInfo` gives its kind.
fn parameter_names(system: &System, is_fallible: bool) -> String {
    if system.exclusive().is_some() {
        return String::new();
    }
    let nested = |names: Vec<String>| nest(names, &|names| format!("({})", names.join(",")));
    let others = system.params.iter().filter(|param| param.role == Role::Other);
    let others = nested(others.map(|param| param.names.clone()).chain(is_fallible.then(String::new)).collect());
    let filters = nested(system.filter_names.clone());
    let names = if system.has(&[Role::Edge]) {
        format!("(,(,{filters},),,{others})")
    } else if system.repeats() {
        format!("((,{filters}),{others})")
    } else {
        others
    };
    if names.contains(char::is_alphanumeric) { names } else { String::new() }
}

/// The parameters of some roles: their types, and the names that the closure gives them.
struct Selected {
    types: Vec<TokenStream>,
    names: Vec<Ident>,
}
