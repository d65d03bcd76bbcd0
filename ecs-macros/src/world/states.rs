//! A state is a resource with a flag. Listing it lists a second resource and a component.

use super::expand::{Addition, Generator, Listed};
use super::lists::List;
use super::parse::{Declaration, Entry};
use crate::scope::Scope;
use crate::util::{argument_of, at, spelling};
use quote::{quote, quote_spanned};
use syn::{Error, LitStr, Type};

impl Entry {
    /// The entries that come with this state, each with its list.
    fn companions(&self, Scope { ecs, private, .. }: &Scope) -> [(List, Self); 2] {
        let (state, span) = (&self.ty, at(&self.ty));
        let entry = |name: &str, ty| Self {
            label: format!("{name}<{}>", self.label),
            name: self.name.as_ref().map(|it| LitStr::new(&format!("{name}<{}>", it.value()), it.span())),
            ..Self::new(Type::Verbatim(ty))
        };
        [
            (List::Resources, entry("NextState", quote_spanned!(span=> #private::Request<#state>))),
            (List::Components, entry("DespawnOnExit", quote_spanned!(span=> #ecs::DespawnOnExit<#state>))),
        ]
    }
}

impl Declaration {
    /// Lists what comes with each state, and renames that where the state is renamed.
    pub fn complete_states(&mut self, scope: &Scope) {
        let [components, resources, ..] = &mut self.lists;
        let is_state = |ty: &Type| resources.iter().any(|it| it.flag && spelling(&it.ty) == spelling(ty));
        let listed = components.extract_if(.., |it| argument_of(&it.ty, "DespawnOnExit").is_some_and(is_state));
        let message = "listing a state lists its `DespawnOnExit` too; remove this";
        self.errors.extend(listed.map(|it| Error::new_spanned(it.ty, message)));

        let added: Vec<_> = resources.iter().filter(|it| it.flag).flat_map(|it| it.companions(scope)).collect();
        added.into_iter().for_each(|(list, entry)| self.lists[list as usize].push(entry));

        let renamed =
            self.overrides.iter().filter(|(list, it)| *list == List::Resources && it.flag && it.name.is_some());
        let renamed: Vec<_> = renamed.flat_map(|(_, it)| it.companions(scope)).collect();
        self.overrides.extend(renamed);
    }
}

impl Generator<'_> {
    /// Checks that each state that a system asks for has a transition.
    pub fn states(&self, resources: &[Listed]) -> Addition {
        let Self { private, world, declaration, .. } = self;
        let check = || self.report(&quote!(#private::check_transitions::<#world>()), &declaration.name);
        Addition { items: resources.iter().any(|it| it.flag).then(check).unwrap_or_default(), ..Addition::default() }
    }
}
