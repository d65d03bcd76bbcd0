//! The types that a world lists, each with the functions that reach its values.

use super::{Codec, Impls, Look, Viewer};
use crate::component::{Component, Storable};
use crate::entity::{Entity, Error};
use crate::relation::{Relation, Side};
use crate::store::{Bundle, Declared, Has, HasEvent, HasRelation, HasResource, Store};
use crate::world::World;
use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::Any;
use core::panic::RefUnwindSafe;

/// A world, or the list of a module that a `W` includes. `world!` and `module!` implement this.
pub trait Listed<W> {
    /// Enters its types.
    fn list<V: Viewer + ?Sized>(types: &mut Types<W, V>);
}

/// All that a `W` lists, by id.
#[allow(clippy::type_complexity, reason = "each is one plain function")]
pub struct Types<W, V: ?Sized> {
    /// How to read it.
    pub schema: Schema<V>,
    /// How to change each listed component.
    pub editors: Vec<Option<Editor<W>>>,
    /// Replaces the value of each resource.
    pub setters: Vec<fn(&mut W, Box<dyn Any>)>,
    /// Sets or removes the tap of each event, which is no reader.
    pub taps: Vec<fn(&mut W, Option<Tap>)>,
}

/// The part that does not name the world's type.
pub struct Schema<V: ?Sized> {
    /// The name of that type.
    pub name: &'static str,
    /// The listed components, the mark of disabled entities, and then the `Outgoing` and `Incoming` marker of each relation.
    pub components: Vec<ComponentType<V>>,
    /// The resources.
    pub resources: Vec<ResourceType<V>>,
    /// The events.
    pub events: Vec<EventType<V>>,
    /// The relations.
    pub relations: Vec<RelationType<V>>,
}

type Put<W> = fn(&mut W, Entity, Box<dyn Any>) -> Result<(), Error>;

/// The world's calls for one component.
pub struct Editor<W> {
    /// [`World::set`].
    pub set: Put<W>,
    /// [`World::insert`].
    pub insert: Put<W>,
    /// [`World::remove`].
    pub remove: fn(&mut W, Entity) -> Result<(), Error>,
}

type Lend = fn(Look<'_>, usize, &mut dyn FnMut(&dyn Any));

/// A column.
pub struct ComponentType<V: ?Sized> {
    /// As the world lists it.
    pub name: &'static str,
    /// What its values can do.
    pub codec: Codec<V>,
    /// The bytes of a value.
    pub size: usize,
    /// Lends the value at an entity index that is in the column.
    pub lend: Lend,
}

/// A resource.
pub struct ResourceType<V: ?Sized> {
    /// As the world lists it.
    pub name: &'static str,
    /// What its value can do.
    pub codec: Codec<V>,
    /// Whether it is listed under `states`.
    pub is_state: bool,
    /// Its value.
    pub get: for<'w> fn(Look<'w>) -> &'w dyn Any,
}

/// What is shown each event that is sent.
pub type Tap = Arc<dyn Fn(&dyn Any) + Send + Sync + RefUnwindSafe>;

/// An event.
pub struct EventType<V: ?Sized> {
    /// As the world lists it.
    pub name: &'static str,
    /// What its values can do.
    pub codec: Codec<V>,
}

type Neighbours<'w> = Box<dyn ExactSizeIterator<Item = (Entity, &'w dyn Any)> + 'w>;

/// A relation.
pub struct RelationType<V: ?Sized> {
    /// As the world lists it.
    pub name: &'static str,
    /// What its payloads can do.
    pub codec: Codec<V>,
    /// Whether its edges make a forest.
    pub is_tree: bool,
    /// The columns of `Outgoing` and `Incoming`.
    pub markers: [usize; 2],
    /// The far end and the payload of each edge that starts at an entity, and of each that ends there.
    pub edges: [for<'w> fn(Look<'w>, Entity) -> Neighbours<'w>; 2],
}

fn unbox<T: 'static>(value: Box<dyn Any>) -> T {
    *value.downcast().expect("a value comes from the codec of its type")
}

fn neighbours<W: HasRelation<R>, R: Relation>(look: Look<'_>, side: Side, entity: Entity) -> Neighbours<'_> {
    let edges = look.0.edges::<R>(<W as HasRelation<R>>::ID);
    let positions = edges.graph.around(side, entity);
    Box::new(positions.map(move |at| (edges.graph.edges[at].far_end(side), edges.payload(at) as &dyn Any)))
}

impl<W: Declared, V: Viewer + ?Sized> Types<W, V> {
    /// Those of `W`. What its expansion does not enter has only a name.
    #[must_use]
    pub fn of_world() -> Self
    where
        W: Listed<W>,
    {
        let catalog = W::CATALOG;
        let components = catalog.components.iter().map(|info| ComponentType {
            name: info.name,
            codec: Codec::NONE,
            size: info.value.size(),
            lend: |_, _, _| (),
        });
        let resources = catalog.resources.iter().map(|info| ResourceType {
            name: info.name,
            codec: Codec::NONE,
            is_state: info.is_state,
            get: |_| &(),
        });
        let events = catalog.events.iter().map(|info| EventType { name: info.name, codec: Codec::NONE });
        let relations = catalog.relations.iter().enumerate().map(|(id, info)| RelationType {
            name: info.name,
            codec: Codec::NONE,
            is_tree: false,
            markers: [Side::Source, Side::Target].map(|side| catalog.marker(id, side)),
            edges: [|_, _| Box::new(core::iter::empty()); 2],
        });
        let schema = Schema {
            name: catalog.name,
            components: components.collect(),
            resources: resources.collect(),
            events: events.collect(),
            relations: relations.collect(),
        };
        let mut types = Self {
            schema,
            editors: catalog.components.iter().map(|_| None).collect(),
            setters: alloc::vec![|_, _| (); catalog.resources.len()],
            taps: alloc::vec![|_, _| (); catalog.events.len()],
        };
        W::list(&mut types);
        types.disabled();
        types
    }

    /// Shows the mark of disabled entities as a component that can be added and removed.
    fn disabled(&mut self) {
        let (id, disable): (_, Put<W>) = (W::CATALOG.disabled(), |world, entity, _| World::disable(world, entity));
        let it = &mut self.schema.components[id];
        it.name = "Disabled";
        it.lend = |_, _, to| to(&());
        it.codec = Codec { show: Impls::<(), V>::SHOW, make: Impls::<(), V>::MAKE, ..Codec::NONE };
        self.editors[id] = Some(Editor { set: disable, insert: disable, remove: World::enable });
    }

    /// Enters a component.
    pub fn component<T: Component + Bundle<W>>(&mut self, codec: Codec<V>)
    where
        W: Has<T>,
    {
        let it = &mut self.schema.components[W::ID];
        it.codec = codec;
        it.lend = |look, index, to| _ = look.0.storage.column::<T>(W::ID).lend(index, |value| to(value));
        self.editors[W::ID] = Some(Editor {
            set: |world, entity, value| World::set(world, entity, unbox::<T>(value)),
            insert: |world, entity, value| World::insert(world, entity, unbox::<T>(value)),
            remove: World::remove::<T>,
        });
    }

    /// Enters a resource.
    pub fn resource<R: Storable>(&mut self, codec: Codec<V>)
    where
        W: HasResource<R>,
    {
        let it = &mut self.schema.resources[W::ID];
        it.codec = codec;
        it.get = |look| look.0.resources[W::ID].value().get::<R>();
        self.setters[W::ID] = |world, value| *Store::of_mut(world).split().0.resource_mut::<R>() = unbox(value);
    }

    /// Enters an event.
    pub fn event<E: Storable>(&mut self, codec: Codec<V>)
    where
        W: HasEvent<E>,
    {
        self.schema.events[W::ID].codec = codec;
        self.taps[W::ID] = |world, tap| {
            Store::of_mut(world).split().0.events::<E>().tap =
                tap.map(|tap| Arc::new(move |event: &E| tap(event)) as _);
        };
    }

    /// Enters a relation.
    pub fn relation<R: Relation>(&mut self, codec: Codec<V>)
    where
        W: HasRelation<R>,
    {
        let it = &mut self.schema.relations[<W as HasRelation<R>>::ID];
        (it.codec, it.is_tree) = (codec, R::ONE_TARGET && R::ACYCLIC);
        it.edges = [
            |look, entity| neighbours::<W, R>(look, Side::Source, entity),
            |look, entity| neighbours::<W, R>(look, Side::Target, entity),
        ];
    }
}
