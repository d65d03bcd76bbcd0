//! Gives a schedule or a set a type that describes it to any world.

use super::parse::{Body, Item, Node};
use crate::util::{at, short_spelling, spelling, tuple, unique_key};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use std::collections::HashMap;
use syn::Path;

struct Shapes<'i> {
    private: TokenStream,
    /// Every mention, in the order in which the planner meets them.
    mentions: Vec<&'i Path>,
    /// The instances of generic systems by their short spelling, each with its arguments in full.
    namesakes: HashMap<String, Vec<(&'i Path, String)>>,
}

impl<'i> Shapes<'i> {
    fn named(&mut self, path: &'i Path) -> TokenStream {
        let position = self.mentions.len();
        self.mentions.push(path);
        let (arguments, private, name) = (self.arguments(path), &self.private, spelling(path));
        quote_spanned!(at(path)=> #private::Shape::Named(#name, #arguments, __mentions.member(#position, __count)))
    }

    /// The text that tells an instance from others, if its accesses do not. It leaves out modules,
    /// unless they are all that parts it from an earlier one, as in `f::<a::T>` and `f::<b::T>`.
    fn arguments(&mut self, path: &'i Path) -> TokenStream {
        let Some(last) = path.segments.last().filter(|last| !last.arguments.is_empty()) else { return quote!("") };
        let (short, full) = (short_spelling(&last.arguments), spelling(&last.arguments));
        let namesakes = self.namesakes.entry(format!("{}{short}", last.ident)).or_default();
        if namesakes.iter().all(|(_, known)| *known != full) {
            namesakes.push((path, full.clone()));
        }
        if namesakes.len() == 1 {
            return quote!(#short);
        }
        let (private, others) = (&self.private, namesakes.iter().map(|(other, _)| other));
        let texts = std::iter::once(&short).chain(namesakes.iter().skip(1).map(|(_, text)| text));
        quote!({
            use #private::Different as _;
            #(if <#private::Same<#path, #others>>::YES { #texts } else)* { #full }
        })
    }

    fn of(&mut self, node: &'i Node) -> TokenStream {
        let private = self.private.clone();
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

pub fn item(Item { attributes, visibility, name, body, error }: &Item) -> TokenStream {
    let ecs = crate::root::ecs();
    let private = quote!(#ecs::__private);
    let mut shapes = Shapes { private: private.clone(), mentions: Vec::new(), namesakes: HashMap::new() };
    let (implemented, constant, value) = match body {
        Body::Set(node) => {
            let shape = shapes.of(node);
            (quote!(Node), quote!(SHAPE: #private::Shape), quote!(#private::Shape::Unordered(&[#shape])))
        }
        Body::Stages(stages) => {
            let stages = stages.iter().map(|stage| {
                let (name, in_order, shape) = (stage.name.to_string(), stage.in_order, shapes.of(&stage.body));
                quote!(#private::Stage { name: #name, in_order: #in_order, shape: #shape })
            });
            (quote!(Schedule), quote!(STAGES: &'static [#private::Stage]), quote!(&[#(#stages),*]))
        }
    };
    // One bound for each mention would make the compiler's work quadratic in their number.
    let (mentions, count) = (tuple(&shapes.mentions), shapes.mentions.len());
    let error = error.as_ref().map(syn::Error::to_compile_error);
    quote! {
        #error
        #(#attributes)*
        #[allow(dead_code)]
        #visibility struct #name;

        #[automatically_derived]
        unsafe impl<__W> #private::#implemented<__W> for #name where #mentions: #private::Node<__W> {
            const #constant = {
                let (__mentions, __count) = (&<#mentions as #private::Node<__W>>::SHAPE, #count);
                #value
            };
        }

        #[automatically_derived]
        unsafe impl<__W, __V> #private::Visit<__W, __V> for #name where #mentions: #private::Visit<__W, __V> {
            #[inline]
            unsafe fn visit(__visitor: &mut __V, __locals: &mut #private::Locals<'_>) {
                unsafe { <#mentions as #private::Visit<__W, __V>>::visit(__visitor, __locals) }
            }
        }
    }
}
