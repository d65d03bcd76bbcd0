//! The type that has a system's name, and stands for it in a schedule.

use super::lifetimes::without_lifetimes;
use crate::lints::{allowed, allowed_with_item, generated};
use crate::scope::Scope;
use crate::util::{argument_of, is, spelling, unwrapped};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::{FnArg, GenericParam, Generics, ItemFn, Type, parse_quote};

/// One way to read a system's generics.
pub struct Instance {
    /// The function's own `W`, or else a new parameter.
    pub world: Ident,
    /// The function's type and const parameters, and the world.
    pub generics: Generics,
    /// The companion with its arguments.
    pub ty: TokenStream,
}

pub struct Companion<'f> {
    scope: &'f Scope,
    function: &'f ItemFn,
    /// The function's type and const parameters, by name.
    pub parameters: Vec<&'f Ident>,
    /// The one that is named `W`.
    world: Option<&'f Ident>,
    /// Whether a schedule may give `W` an argument like any other.
    is_open: bool,
}

impl<'f> Companion<'f> {
    pub fn new(scope: &'f Scope, function: &'f ItemFn) -> Self {
        let own = &function.sig.generics;
        let parameters = own.params.iter().filter_map(|param| match param {
            GenericParam::Type(param) => Some(&param.ident),
            GenericParam::Const(param) => Some(&param.ident),
            GenericParam::Lifetime(_) => None,
        });
        let world = own.type_params().map(|param| &param.ident).find(|name| name.unraw() == "W");
        let is_open = world.is_some_and(|world| may_take_argument(function, world));
        Self { scope, function, parameters: parameters.collect(), world, is_open }
    }

    /// The one in which `W` is the world, if there is a `W`, and the one in which all are arguments.
    pub fn instances(&self) -> Vec<Instance> {
        let instance = |own_world: Option<&Ident>| {
            let mut generics = without_lifetimes(&self.function.sig.generics);
            let world = own_world.cloned().unwrap_or_else(|| self.scope.name("__W"));
            generics.params.extend(own_world.is_none().then(|| -> GenericParam { parse_quote!(#world) }));
            generics.type_params_mut().for_each(|param| param.bounds.push(parse_quote!('static)));
            let (name, arguments) = (&self.function.sig.ident, self.parameters.iter().filter(|it| ***it != world));
            Instance { ty: quote!(#name<#(#arguments),*>), world, generics }
        };
        [instance(self.world)].into_iter().chain(self.is_open.then(|| instance(None))).collect()
    }

    /// The parameters of the struct, and how each is declared.
    fn own_parameters(&self) -> (Vec<&Ident>, Vec<TokenStream>) {
        let core = &self.scope.core;
        let declare = |name: &Ident| match self.constant(name) {
            Some(syn::ConstParam { ty, .. }) => quote!(const #name: #ty),
            None => quote!(#name: ?#core::marker::Sized),
        };
        self.parameters
            .iter()
            .filter(|name| self.is_open || Some(**name) != self.world)
            .map(|&name| (name, declare(name)))
            .unzip()
    }

    fn constant(&self, name: &Ident) -> Option<&syn::ConstParam> {
        self.function.sig.generics.const_params().find(|param| param.ident == *name)
    }

    /// The functions that the system runs in, whose symbols have its name. With `inline`, each would be compiled again
    /// in every codegen unit that mentions a plan of the system.
    pub fn loops(&self, repeats: bool) -> TokenStream {
        let (private, name, (names, declared)) = (&self.scope.private, &self.function.sig.ident, self.own_parameters());
        let (core, types) = (&self.scope.core, ["__A", "__B", "__C", "__R"].map(|it| self.scope.name(it)));
        let ([a, b, c, code], [ta, tb, tc, result]) =
            (["a", "b", "c", "code"].map(|it| self.scope.variable(it)), &types);
        let unit = super::units::unit(self.scope, name);
        let sets = [quote!(baseline), quote!(wide), quote!(masked)];
        let functions = sets.iter().take(2 + usize::from(repeats)).map(|set| {
            quote!(#private::compiled_for! { #set
                #[inline(never)]
                unsafe fn #set<#(#types),*>(#a: #ta, #b: #tb, #c: #tc, #code: impl #core::ops::FnOnce(#ta, #tb, #tc) -> #result) -> #result {
                    #code(#a, #b, #c)
                }
            })
        });
        quote! {
            #[automatically_derived]
            unsafe impl<#(#declared),*> #private::Copies<#name<#(#names),*>> for #unit {
                #(#functions)*
            }
        }
    }

    /// The struct, and a block of the `items` that implement its traits.
    pub fn define(&self, items: &TokenStream) -> TokenStream {
        let (Scope { private, core, .. }, ItemFn { attrs, vis, sig, .. }) = (self.scope, self.function);
        let (names, declared) = self.own_parameters();
        // With one argument too few, the last is this type. No argument can be, as it is not `Sized`.
        let omitted = self.is_open.then(|| quote!(= [()]));
        let phantoms = names.iter().filter(|name| self.constant(name).is_none());

        // Like a system that is in a schedule, one that is not keeps all that it uses from being dead code.
        let name = generated(&sig.ident);
        let used = if names.is_empty() {
            quote!(let _: #name;)
        } else {
            quote!(impl<#(#declared),*> #private::Used<#name<#(#names),*>> for () {})
        };
        let inputs = sig.inputs.iter().filter_map(|it| if let FnArg::Typed(it) = it { Some(&it.attrs) } else { None });
        let (own, of_inputs) = (allowed_with_item(attrs), allowed(inputs.flatten()));
        let (deprecated, lints) = (attrs.iter().filter(|it| is(it.path(), "deprecated")), allowed(attrs));
        quote! {
            #[doc(hidden)]
            #(#deprecated)*
            #lints
            #vis struct #name<#(#declared),* #omitted> {
                _generic: #core::marker::PhantomData<fn(#(&#phantoms),*)>,
            }

            #own
            #of_inputs
            const _: () = {
                #used
                #items
            };
        }
    }
}

/// A `W` that is plainly the world takes no argument. Nor can one whose argument, if it were left
/// out, would shift a constant or a type that may be unsized.
fn may_take_argument(function: &ItemFn, world: &Ident) -> bool {
    let generics = &function.sig.generics;
    let is_world = |ty: &Type| spelling(unwrapped(ty)) == spelling(world);
    let takes_world = function.sig.inputs.iter().any(|input| {
        let FnArg::Typed(input) = input else { return false };
        ["Commands", "Spawner"].iter().any(|name| argument_of(&input.ty, name).is_some_and(is_world))
    });
    let mut later = generics.params.iter().skip_while(|it| !matches!(it, GenericParam::Type(it) if it.ident == *world));
    let where_clause = &generics.where_clause;
    !takes_world
        && later.all(|param| matches!(param, GenericParam::Type(_)))
        && !quote!(#generics #where_clause).to_string().contains('?')
}
