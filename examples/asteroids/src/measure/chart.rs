//! The capacities as a bar chart.

use super::capacity::{Capacities, Limits};
use crate::models::Model;
use crate::text;

const WIDTH: usize = 720;
const ROW: usize = 26;
/// Where the bars start, and the length of the longest.
const LEFT: usize = 200;
const LONGEST: f64 = 410.0;

/// An SVG document with one panel per problem, each on its own linear scale from zero.
pub fn svg(results: &[Capacities], limits: Limits) -> String {
    let title = format!("Spheres simulated within {} (more is better)", text::time(limits.budget));
    let mut body = format!("<text x=\"16\" y=\"28\" font-size=\"16\" font-weight=\"bold\">{title}</text>\n");
    let mut y = 36;
    for Capacities { problem, counts } in results {
        y += ROW;
        body += &format!("<text x=\"{LEFT}\" y=\"{y}\" font-weight=\"bold\">{problem}</text>\n");
        let most = counts.iter().fold(1, |most, &count| count.max(most));
        for (model, &count) in Model::ALL.iter().zip(counts) {
            y += ROW;
            body += &bar(*model, y, LONGEST * count as f64 / most as f64, &limits.describe(count));
        }
        y += ROW / 2;
    }
    let height = y + 8;
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{height}\" \
         viewBox=\"0 0 {WIDTH} {height}\" font-family=\"sans-serif\" font-size=\"13\" fill=\"#1f2430\">\n\
         <title>{title}</title>\n<rect width=\"{WIDTH}\" height=\"{height}\" fill=\"#ffffff\"/>\n{body}</svg>\n"
    )
}

fn bar(model: Model, baseline: usize, length: f64, value: &str) -> String {
    let colour = match model {
        Model::Ecs => "#d9662b",
        Model::EcsBaseline => "#eeb08c",
        _ => "#97a3b6",
    };
    let (label, label_end, top, value_start) = (model.label(), LEFT - 10, baseline - 14, LEFT as f64 + length + 8.0);
    format!(
        "<text x=\"{label_end}\" y=\"{baseline}\" text-anchor=\"end\">{label}</text>\n\
         <rect x=\"{LEFT}\" y=\"{top}\" width=\"{length:.1}\" height=\"19\" fill=\"{colour}\"/>\n\
         <text x=\"{value_start:.1}\" y=\"{baseline}\">{value}</text>\n"
    )
}
