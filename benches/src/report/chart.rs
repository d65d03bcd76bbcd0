//! SVG charts, on logarithmic axes.

use super::table::three_digits;
use super::{Pick, Row, Unit};
use crate::LIBRARIES;
use crate::harness::{CHANGED, Measurement};
use crate::workload::delta::SHARES;

const WIDTH: f64 = 980.0;
const MARGIN: f64 = 40.0;
const INK: &str = "#222";
const GRID: &str = "#ddd";
const MET: &str = "#0072b2";
const MISSED: &str = "#d55e00";
const NO_GOAL: &str = "#999";
const SERIES: [&str; 8] = [NO_GOAL, MET, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", MISSED, INK];

/// A bar per row, from 1x to its ratio, with a tick at its target.
pub fn ratio_chart(rows: &[Row]) -> String {
    const LABELS: f64 = 480.0;
    const ROW: f64 = 20.0;
    let rows: Vec<_> = rows.iter().filter_map(|row| Some((row, row.ratio()?))).collect();
    let values = rows.iter().flat_map(|(row, ratio)| [*ratio, row.target.goal.ratio().unwrap_or(1.0)]);
    let x = LogAxis::new(values.chain([1.0]), LABELS + 60.0, WIDTH - MARGIN);
    let bottom = MARGIN + ROW * rows.len() as f64;

    let mut svg =
        Svg::new("Our speed as a multiple of theirs. Ticks mark targets: blue rows meet them, orange rows miss.");
    for decade in x.decades() {
        svg.line((x.at(decade), MARGIN), (x.at(decade), bottom), GRID, 1.0);
        svg.text((x.at(decade), bottom + 14.0), "middle", INK, &format!("{decade}x"));
    }
    for (i, (row, ratio)) in rows.into_iter().enumerate() {
        let y = MARGIN + ROW * (i as f64 + 0.5);
        let color = row.is_met().map_or(NO_GOAL, |met| if met { MET } else { MISSED });
        svg.text((LABELS - 10.0, y), "end", INK, &format!("{} vs {}", row.target.title(), row.target.against()));
        svg.text((LABELS + 45.0, y), "end", color, &format!("{}x", three_digits(ratio)));
        svg.line((x.at(1.0), y), (x.at(ratio), y), color, ROW - 8.0);
        if let Some(goal) = row.target.goal.ratio() {
            svg.line((x.at(goal), y - 8.0), (x.at(goal), y + 8.0), INK, 2.0);
        }
    }
    svg.finish(bottom + MARGIN)
}

/// The time of a tick against the changed share: each library's best form, and Bevy's filter.
pub fn share_chart(results: &[Measurement]) -> String {
    const BOTTOM: f64 = 440.0;
    let (left, right) = (2.0 * MARGIN, WIDTH - 4.0 * MARGIN);
    let curve = |pick: Pick| {
        let points = SHARES.iter().filter_map(|delta| {
            Some((100.0 * delta.writes as f64 / delta.entities as f64, pick.best(delta.name, results)?.value))
        });
        (pick.label(), points.collect::<Vec<_>>())
    };
    let picks = LIBRARIES.iter().map(|library| Pick::library(library.name, library.name));
    let picks = picks.chain([Pick::library("bevy Changed", "bevy").with(CHANGED)]);
    let curves: Vec<_> = picks.map(curve).filter(|(_, points)| !points.is_empty()).collect();

    let mut svg = Svg::new("Time to write and observe, against the changed share of 100k entities.");
    if curves.is_empty() {
        return svg.finish(MARGIN);
    }
    let points = || curves.iter().flat_map(|(_, points)| points);
    let x = LogAxis::new(points().map(|point| point.0), left, right);
    let y = LogAxis::new(points().map(|point| point.1), BOTTOM, MARGIN);
    for share in x.decades() {
        svg.line((x.at(share), MARGIN), (x.at(share), BOTTOM), GRID, 1.0);
        svg.text((x.at(share), BOTTOM + 14.0), "middle", INK, &format!("{share}%"));
    }
    for time in y.decades() {
        svg.line((left, y.at(time)), (right, y.at(time)), GRID, 1.0);
        svg.text((left - 8.0, y.at(time)), "end", INK, &Unit::Nanoseconds.format(time));
    }
    for (i, ((label, points), color)) in curves.iter().zip(SERIES.iter().cycle()).enumerate() {
        for [from, to] in points.array_windows() {
            svg.line((x.at(from.0), y.at(from.1)), (x.at(to.0), y.at(to.1)), color, 2.5);
        }
        svg.text((right + 16.0, MARGIN + 20.0 * i as f64), "start", color, label);
    }
    svg.finish(BOTTOM + MARGIN)
}

/// Maps whole powers of ten onto a span of pixels.
struct LogAxis {
    low: i32,
    high: i32,
    from: f64,
    to: f64,
}

impl LogAxis {
    /// The narrowest axis that holds `values`, which must be positive and not empty.
    fn new(values: impl Iterator<Item = f64>, from: f64, to: f64) -> Self {
        let (low, high) = values.map(f64::log10).fold((i32::MAX, i32::MIN), |(low, high), exponent| {
            (low.min(exponent.floor() as i32), high.max(exponent.ceil() as i32))
        });
        Self { low, high: high.max(low + 1), from, to }
    }

    fn at(&self, value: f64) -> f64 {
        self.from + (self.to - self.from) * (value.log10() - f64::from(self.low)) / f64::from(self.high - self.low)
    }

    fn decades(&self) -> impl Iterator<Item = f64> {
        (self.low..=self.high).map(|exponent| 10f64.powi(exponent))
    }
}

struct Svg(String);

impl Svg {
    fn new(title: &str) -> Self {
        let mut svg = Self(String::new());
        svg.text((WIDTH / 2.0, 16.0), "middle", INK, title);
        svg
    }

    fn line(&mut self, (x1, y1): (f64, f64), (x2, y2): (f64, f64), color: &str, width: f64) {
        let ends = format!("x1='{x1:.1}' y1='{y1:.1}' x2='{x2:.1}' y2='{y2:.1}'");
        self.0 += &format!("<line {ends} stroke='{color}' stroke-width='{width}'/>\n");
    }

    fn text(&mut self, (x, y): (f64, f64), anchor: &str, color: &str, text: &str) {
        let text = text.replace('`', "").replace('&', "&amp;").replace('<', "&lt;");
        self.0 += &format!("<text x='{x:.1}' y='{y:.1}' dy='4' text-anchor='{anchor}' fill='{color}'>{text}</text>\n");
    }

    fn finish(self, height: f64) -> String {
        format!(
            "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {WIDTH} {height}' font-family='sans-serif' \
             font-size='12'>\n<rect width='100%' height='100%' fill='white'/>\n{}</svg>\n",
            self.0
        )
    }
}
