//! Times every case, prints the table of ratios and writes the charts.

use ecs_benches::harness::{self, Options};
use ecs_benches::report::{self, Unit};
use ecs_benches::{LIBRARIES, targets};
use std::path::Path;
use std::{fs, io};

fn main() -> io::Result<()> {
    harness::keep_heap_warm();
    let options = Options::from_args(LIBRARIES);
    if options.check_only {
        println!("checksums agree in {} cases", harness::check(LIBRARIES, &options));
        return Ok(());
    }

    let results = harness::time(LIBRARIES, &options);
    if results.is_empty() {
        return Ok(());
    }
    let rows = report::rows(targets::SPEED, &results);
    let cases = report::case_table(&results, Unit::Nanoseconds);
    let ratios = report::ratio_table(&rows, Unit::Nanoseconds);
    println!("\n{cases}\n{ratios}");

    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("ecs-benches");
    fs::create_dir_all(&folder)?;
    fs::write(folder.join("cases.md"), cases)?;
    fs::write(folder.join("ratios.md"), ratios)?;
    fs::write(folder.join("ratios.svg"), report::ratio_chart(&rows))?;
    fs::write(folder.join("changed-share.svg"), report::share_chart(&results))?;
    println!("Tables and charts are in {}", folder.display());
    Ok(())
}
