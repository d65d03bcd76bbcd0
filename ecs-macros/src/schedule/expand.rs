//! Gives a schedule or a set a type that describes it to any world.

use super::parse::{Body, Item, Node};
use crate::lints::{allowed_with_item, generated};
use crate::scope::{Pins, Scope};
use crate::util::{at, short_spelling, spelling, tuple, unique_key};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use std::collections::HashMap;
use syn::Path;
use syn::ext::IdentExt;

struct Shapes<'i> {
    scope: &'i Scope,
    pins: Pins<'i>,
    /// Every mention, in the order in which the planner meets them.
    mentions: Vec<TokenStream>,
    /// The same as the `Node`s that they are in their stages.
    nodes: Vec<TokenStream>,
    is_fused: bool,
    /// The instances of generic systems by their short spelling, each with its arguments in full.
    namesakes: HashMap<String, Vec<(TokenStream, String)>>,
}

impl<'i> Shapes<'i> {
    fn named(&mut self, path: &'i Path) -> TokenStream {
        let position = self.mentions.len();
        let ty = self.pins.alias(path);
        let (arguments, private, name) = (self.arguments(path, &ty), &self.scope.private, spelling(path));
        self.nodes.push(if self.is_fused { quote_spanned!(at(path)=> #private::Fused<#ty>) } else { ty.clone() });
        self.mentions.push(ty);
        let [mentions, count] = ["mentions", "count"].map(|name| self.scope.variable(name));
        quote_spanned!(at(path)=> #private::Shape::Named(#name, #arguments, #mentions.member(#position, #count)))
    }

    /// The text that tells an instance from others, if its accesses do not. It leaves out modules,
    /// unless they are all that parts it from an earlier one, as in `f::<a::T>` and `f::<b::T>`.
    fn arguments(&mut self, path: &Path, ty: &TokenStream) -> TokenStream {
        let Some(last) = path.segments.last().filter(|last| !last.arguments.is_empty()) else { return quote!("") };
        let (short, full) = (short_spelling(&last.arguments), spelling(&last.arguments));
        let namesakes = self.namesakes.entry(format!("{}{short}", last.ident)).or_default();
        if namesakes.iter().all(|(_, known)| *known != full) {
            namesakes.push((ty.clone(), full.clone()));
        }
        if namesakes.len() == 1 {
            return quote!(#short);
        }
        let (private, others) = (&self.scope.private, namesakes.iter().map(|(other, _)| other));
        let texts = std::iter::once(&short).chain(namesakes.iter().skip(1).map(|(_, text)| text));
        quote!({
            use #private::Different as _;
            #(if <#private::Same<#ty, #others>>::YES { #texts } else)* { #full }
        })
    }

    fn of(&mut self, node: &'i Node) -> TokenStream {
        let private = &self.scope.private;
        match node {
            Node::Named(path) => self.named(path),
            Node::Chain(parts) | Node::Unordered(parts) => {
                let variant = if matches!(node, Node::Chain(_)) { quote!(Chain) } else { quote!(Unordered) };
                let parts = parts.iter().map(|part| self.of(part));
                quote!(#private::Shape::#variant(&[#(#parts),*]))
            }
            Node::If { body, condition, negated } => {
                let (site, condition, body) = (unique_key(condition), self.named(condition), self.of(body));
                quote!(#private::Shape::If { condition: &#condition, negated: #negated, body: &#body, site: #site })
            }
        }
    }
}

pub fn item(scope: &Scope, Item { attributes, visibility, name, body, error }: &Item) -> TokenStream {
    let private = &scope.private;
    let mut shapes = Shapes {
        scope,
        pins: Pins::new(scope),
        mentions: Vec::new(),
        nodes: Vec::new(),
        is_fused: false,
        namesakes: HashMap::new(),
    };
    let (implemented, constant, value) = match body {
        Body::Set(node) => {
            let shape = shapes.of(node);
            (quote!(Node), quote!(SHAPE: #private::Shape), quote!(#private::Shape::Unordered(&[#shape])))
        }
        Body::Stages(stages) => {
            let stages = stages.iter().map(|stage| {
                let is_fused = stage.is_fused;
                shapes.is_fused = is_fused;
                let (name, in_order, shape) = (stage.name.unraw().to_string(), stage.in_order, shapes.of(&stage.body));
                quote!(#private::Stage { name: #name, in_order: #in_order, is_fused: #is_fused, shape: #shape })
            });
            (quote!(Schedule), quote!(STAGES: &'static [#private::Stage]), quote!(&[#(#stages),*]))
        }
    };
    // One bound for each mention would make the compiler's work quadratic in their number.
    let (mentions, count) = (tuple(&shapes.mentions), shapes.mentions.len());
    let error = error.as_ref().map(syn::Error::to_compile_error);
    let (allowed, pins, own) = (allowed_with_item(attributes), shapes.pins.items, generated(name));
    let [w, v, fused] = ["__W", "__V", "__FUSED"].map(|name| scope.name(name));
    // A set is fused where the stage that names it is.
    let (core, nodes, fused) = (&scope.core, tuple(&shapes.nodes), matches!(body, Body::Set(_)).then_some(fused));
    let (declared, passed) =
        fused.map(|it| (quote!(const #it: #core::primitive::bool), quote!({ #it }))).unwrap_or_default();
    let [all, len, visitor, locals] = ["mentions", "count", "visitor", "locals"].map(|name| scope.variable(name));
    quote! {
        #error
        #(#attributes)*
        #visibility struct #own;

        #allowed
        const _: () = {
            let _: #name;
            #pins

            #[automatically_derived]
            unsafe impl<#w, #declared> #private::#implemented<#w, #passed> for #name where #nodes: #private::Node<#w, #passed> {
                const #constant = {
                    let (#all, #len) = (&<#nodes as #private::Node<#w, #passed>>::SHAPE, #count);
                    #value
                };
            }

            #[automatically_derived]
            unsafe impl<#w, #v> #private::Visit<#w, #v> for #name where #mentions: #private::Visit<#w, #v> {
                #[inline]
                fn visit(#visitor: &mut #v, #locals: &mut #private::Locals<'_>) {
                    <#mentions as #private::Visit<#w, #v>>::visit(#visitor, #locals)
                }
            }
        };
    }
}
