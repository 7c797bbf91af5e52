//! The table of codecs, and the list of targets.

use std::time::Duration;

use racing::{Work, race};

use crate::Options;
use crate::entrant::{Entrant, JOBS};

pub type Enter<'a> = (&'static str, Box<dyn FnOnce() -> Entrant<'a> + 'a>);

/// One codec on one data set, as ratios to bitcode.
pub struct Row {
    pub set: String,
    pub codec: &'static str,
    pub times: [f64; 4],
    pub size: f64,
}

#[derive(Default)]
pub struct Table {
    pub rows: Vec<Row>,
    targets: Vec<String>,
}

impl Table {
    /// Races the codecs, of which the first is bitcode, and prints their rows.
    pub fn compare(&mut self, options: &Options, set: &str, mut codecs: Vec<Enter<'_>>) {
        if self.rows.is_empty() {
            println!("| data | codec | {} | size |\n|---|---|---|---|---|---|---|", JOBS.join(" | "));
        }
        if let Some(only) = &options.only {
            codecs.retain(|(name, _)| name == only);
        }
        if codecs.is_empty() {
            return;
        }
        let (names, entrants): (Vec<_>, Vec<_>) = codecs.into_iter().map(|(name, enter)| (name, enter())).unzip();
        let sizes: Vec<_> = entrants.iter().map(|entrant| entrant.size).collect();
        let mut jobs: [Vec<Work<'_>>; 4] = Default::default();
        for entrant in entrants {
            jobs.iter_mut().zip(entrant.jobs).for_each(|(job, work)| job.push(work));
        }
        let budget = |job: &str| if job.contains(&options.job) { options.budget } else { Duration::ZERO };
        let timings: Vec<_> = jobs.iter_mut().zip(JOBS).map(|(works, job)| race(works, budget(job))).collect();
        for (index, codec) in names.into_iter().enumerate() {
            let timings = [0, 1, 2, 3].map(|job| timings[job][index]);
            let (times, size) = (timings.map(|timing| timing.ratio), sizes[index] as f64 / sizes[0] as f64);
            if index == 0 {
                let times = timings.map(|timing| format!("{:.2?}", timing.time)).join(" | ");
                println!("| {set} | {codec} | {times} | {} B |", sizes[0]);
            } else {
                println!("| | {codec} | {} | {size:.3} |", times.map(|ratio| format!("{ratio:.2}")).join(" | "));
            }
            self.rows.push(Row { set: set.into(), codec, times, size });
        }
    }

    /// Notes figures that should all be at most `limit`.
    pub fn target(&mut self, what: &str, figures: &[f64], limit: f64) {
        let verdict = if figures.iter().all(|&figure| figure <= limit) { "met" } else { "MISSED" };
        let figures: Vec<_> = figures.iter().map(|figure| format!("{figure:.2}")).collect();
        self.targets.push(format!("| {what} | {} | {limit} | {verdict} |", figures.join(", ")));
    }

    /// The geometric means of a codec's times and size, over the sets whose names start alike.
    pub fn mean(&self, sets: &str, codec: &str) -> Option<[f64; 5]> {
        let rows: Vec<_> = self.rows.iter().filter(|row| row.set.starts_with(sets) && row.codec == codec).collect();
        let logs = |column: usize| rows.iter().map(move |row| row.times.get(column).unwrap_or(&row.size).ln());
        (!rows.is_empty()).then(|| std::array::from_fn(|column| (logs(column).sum::<f64>() / rows.len() as f64).exp()))
    }

    pub fn print_targets(&self) {
        if !self.targets.is_empty() {
            println!("\n| target | measured | at most | |\n|---|---|---|---|\n{}", self.targets.join("\n"));
        }
    }
}
