//! Ordinary Rust around the macros means what it means anywhere else.

use ecs::prelude::*;

#[derive(Component, Clone, Default)]
struct Coins(u32);

/// The `u32` resource after one run, in a world whose one entity has five coins.
macro_rules! total_of {
    ($($stage:tt)*) => {{
        schedule! { Tick { stage update in order { $($stage)* } } }
        world! { struct Game { components: [Coins], resources: [u32, u8 = 3], schedules: [Tick] } }
        let mut game = Game::default();
        game.spawn(Coins(5));
        game.run::<Tick>();
        *game.resource::<u32>()
    }};
}

#[system]
fn digit<#[cfg(not(test))] 'a, #[cfg(not(test))] T: Absent, #[cfg_attr(test, cfg(test))] const N: u32>(
    mut total: ResMut<u32>,
) {
    *total = *total * 10 + N;
}

#[test]
fn cfg_attr_nests_on_entries_parameters_and_generics() {
    #[cfg_attr(test, cfg_attr(test, system, filter(With<Coins>)))]
    fn collect(
        #[cfg_attr(test, cfg_attr(not(test), write), cfg_attr(test, read,))] coins: &Coins,
        #[cfg_attr(test, cfg_attr(test, cfg(not(test))))] _: Absent,
        mut total: ResMut<u32>,
    ) {
        *total += coins.0;
    }
    let total = total_of!(
        collect,
        #[cfg_attr(test, cfg(test))]
        digit::<1>,
        #[cfg_attr(not(test), cfg(false))]
        digit::<2>,
        #[cfg_attr(test, cfg_attr(test, cfg(not(test))))]
        digit::<3>,
        #[cfg_attr(test)]
        digit::<4>
    );
    assert_eq!(total, 5124);
}

#[test]
fn cfg_removes_parts_of_derived_types() {
    #[derive(Component, Clone)]
    #[cfg_attr(test, cfg_attr(test, component(versioned)))]
    struct Purse<#[cfg(not(test))] T>(#[cfg(not(test))] T, #[cfg_attr(test, component(track))] u32);
    #[derive(Bundle)]
    struct Rich(#[cfg(not(test))] Absent, Purse);
    world! { struct Game { components: [Purse] } }
    let mut game = Game::default();
    let owner = game.spawn(Rich(Purse(1)));
    game.set(owner, Purse(2)).unwrap();
    assert_eq!(game.version::<field!(Purse.0)>(owner), Some(2));
}

#[test]
fn any_name_may_be_raw() {
    #[derive(Component, Clone)]
    #[r#component(r#versioned)]
    struct r#Crate {
        #[component(r#track)]
        r#type: u8,
    }
    #[r#system(r#name = "loop")]
    #[filter(Changed<field!(r#Crate.r#type)>)]
    fn r#loop<r#W: World>(#[r#write] r#ref: &mut Crate, _: Commands<W>) {
        r#ref.r#type += 1;
    }
    module! { trait r#Cargo { r#components: [r#Crate] } }
    schedule! { r#Tick { stage r#in { r#loop } } }
    world! { struct r#Game { include: [r#Cargo], schedules: [r#Tick] } }
    let mut game = Game::default();
    let entity = game.spawn(Crate { r#type: 1 });
    game.run::<Tick>();
    assert_eq!(game.version::<field!(Crate.r#type)>(entity), Some(2));
}

#[test]
fn generic_and_packed_fields_may_be_tracked() {
    #[derive(Component, Clone)]
    #[component(versioned)]
    struct Queue<I: Iterator + Clone, const N: usize>(#[component(track)] [Option<I::Item>; N], I)
    where
        I::Item: Clone;
    #[derive(Component, Clone, Copy)]
    #[component(versioned)]
    #[repr(C, packed(2))]
    struct Header<T: Copy>(#[component(track)] u8, #[component(track)] T);
    type Numbers = Queue<std::ops::Range<u8>, 1>;
    world! { struct Game { components: [Numbers, Header<u64>] } }

    let mut game = Game::default();
    let entity = game.spawn((Queue([None], 0..2u8), Header(0, 0u64)));
    game.get_mut::<Numbers>(entity).unwrap().1.next();
    game.set(entity, Header(0, 1u64 << 40)).unwrap();
    let header = [game.version::<field!(Header<u64>.0)>(entity), game.version::<field!(Header<u64>.1)>(entity)];
    assert_eq!((game.version::<field!(Numbers.0)>(entity), header), (Some(1), [Some(1), Some(2)]));
}

#[test]
#[allow(non_camel_case_types, non_upper_case_globals, dead_code)]
fn names_of_generated_code_are_free_for_users() {
    const world: u8 = 0;
    const visitor: u8 = 0;
    const __0: u8 = 0;
    #[derive(Default)]
    struct __Any(u8);
    #[derive(Default)]
    struct __List(u16);
    #[derive(Component, Default)]
    struct TrackedFieldsOfLoad(u8);
    #[derive(Component, Clone)]
    #[component(requires(TrackedFieldsOfLoad))]
    struct Load<__W>(#[component(track)] __W);
    #[derive(Bundle)]
    struct Loaded<__W, __T>(__W, __T);
    #[system]
    fn weigh<__W: Component, __V: Default + Send, __Checked>(#[read] _: &__W, _: Local<__V>, mut n: ResMut<__Any>) {
        n.0 += 1;
    }
    module! { trait Freight { components: [Load<u8>, TrackedFieldsOfLoad], resources: [__Any, Vec<__List>] } }
    schedule! { __W { stage update { weigh::<Load<u8>, u8, ()> } } }
    world! { struct __V { include: [Freight], schedules: [__W] } }

    let mut game = __V::default();
    let entity = game.spawn(Loaded(Load(1u8), ()));
    game.run::<__W>();
    assert!(game.has::<TrackedFieldsOfLoad>(entity) && game.resource::<Vec<__List>>().is_empty());
    assert_eq!(game.resource::<__Any>().0, 1);
}

#[test]
fn a_type_parameter_named_w_need_not_be_the_world() {
    #[system]
    fn width<W>(mut total: ResMut<u32>) {
        *total += size_of::<W>() as u32;
    }
    assert_eq!(total_of!(width::<u16>, width::<[u8; 40]>), 42);
}

#[test]
fn parameters_may_be_tuples_and_a_local_need_not_be_sync() {
    #[system(parallel)]
    fn multiply(#[write] coins: &mut Coins, (factor, (_,)): (Res<u8>, (Res<u32>,))) {
        coins.0 *= u32::from(*factor);
    }
    #[system]
    fn add(#[read] coins: &Coins, (mut total, sum): (ResMut<u32>, Local<std::cell::Cell<u32>>)) {
        sum.set(sum.get() + coins.0);
        *total = sum.get();
    }
    assert_eq!(total_of!(multiply, add), 15);
}

#[test]
fn an_or_whose_arms_share_a_term_is_apart_from_its_opposite() {
    #[derive(Component)]
    struct Guest;
    #[derive(Component)]
    struct Late;
    type Paying = Or<((With<Guest>, With<Late>), (With<Guest>, Added<Coins>))>;
    #[system]
    fn tip(mut guests: Query<&mut Coins, Paying>, mut staff: Query<&mut Coins, Without<Guest>>) {
        let tips: u32 = guests.iter_mut().map(|coins| std::mem::take(&mut coins.0)).sum();
        staff.iter_mut().for_each(|coins| coins.0 += tips);
    }
    schedule! { Tick { stage update { tip } } }
    world! { struct Inn { components: [Coins, Guest, Late], schedules: [Tick] } }
    let mut inn = Inn::default();
    let people = [inn.spawn((Coins(2), Guest)), inn.spawn((Coins(3), Guest, Late)), inn.spawn((Coins(1), Late))];
    inn.run::<Tick>();
    assert_eq!(people.map(|it| inn.get::<Coins>(it).unwrap().0), [0, 0, 6]);
}

#[test]
fn types_may_come_from_macros_and_hold_expressions() {
    macro_rules! same {
        ($ty:ty) => {
            $ty
        };
    }
    #[derive(Bundle)]
    struct Pay(same!(Coins));
    type Table = [u8; if 1 < 2 { 2 } else { 3 }];
    #[system]
    extern "Rust" fn fill(#[read] coins: &same!(Coins), mut table: ResMut<same!(Table)>, f: Res<fn(u8) -> u8>) -> () {
        #![allow(clippy::unused_unit)]
        table[1] = f(coins.0 as u8);
    }
    module! { trait Bank { components: [same!(Coins)], resources: [fn(u8) -> u8 = |n| n * 2] } }
    schedule! { Tick { stage update { fill if every::<{ 3 >> 1 }> } } }
    world! { struct Game { include: [Bank], resources: [same!(Table) = [1, 1]], schedules: [Tick] } }
    let mut game = Game::default();
    game.spawn(Pay(Coins(4)));
    game.run::<Tick>();
    assert_eq!(*game.resource::<Table>(), [1, 8]);
}

#[deny(warnings)]
#[forbid(nonstandard_style, unused, clippy::all)]
mod lints {
    use ecs::prelude::*;

    #[deprecated]
    #[derive(Component, Clone, Default)]
    pub struct Mana(#[component(track)] pub u8);

    #[derive(Component, Clone)]
    pub struct Wand {
        #[deprecated]
        #[component(track)]
        pub charge: u8,
    }

    #[deprecated]
    #[derive(Relation)]
    pub struct Serves;

    #[derive(Bundle)]
    pub struct Wizard(#[expect(deprecated)] pub Mana, pub Wand);

    #[system]
    #[deprecated = "use no magic"]
    #[expect(deprecated)]
    pub fn cast(#[write] _: &mut Mana, mut casts: ResMut<u8>) {
        *casts += 1;
    }

    module! { #[allow(deprecated)] pub trait Magic { components: [Mana, Wand], relations: [Serves] } }
    schedule! { #[allow(deprecated)] pub Tick { stage update { cast } } }
    world! { pub struct Game { include: [Magic], resources: [u8], schedules: [Tick] } }

    #[test]
    #[allow(deprecated)]
    fn generated_code_trips_no_lint_and_lifts_none() {
        let mut game = Game::default();
        game.spawn(Wizard(Mana(0), Wand { charge: 0 }));
        game.run::<Tick>();
        assert_eq!(*game.resource::<u8>(), 1);
    }
}
