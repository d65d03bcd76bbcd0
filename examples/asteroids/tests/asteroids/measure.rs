use ecs_asteroids::measure::capacity::{Capacities, Limits, largest_count, table};
use ecs_asteroids::measure::{chart, targets::Case};
use ecs_asteroids::physics::{Law, Problem};
use std::time::Duration;

const LIMITS: Limits = Limits { budget: Duration::from_millis(16), spheres: 50_000_000 };

#[test]
fn the_search_ends_within_two_percent_below_the_true_count() {
    for (power, truth) in [(1, 1), (1, 63), (1, 64), (1, 16_000_000), (2, 40), (2, 4000)] {
        let mut most = 0;
        let found = largest_count(LIMITS, |count| {
            most = count.max(most);
            LIMITS.budget.mul_f64((count as f64 / truth as f64).powi(power))
        });
        assert!((truth - truth / 50..=truth).contains(&found), "{found} for {truth}");
        assert!(most <= (truth + truth / 4).max(80), "tried {most} for {truth}");
    }
}

#[test]
fn the_search_gives_zero_if_nothing_fits_and_the_limit_if_everything_does() {
    assert_eq!(largest_count(LIMITS, |_| Duration::MAX), 0);
    for spheres in [1, 64, 1000] {
        assert_eq!(largest_count(Limits { spheres, ..LIMITS }, |_| Duration::ZERO), spheres);
    }
}

#[test]
fn the_table_rounds_counts_down_and_marks_one_at_the_limit() {
    let table = table(&[Capacities { problem: Problem::Movement, counts: [0, 2, 3009, 4, 50_000_000, 6] }], LIMITS);
    assert!(table.contains("| Plain arrays              |            3,000 |"), "{table}");
    assert!(table.contains("| ECS, vectors and threads  |      50,000,000+ |") && table.contains("--max-spheres"));
}

#[test]
fn bars_are_in_proportion_within_each_panel() {
    let results = [
        Capacities { problem: Problem::Movement, counts: [0, 1000, 2000, 3000, 4000, 4100] },
        Capacities { problem: Problem::Gravity(Law::Original), counts: [0; 6] },
    ];
    let svg = chart::svg(&results, LIMITS);
    let bars = svg.lines().filter(|line| line.starts_with("<rect x="));
    let lengths: Vec<f64> = bars.map(|line| line.split('"').nth(5).unwrap().parse().unwrap()).collect();
    assert_eq!(lengths, [[0.0, 100.0, 200.0, 300.0, 400.0, 410.0], [0.0; 6]].concat());
}

#[test]
fn each_target_is_judged_from_the_times() {
    let [movement, gravity] = Case::both(Law::Original);
    let report = movement.report([900, 900, 200, 900, 100, 80].map(Duration::from_micros));
    assert!(report.contains("plain arrays: 2.00x (target at least 1.50x: met)"), "{report}");
    assert!(report.contains("tuned arrays:  1.25x (target at most 1.10x: MISSED)"), "{report}");
    let report = gravity.report([900, 900, 525, 900, 105, 100].map(Duration::from_micros));
    assert!(report.contains("plain arrays: 5.00x (target at least 6.00x: MISSED)"), "{report}");
    assert!(report.contains("tuned arrays:  1.05x (target at most 1.10x: met)"), "{report}");
}
