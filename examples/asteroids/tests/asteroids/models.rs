use ecs_asteroids::models::Model;
use ecs_asteroids::physics::{Law, MAX_SPEED, Problem, Sphere, Vec3, scatter};

const PROBLEMS: [Problem; 3] = [Problem::Movement, Problem::Gravity(Law::Original), Problem::Gravity(Law::Newton)];
const LAWS: [Law; 2] = [Law::Original, Law::Newton];

fn after(frames: usize, model: Model, problem: Problem, spheres: &[Sphere]) -> Vec<Sphere> {
    let mut simulation = model.simulate(problem, spheres.iter().copied());
    (0..frames).for_each(|_| simulation.step());
    simulation.spheres()
}

fn seeded(problem: Problem, count: usize) -> Vec<Sphere> {
    scatter(problem, 7, 0..count).collect()
}

fn resting(position: Vec3, radius: f32) -> Sphere {
    Sphere { position, velocity: [0.0; 3], radius, mass: radius.powi(3) }
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

#[test]
fn a_seed_decides_the_spheres_however_they_are_batched() {
    let problem = Problem::Gravity(Law::Original);
    let batched: Vec<_> = scatter(problem, 7, 0..10).chain(scatter(problem, 7, 10..30)).collect();
    assert_eq!(batched, seeded(problem, 30));
    assert!(scatter(problem, 8, 0..30).all(|sphere| !batched.contains(&sphere)));
}

#[test]
fn radii_span_a_half_to_twenty_and_mass_is_their_cube() {
    let spheres = seeded(Problem::Gravity(Law::Original), 2000);
    assert!(spheres.iter().all(|s| (0.5..=20.0).contains(&s.radius) && s.mass == s.radius * s.radius * s.radius));
    assert!(spheres.iter().any(|s| s.radius < 0.6) && spheres.iter().any(|s| s.radius > 19.9));
}

#[test]
fn a_sphere_moves_by_its_velocity_and_wraps_at_each_face() {
    let sphere = |sign: f32| Sphere { velocity: [180.0 * sign; 3], ..resting([499.0 * sign; 3], 1.0) };
    let inside = Sphere { velocity: [60.0, -120.0, 0.0], ..resting([1.0, 2.0, 3.0], 1.0) };
    for model in Model::ALL {
        let moved = after(1, model, Problem::Movement, &[sphere(1.0), sphere(-1.0), inside]);
        let positions: Vec<_> = moved.iter().map(|sphere| sphere.position).collect();
        assert_eq!(positions, [[-498.0; 3], [498.0; 3], [2.0, 0.0, 3.0]], "{model:?}");
    }
}

#[test]
fn all_models_move_spheres_to_the_same_bits() {
    // The last count is enough for the tuned arrays to use threads.
    for (count, frames) in [(0, 1), (1, 700), (203, 100), (70_001, 2)] {
        let start = seeded(Problem::Movement, count);
        let expected = after(frames, Model::Boxed, Problem::Movement, &start);
        assert!(expected.iter().zip(&start).all(|(now, before)| now.position != before.position));
        for model in Model::ALL {
            let spheres = on_threads(3, || after(frames, model, Problem::Movement, &start));
            assert!(spheres == expected, "{model:?} with {count}");
        }
    }
}

/// Each sphere's change of velocity in a frame, and the sum of the sizes of its terms: the laws in
/// `f64`, sharing no code with the models.
fn reference_kicks(law: Law, spheres: &[Sphere]) -> Vec<([f64; 3], f64)> {
    let kick = |own: &Sphere| {
        let (mut kick, mut size) = ([0.0; 3], 0.0);
        for other in spheres.iter().filter(|other| other.position != own.position) {
            let (big, small) = (f64::from(own.mass), f64::from(other.mass));
            let offset = [0, 1, 2].map(|axis| f64::from(other.position[axis]) - f64::from(own.position[axis]));
            let r = (offset.iter().map(|x| x * x).sum::<f64>() + 25.0).sqrt();
            let force = if law == Law::Original { 5000.0 * (big + small) } else { 15.0 * big * small } / (r * r);
            let change = force / big / 60.0;
            kick = [0, 1, 2].map(|axis| kick[axis] + change * offset[axis] / r);
            size += change;
        }
        (kick, size)
    };
    spheres.iter().map(kick).collect()
}

#[test]
fn every_model_accelerates_by_the_stated_law() {
    for (law, count) in LAWS.into_iter().flat_map(|law| [0, 1, 2, 31, 32, 33, 130].map(|count| (law, count))) {
        let problem = Problem::Gravity(law);
        let start: Vec<_> = seeded(problem, count).iter().map(|s| resting(s.position, s.radius)).collect();
        let kicks = reference_kicks(law, &start);
        for model in Model::ALL {
            let spheres = after(1, model, problem, &start);
            assert_eq!(spheres.len(), count);
            for (sphere, (kick, size)) in spheres.iter().zip(&kicks) {
                for (&got, expected) in sphere.velocity.iter().zip(kick.map(|kick| kick.clamp(-6000.0, 6000.0))) {
                    let error = (f64::from(got) - expected).abs();
                    assert!(error <= size * 1e-5, "{model:?}, {law:?}, {count} spheres: {got}, not {expected}");
                }
            }
        }
    }
}

#[test]
fn all_models_follow_the_same_paths_under_gravity() {
    for problem in LAWS.map(Problem::Gravity) {
        let start = seeded(problem, 70);
        let [boxed, objects, arrays, baseline, ecs, tuned] = Model::ALL.map(|model| after(20, model, problem, &start));
        // Models that add the forces in the same order agree exactly; the two orders differ by rounding.
        assert!(boxed == objects && objects == arrays);
        assert!(baseline == ecs && ecs == tuned);
        for (scalar, laned) in arrays.iter().zip(&ecs) {
            assert!(
                (0..3).all(|axis| (scalar.position[axis] - laned.position[axis]).abs() < 0.01),
                "{scalar:?} {laned:?}"
            );
        }
    }
}

#[test]
fn gravity_gives_the_same_bits_on_any_number_of_threads() {
    let problem = Problem::Gravity(Law::Original);
    let start = seeded(problem, 401);
    let expected = after(2, Model::EcsBaseline, problem, &start);
    for threads in [1, 2, 5] {
        for model in [Model::Ecs, Model::TunedArrays] {
            assert!(on_threads(threads, || after(2, model, problem, &start)) == expected, "{model:?} on {threads}");
        }
    }
}

#[test]
fn coincident_spheres_stay_at_rest() {
    let start = [0.5, 0.5, 20.0].map(|radius| resting([3.0, -4.0, 5.0], radius));
    for problem in PROBLEMS {
        for model in Model::ALL {
            assert_eq!(after(3, model, problem, &start), start, "{model:?}, {problem}");
        }
    }
}

#[test]
fn a_close_encounter_cannot_throw_a_sphere_out_of_the_cube() {
    let start = [resting([495.0, 0.0, 0.0], 0.5), resting([499.0, 0.0, 0.0], 20.0)];
    for model in Model::ALL {
        let mut simulation = model.simulate(Problem::Gravity(Law::Original), start);
        simulation.step();
        assert_eq!(simulation.spheres()[0].velocity[0], MAX_SPEED);
        for _ in 0..200 {
            assert!(simulation.spheres().iter().all(|sphere| sphere.position[0].abs() <= 500.0), "{model:?}");
            simulation.step();
        }
    }
}

#[test]
fn spheres_added_later_are_simulated_like_the_first() {
    for problem in PROBLEMS {
        for model in Model::ALL {
            let mut simulation = model.seeded(problem, 7, 30);
            simulation.step();
            let mut all = simulation.spheres();
            all.extend(scatter(problem, 7, 30..80));
            simulation.add(&mut scatter(problem, 7, 30..80));
            simulation.step();
            assert!(simulation.spheres() == after(1, model, problem, &all), "{model:?}, {problem}");
        }
    }
}
