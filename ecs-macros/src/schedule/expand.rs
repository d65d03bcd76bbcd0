//! Gives a schedule or a set a type that describes it to any world.

use super::condition::{Condition, Question, Test};
use super::parse::{Body, Item, Node};
use super::stages::{Kind, Stage};
use crate::generics::Parameters;
use crate::lints::{allowed_with_item, generated};
use crate::scope::{Pins, Scope};
use crate::util::{at, short_spelling, spelling, tuple, unique_key};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use std::collections::HashMap;
use syn::Path;

struct Shapes<'i> {
    scope: &'i Scope,
    parameters: &'i Parameters,
    pins: Pins<'i>,
    /// The types that stand for patterns, by the spelling of the state and the pattern.
    patterns: HashMap<String, TokenStream>,
    /// The items that define them.
    items: TokenStream,
    /// Every mention, in the order in which the planner meets them.
    mentions: Vec<TokenStream>,
    /// The same as the `Node`s that they are in their stages.
    nodes: Vec<TokenStream>,
    is_fused: bool,
    /// The instances of generic systems by their short spelling, each with its arguments in full.
    namesakes: HashMap<String, Vec<(TokenStream, String)>>,
}

impl<'i> Shapes<'i> {
    /// Adds a mention, and returns its shape.
    fn mention(&mut self, ty: TokenStream, node: TokenStream) -> TokenStream {
        let (position, span) = (self.mentions.len(), at(&ty));
        self.nodes.push(node);
        self.mentions.push(ty);
        let [mentions, count] = ["mentions", "count"].map(|name| self.scope.variable(name));
        quote_spanned!(span=> #mentions.member(#position, #count))
    }

    fn named(&mut self, path: &'i Path) -> TokenStream {
        let ty = self.pins.alias(path);
        let (arguments, private, name) = (self.arguments(path, &ty), &self.scope.private, spelling(path));
        let node = if self.is_fused { quote_spanned!(at(path)=> #private::Fused<#ty>) } else { ty.clone() };
        let shape = self.mention(ty, node);
        quote_spanned!(at(path)=> #private::Shape::Named(#name, #arguments, #shape))
    }

    /// The condition that a state matches a pattern. Each pattern gets a type whose function tests it.
    fn in_state(&mut self, state: &TokenStream, pattern: &TokenStream) -> TokenStream {
        let (Scope { private, core, .. }, parameters) = (self.scope, self.parameters);
        let key = quote!((#state) #pattern).to_string();
        if let Some(known) = self.patterns.get(&key) {
            return known.clone();
        }
        let (name, value) =
            (self.scope.name(&format!("__Pattern{}", self.patterns.len())), self.scope.variable("state"));
        let (marker, arguments) = (parameters.marker(self.scope), parameters.arguments());
        let (declared, predicates, state) = (parameters.declared(), parameters.predicates(), self.pins.alias(state));
        let constants = super::condition::constants_of(pattern);
        self.items.extend(quote! {
            struct #name #marker
            impl<#declared> #private::Pattern<#state> for #name #arguments where #predicates {
                #[inline(always)]
                fn matches(#value: &#state) -> #core::primitive::bool {
                    #(let _ = &#constants;)*
                    #core::matches!(*#value, #pattern)
                }
            }
        });
        let ty = quote_spanned!(at(pattern)=> #private::InState<#state, #name #arguments>);
        self.patterns.entry(key).or_insert(ty).clone()
    }

    fn test(&mut self, Test { question, negated, next }: Test<'i>) -> TokenStream {
        let Scope { private, core, .. } = self.scope;
        let condition = match question {
            Question::System(path) => self.named(path),
            Question::InState { state, pattern } => {
                let (ty, name) = (self.in_state(state, pattern), question.text());
                let shape = self.mention(ty.clone(), ty);
                quote!(#private::Shape::Named(#name, "", #shape))
            }
        };
        let next = next.map(|next| match next {
            Some(next) => quote!(#core::option::Option::Some(#next)),
            None => quote!(#core::option::Option::None),
        });
        quote!(#private::Test { condition: #condition, negated: #negated, next: [#(#next),*] })
    }

    fn branch(&mut self, condition: &'i Condition, body: &'i Node) -> TokenStream {
        let (private, tests) = (&self.scope.private, condition.tests());
        let (site, text, discards) =
            (unique_key(&tests[0].question.tokens()), condition.expression.text(0), condition.discards);
        let tests: Vec<_> = tests.into_iter().map(|test| self.test(test)).collect();
        let body = self.of(body);
        quote!(#private::Branch { tests: &[#(#tests),*], text: #text, discards: #discards, site: #site, body: #body })
    }

    /// The mentions of each stage come before those of the stages nested in it.
    fn stages(&mut self, stages: &'i [Stage]) -> TokenStream {
        let private = &self.scope.private;
        let stages = stages.iter().map(|Stage { name, kind, in_order, is_fused, body }| {
            self.is_fused = *is_fused;
            let (shape, empty) = (self.of(body), quote!(#private::Stage::EMPTY));
            let rest = match kind {
                Kind::Plain => quote!(..#empty),
                Kind::Exit => quote!(kind: #private::StageKind::Block(#private::Side::Exit), ..#empty),
                Kind::Enter => quote!(kind: #private::StageKind::Block(#private::Side::Enter), ..#empty),
                Kind::Include(path) => {
                    let ty = self.pins.alias(path);
                    let head = self.mention(ty.clone(), quote_spanned!(at(path)=> #private::StagesOf<#ty>));
                    quote!(..#head.head())
                }
                Kind::Transition(state, blocks) => {
                    let state = self.pins.alias(state);
                    let ty = quote_spanned!(at(&state)=> #private::Transition<#state>);
                    let (head, blocks) = (self.mention(ty.clone(), ty), self.stages(blocks));
                    quote!(nested: #blocks, ..#head.head())
                }
            };
            quote!(#private::Stage { name: #name, in_order: #in_order, is_fused: #is_fused, shape: #shape, #rest })
        });
        quote!(&[#(#stages),*])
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
            Node::If { body, condition } => {
                let branch = self.branch(condition, body);
                quote!(#private::Shape::If(&#branch))
            }
        }
    }
}

pub fn item(scope: &Scope, Item { attributes, visibility, name, parameters, body, error }: &Item) -> TokenStream {
    let private = &scope.private;
    let mut shapes = Shapes {
        scope,
        parameters,
        pins: Pins::new(scope),
        patterns: HashMap::new(),
        items: TokenStream::new(),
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
        Body::Stages(stages) => (quote!(Schedule), quote!(STAGES: &'static [#private::Stage]), shapes.stages(stages)),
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
    let [all, len] = ["mentions", "count"].map(|name| scope.variable(name));
    let (marker, used, items) = (parameters.marker(scope), parameters.used(scope, name), shapes.items);
    let (generics, arguments, predicates) = (parameters.declared(), parameters.arguments(), parameters.predicates());
    quote! {
        #error
        #(#attributes)*
        #visibility struct #own #marker

        #allowed
        const _: () = {
            #used
            #pins
            #items

            #[automatically_derived]
            unsafe impl<#generics #w, #declared> #private::#implemented<#w, #passed> for #name #arguments where #predicates #nodes: #private::Node<#w, #passed> {
                const #constant = {
                    let (#all, #len) = (&<#nodes as #private::Node<#w, #passed>>::SHAPE, #count);
                    #value
                };
            }

            #[automatically_derived]
            unsafe impl<#generics #w, #v> #private::Visit<#w, #v> for #name #arguments where #predicates #mentions: #private::Visit<#w, #v> {
                const TOUR: #private::Tour<#v> = <#mentions as #private::Visit<#w, #v>>::TOUR;
            }
        };
    }
}
