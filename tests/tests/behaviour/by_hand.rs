//! A system is still a function.

use ecs::prelude::*;

#[derive(Component)]
struct Health(i32);
struct Poison(i32);
struct Deaths(u32);
#[derive(Debug, PartialEq)]
struct Died(u32);

#[system]
fn poison(
    #[write] mut health: Mut<Health>,
    strength: Res<Poison>,
    mut deaths: ResMut<Deaths>,
    mut doses: Local<u32>,
    mut died: EventWriter<Died>,
) {
    health.0 -= strength.0;
    *doses += 1;
    if health.0 <= 0 {
        deaths.0 += 1;
        died.send(Died(*doses));
    }
}

#[system]
fn total(all: Query<&Health>, mut out: Ctx<i32>) {
    *out = all.iter().map(|health| health.0).sum();
}

#[test]
fn parameters_can_be_made_from_plain_references() {
    let (mut health, mut deaths, mut doses, mut sent) = (Health(5), Deaths(0), 0, Vec::new());
    for _ in 0..2 {
        let (deaths, doses, sent) = (ResMut::new(&mut deaths), Local::new(&mut doses), EventWriter::new(&mut sent));
        poison(Mut::new(&mut health), Res::new(&Poison(3)), deaths, doses, sent);
    }
    assert_eq!((health.0, deaths.0, sent), (-1, 1, vec![Died(2)]));
}

#[test]
fn a_query_of_a_world_fits_a_query_parameter() {
    world! { struct Bench { components: [Health] } }
    let (mut bench, mut sum) = (Bench::default(), 0);
    bench.spawn_batch([Health(1), Health(2)]);
    total(bench.query(), Ctx::new(&mut sum));
    assert_eq!(sum, 3);
}
