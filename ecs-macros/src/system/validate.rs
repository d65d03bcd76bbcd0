//! The mistakes that a system's tokens show. Those that need types are left to traits and the planner.

use super::parse::{NAMING_LISTED, Param, Role, System};
use crate::util::{argument_of, last_segment, referent, spelling, unwrapped};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{Error, GenericArgument, ItemFn, PathArguments, Result, ReturnType, Type, parse_quote};

fn refuse<T>(tokens: impl ToTokens, message: String) -> Result<T> {
    Err(Error::new_spanned(tokens, message))
}

/// Checks a system, and gives each bare `Changed` and `Added` its component.
pub fn system(function: &ItemFn, mut system: System) -> Result<System> {
    signature(function, &system)?;
    let name = &function.sig.ident;
    system.params.iter().try_for_each(|param| by_value(name, param))?;
    if system.exclusive().is_none() {
        system.params.iter().try_for_each(|param| parameter(name, param))?;
    }
    duplicates(name, &system)?;

    let read: Vec<&Type> =
        system.params.iter().filter(|param| param.role == Role::Read).map(|param| &param.ty).collect();
    let mut filters = std::mem::take(&mut system.filters);
    filters.iter_mut().try_for_each(|filter| complete(name, filter, &read))?;
    system.filter_names = vec![String::new(); filters.len()];
    for param in &system.params {
        for filter in &param.filters {
            if !matches!(param.role, Role::Read | Role::Write) {
                return refuse(
                    filter,
                    format!(
                        "in `{name}`, this parameter takes no filter; a `Query` has its filter as second type argument"
                    ),
                );
            }
            let mut filter = filter.clone();
            complete(name, &mut filter, &[&param.ty])?;
            filters.push(filter);
            system.filter_names.push(if param.names.starts_with('(') { String::new() } else { param.names.clone() });
        }
    }
    if let (Some(filter), false) = (filters.first(), system.repeats()) {
        let advice = "add a `#[read]`, `#[write]` or `Entity` parameter, or move the filter into a `Query`";
        return refuse(filter, format!("`{name}` runs once, so `#[filter]` has no entities to choose from; {advice}"));
    }
    system.filters = filters;
    Ok(system)
}

fn signature(function: &ItemFn, system: &System) -> Result<()> {
    let (signature, name) = (&function.sig, &function.sig.ident);
    if let Some(token) = &signature.asyncness {
        let advice = "remove `async`, and bring in the results of other tasks with a `CommandSender` or events";
        return refuse(token, format!("`{name}` is `async`, but a system runs to its end within a tick; {advice}"));
    }
    if let syn::Safety::Unsafe(token) = &signature.safety {
        return refuse(
            token,
            format!("a schedule cannot keep the contract of `unsafe fn {name}`; use an `unsafe` block inside it"),
        );
    }
    if let Some(receiver) = signature.receiver() {
        return refuse(
            receiver,
            format!("`{name}` takes `self`, but a system is a free function; keep its state in a `Local`"),
        );
    }
    if let ReturnType::Type(_, ty) = &signature.output
        && (system.repeats() || system.exclusive().is_some())
        && spelling(unwrapped(ty)) == "bool"
    {
        return refuse(
            ty,
            format!("`{name}` cannot return a value; only a read-only system that runs once can, as a condition"),
        );
    }
    let edges: Vec<_> = system.params.iter().filter(|param| param.role == Role::Edge).collect();
    if let Some(second) = edges.get(1) {
        return refuse(
            &second.ty,
            format!("`{name}` runs once per edge of one relation; read others with a `Relations` parameter"),
        );
    }
    if edges.is_empty() && system.has(&[Role::Target]) {
        return refuse(
            name,
            format!("`{name}` has a `#[target]` but no edge to follow; add `#[edge] edge: &SomeRelation`"),
        );
    }
    if system.grain.is_some() && (!system.repeats() || !edges.is_empty()) {
        let advice = "remove `parallel`: systems overlap without it, and `Query::par_for_each` splits a loop";
        return refuse(
            name,
            format!("`parallel` splits the entities of a per-entity system, which `{name}` is not; {advice}"),
        );
    }
    Ok(())
}

/// Refuses a reference to one of the library's parameters. No world has type arguments.
fn by_value(name: &syn::Ident, Param { role, ty, .. }: &Param) -> Result<()> {
    let Type::Reference(reference) = unwrapped(ty) else { return Ok(()) };
    let mut known = NAMING_LISTED.iter().chain(&["Commands", "Spawner", "Local", "Ctx"]);
    if *role != Role::Other || !known.any(|known| argument_of(&reference.elem, known).is_some()) {
        return Ok(());
    }
    let (written, value) = (spelling(ty), spelling(&reference.elem));
    let binding = if reference.mutability.is_some() { "mut x" } else { "x" };
    refuse(ty, format!("`{name}` takes `{written}`, but a system gets it by value; write `{binding}: {value}`"))
}

fn parameter(name: &syn::Ident, Param { role, ty, .. }: &Param) -> Result<()> {
    let written = spelling(ty);
    if written.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == "impl") {
        return refuse(
            ty,
            format!("a schedule cannot fill in the `impl` of `{written}`; name a type parameter of `{name}`"),
        );
    }
    if let Type::Reference(reference) = unwrapped(argument_of(ty, "Option").unwrap_or(ty))
        && let Some(lifetime) = reference.lifetime.as_ref().filter(|lifetime| lifetime.ident == "static")
    {
        return refuse(
            lifetime,
            format!("`{name}` asks for `{written}`, but it borrows for one call; remove `'static`"),
        );
    }
    let Some((component, mutable)) = referent(ty) else {
        let is_plain = |wrapper| last_segment(ty).is_some_and(|segment| segment.ident.unraw() == wrapper);
        return match role {
            Role::Read | Role::Write if ["Res", "ResMut", "Local", "Query", "Entity"].into_iter().any(is_plain) => {
                refuse(
                    ty,
                    format!("in `{name}`, `{written}` needs no attribute; `#[read]` and `#[write]` are for components"),
                )
            }
            _ => Ok(()),
        };
    };
    let component = spelling(component);
    let message = match (role, mutable) {
        (Role::Read, true) => {
            format!("`{name}` has `#[read]` on `{written}`, which can write; use `#[write]`, or take `&{component}`")
        }
        (Role::Write, false) => {
            format!(
                "`{name}` has `#[write]` on `{written}`, which cannot write; use `#[read]`, or take `&mut {component}`"
            )
        }
        (Role::Target, true) => {
            format!(
                "`{name}` can only read the target, which many edges may share; take `&{component}`, and write with an event"
            )
        }
        (Role::Other, false) => format!(
            "`{name}` takes `{written}` without an attribute; put `#[read]` before a component, or take `Res<{component}>` for a resource"
        ),
        (Role::Other, true) => format!(
            "`{name}` takes `{written}` without an attribute; put `#[write]` before a component, take `ResMut<{component}>` for a \
             resource, or if it is the world, put all other parameters in one `ecs::Params<{component}, (A, B)>`"
        ),
        _ => return Ok(()),
    };
    refuse(ty, message)
}

/// Catches aliasing that the spelling shows, at the parameter. The planner catches the rest.
fn duplicates(name: &syn::Ident, system: &System) -> Result<()> {
    let mut seen: Vec<(String, bool)> = Vec::new();
    for param in system.params.iter().filter(|param| matches!(param.role, Role::Read | Role::Write)) {
        let Some((component, mutable)) = referent(&param.ty) else { continue };
        let component = spelling(component);
        if seen.iter().any(|(other, written)| *other == component && (*written || mutable)) {
            let advice = "keep only the `#[write]` parameter, which can also read";
            return refuse(&param.ty, format!("`{name}` takes `{component}` twice, and writes it; {advice}"));
        }
        seen.push((component, mutable));
    }
    Ok(())
}

/// Gives a bare `Changed` or `Added`, at any depth, the component of the only candidate.
fn complete(name: &syn::Ident, filter: &mut Type, candidates: &[&Type]) -> Result<()> {
    let segment = match filter {
        Type::Group(group) => return complete(name, &mut group.elem, candidates),
        Type::Paren(paren) => return complete(name, &mut paren.elem, candidates),
        Type::Tuple(tuple) => return tuple.elems.iter_mut().try_for_each(|member| complete(name, member, candidates)),
        Type::Path(path) => path.path.segments.last_mut().expect("a path has a segment"),
        _ => return Ok(()),
    };
    let word = segment.ident.unraw();
    match &mut segment.arguments {
        PathArguments::AngleBracketed(arguments) if word == "Or" => {
            arguments.args.iter_mut().try_for_each(|argument| {
                if let GenericArgument::Type(members) = argument { complete(name, members, candidates) } else { Ok(()) }
            })
        }
        PathArguments::None if word == "Changed" || word == "Added" => {
            let components: Option<Vec<&Type>> =
                candidates.iter().map(|ty| referent(ty).map(|(component, _)| component)).collect();
            match components.as_deref() {
                Some([component]) => {
                    segment.arguments = PathArguments::AngleBracketed(parse_quote!(<#component>));
                    Ok(())
                }
                Some(several @ [_, _, ..]) => {
                    let choices: Vec<_> =
                        several.iter().map(|component| format!("`{word}<{}>`", spelling(component))).collect();
                    let choices = choices.join(" or ");
                    refuse(
                        &word,
                        format!("bare `{word}` is ambiguous, as `{name}` reads several components; write {choices}"),
                    )
                }
                _ => refuse(
                    &word,
                    format!(
                        "bare `{word}` means the one `#[read]` component, and `{name}` spells none; write `{word}<T>`"
                    ),
                ),
            }
        }
        _ => Ok(()),
    }
}
