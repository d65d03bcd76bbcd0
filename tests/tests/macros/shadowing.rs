//! Generated code depends on no name in the user's scope.

#[allow(dead_code, non_camel_case_types, unused_macros)]
#[no_implicit_prelude]
mod hostile {
    macro_rules! shadow {
        ($($name:ident)*) => { $(struct $name;)* };
    }
    shadow!(Option Some None Result Ok Err Default Clone Copy Send Sync Sized PartialEq Debug Box Vec PhantomData);
    shadow!(World Component Bundle Query Has Commands With Relation usize bool u64 u128 str text other part W V T);
    mod core {}
    mod std {}
    mod ecs {}
    macro_rules! panic {
        () => {};
    }
    macro_rules! assert {
        () => {};
    }

    #[derive(::ecs::Component, ::core::default::Default, ::core::clone::Clone)]
    pub struct Needed;

    #[derive(::ecs::Component, ::core::clone::Clone, ::core::cmp::PartialEq)]
    #[component(compare, versioned, stamped, requires(Needed))]
    pub struct Count(#[component(track)] pub i32);

    #[derive(::ecs::Bundle)]
    pub struct Counter(pub Count);

    #[derive(::ecs::Relation, ::core::clone::Clone)]
    #[relation(acyclic)]
    pub struct Link;

    #[::ecs::system(parallel(grain = 2))]
    #[filter(::ecs::Changed<::ecs::field!(Count.0)>)]
    fn add<const N: i32>(#[write] count: &mut Count, #[read] _: &Needed) {
        count.0 += N;
    }

    #[::ecs::system]
    fn follow(#[edge] _: &Link, #[target] _: &Count) {}

    #[::ecs::system]
    fn whole(_: &mut Game) {}

    fn added<Any>(_: ::ecs::Hook<Any>, _: ::ecs::Entity, _: &Count) {}

    ::ecs::module! { trait Counting { components: [#[on_add(added)] Count], resources: [i32], events: [#[external] u8] } }
    ::ecs::schedule! { pub Tick { stage update { add::<2> if ::ecs::every::<1> -> follow -> whole } } }
    ::ecs::world! {
        #[derive(Clone)]
        pub struct Game {
            include: [Counting],
            components: [Needed],
            relations: [Link],
            groups: [(Count, Needed)],
            schedules: [Tick],
        }
    }
}

#[test]
fn a_module_that_shadows_every_familiar_name_still_works() {
    use ecs::World;
    use hostile::{Count, Counter, Game, Tick};
    let mut game = Game::default();
    let entity = game.spawn(Counter(Count(1)));
    game.run::<Tick>();
    assert_eq!(game.clone().get::<Count>(entity).unwrap().0, 3);
}

mod namesake {
    use ecs::prelude::*;

    #[derive(Component)]
    struct Age(u32);

    #[system]
    fn age(#[write] age: &mut Age) {
        age.0 += 1;
    }

    schedule! { Tick { stage update { age } } }
    world! { struct World { components: [Age], schedules: [Tick] } }

    impl World {
        fn tick(&mut self) {
            self.run::<Tick>();
        }
    }

    #[test]
    fn a_world_may_be_named_world_and_have_its_own_tick() {
        let mut world = World::default();
        let entity = world.spawn(Age(0));
        world.tick();
        assert_eq!((world.get::<Age>(entity).unwrap().0, world.current_tick()), (1, 1));
    }
}
