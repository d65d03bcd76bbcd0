//! Programs that are one step from a refused one.

use ecs::prelude::*;

#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct Health(i32);
#[derive(Component, Clone)]
struct Ally;
#[derive(Component, Clone)]
struct Shield(i32);

/// Runs a stage once over an ally with 10 health and a shield of 3, and a foe with 20 health.
/// Gives both healths and the `i32` resource.
macro_rules! outcome {
    ($($stage:tt)*) => {{
        schedule! { Tick { $($stage)* } }
        world! { struct Game { components: [Health, Ally, Shield], resources: [i32], events: [u8], schedules: [Tick] } }
        let mut game = Game::default();
        let entities = [game.spawn((Health(10), Ally, Shield(3))), game.spawn(Health(20))];
        game.run::<Tick>();
        (entities.map(|entity| game.get::<Health>(entity).unwrap().0), *game.resource::<i32>())
    }};
}

#[system]
fn double(#[write] health: &mut Health) {
    health.0 *= 2;
}

#[system]
fn sum(#[read] health: &Health, mut total: ResMut<i32>) {
    *total += health.0;
}

#[system]
#[filter(With<Ally>)]
fn heal(#[write] health: &mut Health) {
    health.0 += 1;
}

#[system]
#[filter(Without<Ally>)]
fn hurt(#[write] health: &mut Health) {
    health.0 -= 1;
}

#[test]
fn a_conflict_is_settled_by_an_arrow_a_stage_or_listed_order() {
    assert_eq!(outcome!(stage a { sum -> double }), ([20, 40], 30));
    assert_eq!(outcome!(stage a { sum, double -> sum }), ([20, 40], 60));
    assert_eq!(outcome!(stage a { double } stage b { sum }), ([20, 40], 60));
    assert_eq!(outcome!(stage a in order { sum, double }), ([20, 40], 30));
}

#[test]
fn order_through_a_third_system_settles_a_conflict() {
    #[system]
    fn between() {}
    assert_eq!(outcome!(stage a { between -> sum, double -> between }), ([20, 40], 60));
}

#[test]
fn an_arrow_to_a_set_orders_all_of_it() {
    schedule! { set Combat { heal, hurt } }
    assert_eq!(outcome!(stage a { double, Combat -> double }), ([22, 38], 0));
}

#[test]
fn a_diamond_is_no_cycle() {
    assert_eq!(outcome!(stage a { double -> heal -> sum, double -> hurt -> sum }), ([21, 39], 60));
}

#[test]
fn writers_of_disjoint_entities_need_no_order() {
    assert_eq!(outcome!(stage a { heal, hurt }), ([11, 19], 0));
}

#[test]
fn a_required_parameter_parts_a_writer_from_one_that_excludes_it() {
    #[system]
    fn guard(#[read] shield: &Shield, #[write] health: &mut Health) {
        health.0 += shield.0;
    }
    #[system]
    #[filter(Without<Shield>)]
    fn expose(#[write] health: &mut Health) {
        health.0 = 0;
    }
    assert_eq!(outcome!(stage a { guard, expose }), ([13, 0], 0));
}

#[test]
fn a_system_may_write_some_entities_and_query_the_others() {
    #[system]
    #[filter(With<Ally>)]
    fn drain(#[write] own: &mut Health, mut foes: Query<&mut Health, Without<Ally>>) {
        foes.for_each(|foe| own.0 += std::mem::take(&mut foe.0));
    }
    assert_eq!(outcome!(stage a { drain }), ([30, 0], 0));
}

#[test]
fn a_component_may_be_read_twice() {
    type Life = Health;
    #[system]
    fn square(#[read] a: &Health, #[read] b: &Life, all: Query<&Health>, mut total: ResMut<i32>) {
        *total += a.0 * b.0 + all.count() as i32;
    }
    assert_eq!(outcome!(stage a { square }), ([10, 20], 504));
}

#[test]
fn presence_filters_conflict_with_no_writer() {
    #[system]
    fn count(living: Query<Entity, With<Health>>, mut total: ResMut<i32>) {
        *total = living.count() as i32;
    }
    assert_eq!(outcome!(stage a { count, double }), ([20, 40], 2));
}

#[test]
fn a_system_may_observe_what_it_writes() {
    #[system]
    fn clamp(
        #[write]
        #[filter(Changed)]
        health: &mut Health,
    ) {
        health.0 = health.0.min(15);
    }
    assert_eq!(outcome!(stage a { clamp }), ([10, 15], 0));
}

#[test]
fn an_optional_or_alternative_component_may_be_excluded() {
    #[system]
    #[filter(Without<Shield>, Or<(With<Shield>, Without<Ally>)>)]
    fn bare(#[read] shield: Option<&Shield>, #[write] health: &mut Health) {
        health.0 = shield.map_or(-1, |shield| shield.0);
    }
    assert_eq!(outcome!(stage a { bare }), ([10, -1], 0));
}

#[test]
fn senders_of_one_event_need_no_order() {
    #[system]
    fn send<const N: u8>(mut events: EventWriter<u8>) {
        events.send(N);
    }
    #[system]
    fn receive(mut events: EventReader<u8>, mut total: ResMut<i32>) {
        *total = events.read().fold(0, |digits, &digit| digits * 10 + i32::from(digit));
    }
    assert_eq!(outcome!(stage a { (send::<4>, send::<2>) -> receive }).1, 42);
}

#[test]
fn a_condition_may_keep_state_of_its_own() {
    #[system]
    fn is_first(mut asked: Local<bool>) -> bool {
        !std::mem::replace(&mut asked, true)
    }
    assert_eq!(outcome!(stage a { heal if is_first, hurt if !is_first }), ([11, 20], 0));
}

#[test]
fn a_parallel_system_may_take_what_is_shared() {
    #[system(parallel(grain = 1))]
    fn fortify(#[write] health: &mut Health, shields: Query<&Shield>, bonus: Res<i32>, _: EventWriter<u8>) {
        health.0 += shields.single().unwrap().0 + *bonus;
    }
    assert_eq!(outcome!(stage a { fortify }), ([13, 23], 0));
}

#[test]
fn a_reading_query_may_go_to_a_scoped_thread() {
    #[system]
    fn sum_aside(all: Query<&Health>, mut total: ResMut<i32>) {
        *total = std::thread::scope(|scope| scope.spawn(move || all.iter().map(|it| it.0).sum()).join().unwrap());
    }
    assert_eq!(outcome!(stage a { sum_aside }).1, 30);
}

#[test]
fn a_group_is_joined_through_commands_while_iterating() {
    #[system]
    fn enlist(entity: Entity, #[read] _: &Health, mut commands: Commands<Game>) {
        commands.insert(entity, Ally);
    }
    schedule! { Tick { stage a { enlist } } }
    world! { struct Game { components: [Health, Ally], groups: [(Health, Ally)], schedules: [Tick] } }
    let mut game = Game::default();
    game.spawn_batch([Health(1), Health(2)]);
    game.run::<Tick>();
    assert_eq!(game.group::<(Health, Ally)>().len(), 2);
}

#[test]
fn state_that_is_not_clone_may_be_transient_or_belong_to_a_view() {
    #[derive(Default)]
    struct Cache(u32);
    #[system]
    fn draw(mut frames: Local<Cache>) {
        frames.0 += 1;
    }
    schedule! { Draw { stage a { draw } } }
    world! { #[derive(Clone)] struct Game { resources: [Transient<Cache>], views: [Draw] } }
    let mut game = Game::default();
    let cache: &mut Cache = game.resource_mut::<Transient<Cache>>().into_inner();
    cache.0 = 7;
    let copy = game.clone();
    let cache: &Cache = copy.resource::<Transient<Cache>>();
    assert_eq!(cache.0, 0);
}
