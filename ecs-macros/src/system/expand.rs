//! Gives a system a type of the same name that describes it to any world.

use super::lifetimes::{outliving, without_lifetimes};
use super::parse::{Role, System};
use crate::util::{at, last_segment, mentions, nest, referent, spelling, tuple, unique_key};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{GenericParam, Generics, ItemFn, Type, WherePredicate, parse_quote, parse_quote_spanned};

/// The type that stands for a system, and the generics of its implementations.
struct Companion<'f> {
    function: &'f ItemFn,
    ecs: TokenStream,
    /// The function's own `W`, or else a new parameter.
    world: Ident,
    /// The function's type and const parameters, and the world.
    generics: Generics,
}

impl<'f> Companion<'f> {
    fn new(function: &'f ItemFn) -> Self {
        let own = &function.sig.generics;
        let mut generics = without_lifetimes(own);
        let world = own.type_params().map(|param| param.ident.clone()).find(|name| name == "W").unwrap_or_else(|| {
            generics.params.push(parse_quote!(__W));
            format_ident!("__W")
        });
        generics.type_params_mut().for_each(|param| param.bounds.push(parse_quote!('static)));
        Self { function, ecs: crate::root::ecs(), world, generics }
    }

    /// The function's type and const parameters, by name.
    fn parameters(&self) -> impl Iterator<Item = &'f Ident> {
        self.function.sig.generics.params.iter().filter_map(|param| match param {
            GenericParam::Type(param) => Some(&param.ident),
            GenericParam::Const(param) => Some(&param.ident),
            GenericParam::Lifetime(_) => None,
        })
    }

    /// A parameter's type with every lifetime made `'static`.
    fn nameable(&self, ty: &Type) -> TokenStream {
        let (ecs, ty) = (&self.ecs, outliving(&self.function.sig.generics, ty));
        quote_spanned!(at(&ty)=> <fn(&'static ()) -> #ty as #ecs::__private::Returns<__Checked>>::Type)
    }

    /// Checks that each type fits its role, where no generic parameter is needed to tell.
    fn checks(&self, system: &System) -> TokenStream {
        let params = system.params.iter().map(|param| match (param.role, referent(&param.ty)) {
            (Role::Other, _) => (quote!(param), &param.ty),
            (Role::Edge, Some((relation, _))) => (quote!(relation), relation),
            (Role::Edge, None) => (quote!(edge), &param.ty),
            (_, Some((component, _))) => (quote!(component), component),
            (_, None) => (quote!(data), &param.ty),
        });
        let filters = system.filters.iter().map(|ty| (quote!(filter), ty));
        let concrete = params.chain(filters).filter(|(_, ty)| !self.parameters().any(|name| mentions(ty, name)));
        let checks = concrete.map(|(check, ty)| {
            let (ecs, ty) = (&self.ecs, outliving(&self.function.sig.generics, ty));
            quote_spanned!(at(&ty)=> #ecs::__private::#check::<#ty>();)
        });
        checks.collect()
    }

    /// The type and its implementations. `needs` are the types of the other parameters.
    fn expand(
        &self,
        checks: &TokenStream,
        bounds: Vec<WherePredicate>,
        shape: &TokenStream,
        needs: &[TokenStream],
    ) -> TokenStream {
        let Self { ecs, world, .. } = self;
        let (name, visibility) = (&self.function.sig.ident, &self.function.vis);
        let arguments: Vec<_> = self.parameters().filter(|name| *name != world).collect();
        let own = &self.function.sig.generics;
        let declared = arguments.iter().map(|&name| match own.const_params().find(|param| param.ident == *name) {
            Some(syn::ConstParam { ty, .. }) => quote!(const #name: #ty),
            None => quote!(#name: ?::core::marker::Sized),
        });
        let phantoms = own.type_params().map(|param| &param.ident).filter(|name| *name != world);

        let mut node = self.generics.clone();
        node.make_where_clause().predicates.extend(bounds);
        let (node_generics, _, node_bounds) = node.split_for_impl();

        let needs = tuple(
            &needs.iter().map(|ty| quote_spanned!(at(ty)=> <#ty as #ecs::__private::Param>::Needs)).collect::<Vec<_>>(),
        );
        let mut visit = self.generics.clone();
        visit.params.push(parse_quote!(__V));
        visit.make_where_clause().predicates.push(parse_quote!(#needs: #ecs::__private::Visit<#world, __V>));
        let (visit_generics, _, visit_bounds) = visit.split_for_impl();

        quote! {
            #[doc(hidden)]
            #[allow(non_camel_case_types, dead_code)]
            #visibility struct #name<#(#declared),*> {
                _generic: ::core::marker::PhantomData<fn(#(&#phantoms),*)>,
            }

            const _: () = {
                type __Checked = #ecs::__private::Checked<{ #checks true }>;

                #[automatically_derived]
                unsafe impl #node_generics #ecs::__private::Node<#world> for #name<#(#arguments),*> #node_bounds {
                    const SHAPE: #ecs::__private::Shape = #shape;
                }

                #[automatically_derived]
                unsafe impl #visit_generics #ecs::__private::Visit<#world, __V> for #name<#(#arguments),*> #visit_bounds {
                    #[inline]
                    unsafe fn visit(__visitor: &mut __V, __locals: &mut #ecs::__private::Locals<'_>) {
                        unsafe { <#needs as #ecs::__private::Visit<#world, __V>>::visit(__visitor, __locals) }
                    }
                }
            };
        }
    }

    fn label(&self, system: &System) -> TokenStream {
        /// The parameters whose type arguments all have ids.
        const LISTED: [&str; 10] = [
            "Query",
            "Res",
            "ResMut",
            "EventReader",
            "EventWriter",
            "Removed",
            "History",
            "Relations",
            "AddedEdges",
            "RemovedEdges",
        ];
        let (ecs, function, generics) = (&self.ecs, &self.function.sig.ident, &self.function.sig.generics);
        let name = system.name.as_ref().map_or_else(|| function.unraw().to_string(), syn::LitStr::value);
        let has_ids = |ty: &Type| last_segment(ty).is_some_and(|last| LISTED.iter().any(|known| last.ident == known));
        let accessed = system.params.iter().filter(|param| param.role != Role::Other || has_ids(&param.ty));
        let accessed: Vec<_> = accessed.map(|param| &param.ty).chain(&system.filters).collect();
        // Two types may have the same associated type, so a projection does not tell them apart.
        let shows = |name: &Ident| {
            let projects =
                |ty: &Type| ["::", " as "].iter().any(|path| spelling(ty).contains(&format!("{name}{path}")));
            accessed.iter().any(|ty| mentions(ty, name) && !projects(ty))
        };
        let opaque = generics.type_params().any(|param| param.ident != self.world && !shows(&param.ident));
        let parameters = parameter_names(system);
        let (key, constants) = (unique_key(function), generics.const_params().map(|param| &param.ident));
        quote! {
            #ecs::__private::Label { name: #name, key: #key, parameters: #parameters, opaque_generics: #opaque }
                #(.with_argument(#constants as ::core::primitive::u128))*
        }
    }
}

/// The names of a system's parameters, in the shape of the access that `SystemInfo` gives its kind.
fn parameter_names(system: &System) -> String {
    let nested = |names: Vec<String>| nest(names, &|names| format!("({})", names.join(",")));
    let others = system.params.iter().filter(|param| param.role == Role::Other);
    let others = nested(others.map(|param| param.names.clone()).collect());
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

pub fn system(function: &mut ItemFn, system: &System) -> TokenStream {
    // The body must be inlined into each copy of its loop to be vectorized there.
    if system.exclusive().is_none() && !function.attrs.iter().any(|attribute| attribute.path().is_ident("inline")) {
        function.attrs.push(parse_quote!(#[inline(always)]));
    }
    // The signature is the library's choice, not the user's.
    function.attrs.push(parse_quote! {
        #[allow(
            clippy::inline_always, clippy::needless_pass_by_value, clippy::trivially_copy_pass_by_ref,
            clippy::too_many_arguments, clippy::type_complexity, clippy::ref_option_ref,
            clippy::must_use_candidate, clippy::needless_pass_by_ref_mut, private_interfaces, private_bounds
        )]
    });

    let companion = Companion::new(function);
    let ecs = &companion.ecs;
    let (private, world, label) = (quote!(#ecs::__private), &companion.world, companion.label(system));
    let (name, generic_arguments) = (&function.sig.ident, companion.parameters());
    let path = quote!(#name::<#(#generic_arguments),*>);
    if let Some(taken) = system.exclusive() {
        let info = quote_spanned!(at(taken)=> #private::SystemInfo::exclusive::<#taken>(#label, #path));
        return companion.expand(&quote!(), Vec::new(), &quote!(#private::Shape::System(&#info)), &[]);
    }

    let names: Vec<_> = (0..system.params.len()).map(|position| format_ident!("__{position}")).collect();
    let select = |roles: &[Role]| {
        let chosen = system.params.iter().zip(&names).filter(|(param, _)| roles.contains(&param.role));
        let (types, names) = chosen.map(|(param, name)| (companion.nameable(&param.ty), name.clone())).unzip();
        Selected { types, names }
    };
    let (data, others) = (select(&[Role::Read, Role::Write, Role::Entity]), select(&[Role::Other]));
    let (edge, target) = (select(&[Role::Edge]), select(&[Role::Target]));

    let mut bounds: Vec<WherePredicate> = vec![parse_quote!(#world: #ecs::World)];
    bounds.extend(
        data.types.iter().chain(&target.types).map(|ty| parse_quote_spanned!(at(ty)=> #world: #private::HasData<#ty>)),
    );
    let filters: Vec<_> = system.filters.iter().map(|ty| companion.nameable(ty)).collect();
    bounds.extend(filters.iter().map(|ty| parse_quote_spanned!(at(ty)=> #world: #private::HasFilter<#ty>)));
    bounds.extend(others.types.iter().map(|ty| parse_quote_spanned!(at(ty)=> #world: #private::HasParam<#ty>)));
    bounds.extend(
        edge.types
            .iter()
            .map(|ty| parse_quote_spanned!(at(ty)=> #world: #ecs::HasRelation<<#ty as #private::EdgeData>::Relation>)),
    );

    let check = |check: TokenStream, types: &[TokenStream]| -> TokenStream {
        types.iter().map(|ty| quote_spanned!(at(ty)=> #private::#check::<#ty>();)).collect()
    };
    let mut checks = check(quote!(read_only), &select(&[Role::Read, Role::Target]).types);
    if system.repeats() {
        checks
            .extend(check(if system.grain.is_some() { quote!(shareable) } else { quote!(repeatable) }, &others.types));
    }

    let (d, f, t, p) = (tuple(&data.types), tuple(&filters), tuple(&target.types), tuple(&others.types));
    let (data_names, target_names, other_names) = (tuple(&data.names), tuple(&target.names), tuple(&others.names));
    let call = quote!(#path(#(#names),*));
    let info = if let ([e], [edge_name]) = (&edge.types[..], &edge.names[..]) {
        let body = quote!(#[inline(always)] |#edge_name, #data_names, #target_names, #other_names| #call);
        quote!(#private::SystemInfo::edges::<#world, #e, #d, #f, #t, #p>(#label, #body))
    } else if let Some(grain) = &system.grain {
        let body = quote!(#[inline(always)] |#data_names, #other_names| #call);
        checks.extend(
            quote_spanned!(at(grain)=> const _: () = ::core::assert!((#grain) > 0, "`grain` must be 1 or more");),
        );
        // The call of the user's function stays outside the `unsafe` block.
        quote!({
            let __body = #private::per_entity::<#d, #p, _>(#body);
            unsafe { #private::SystemInfo::parallel::<#world, #d, #f, #p, { #grain }>(#label, __body) }
        })
    } else if system.repeats() {
        quote!(#private::SystemInfo::each::<#world, #d, #f, #p>(#label, #[inline(always)] |#data_names, #other_names| #call))
    } else {
        let outcome = quote_spanned!(at(&function.sig.output)=> _);
        quote!(#private::SystemInfo::once::<#world, #p, #outcome>(#label, #[inline(always)] |#other_names| #call))
    };
    companion.expand(
        &companion.checks(system),
        bounds,
        &quote!({ #checks #private::Shape::System(&#info) }),
        &others.types,
    )
}

/// An empty system for a function that was refused.
pub fn stand_in(function: &ItemFn) -> TokenStream {
    let ecs = crate::root::ecs();
    Companion::new(function).expand(&quote!(), Vec::new(), &quote!(#ecs::__private::Shape::Chain(&[])), &[])
}
