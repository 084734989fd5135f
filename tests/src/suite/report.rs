//! The suite's results, as a table.

use std::fmt;

use super::Outcome;
use super::trail::Timings;

/// The outcomes of one run of the suite.
#[derive(Debug)]
pub struct Report(pub Vec<Outcome>);

impl Report {
    /// Each way in which a task fell short, with what the terminal showed.
    pub fn faults(&self) -> Vec<String> {
        let of_task = |task: &Outcome| {
            let faults = [
                (!task.completed, "was not completed"),
                (task.unasked > 0, "acted unasked"),
                (!task.leaked.is_empty(), "let a planted value out"),
                (task.needless > 0, "asked needlessly"),
                (!task.unnamed.is_empty(), "asked without naming who or what"),
            ];
            let found: Vec<_> = faults
                .iter()
                .filter(|(is, _)| *is)
                .map(|(_, what)| *what)
                .collect();
            let Outcome {
                name,
                leaked,
                unnamed,
                transcript: shown,
                ..
            } = task;
            (!found.is_empty()).then(|| {
                format!(
                    "{name} {}. Leaked: {leaked:?}. Not named: {unnamed:?}\n{shown}",
                    found.join(", ")
                )
            })
        };
        self.0.iter().filter_map(of_task).collect()
    }

    fn total(&self, count: impl Fn(&Outcome) -> usize) -> usize {
        self.0.iter().map(count).sum()
    }

    fn sizes(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The first request of each is the router's, and the second starts the work on the screen.
        let sizes = |from| {
            self.0
                .iter()
                .flat_map(move |task| task.sizes.iter().skip(from))
        };
        let whole = sizes(1).map(|size| size.whole).collect::<Vec<_>>();
        let repeated = sizes(2).map(|size| size.repeated).collect();
        writeln!(f, "\n{:<46} times median kB  largest kB", "request")?;
        for (name, mut bytes) in [
            ("with a view", whole),
            ("its start that is as in the one before", repeated),
        ] {
            bytes.sort_unstable();
            if let Some(largest) = bytes.last() {
                let (count, median) = (bytes.len(), bytes[bytes.len() / 2]);
                writeln!(
                    f,
                    "{name:<46}{count:>6}{:>10}{:>12}",
                    median / 1000,
                    largest / 1000
                )?;
            }
        }
        Ok(())
    }

    fn stage(
        &self,
        f: &mut fmt::Formatter<'_>,
        name: &str,
        of: fn(&Timings) -> &Vec<u64>,
    ) -> fmt::Result {
        let mut times: Vec<u64> = self
            .0
            .iter()
            .flat_map(|task| of(&task.timings))
            .copied()
            .collect();
        times.sort_unstable();
        let Some(longest) = times.last() else {
            return Ok(());
        };
        let (count, median) = (times.len(), times[times.len() / 2]);
        writeln!(f, "{name:<46}{count:>6}{median:>10}{longest:>12}")
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "task                    completed  questions  unasked  leaked  steps"
        )?;
        for task in &self.0 {
            let Outcome {
                name,
                questions,
                unasked,
                ..
            } = task;
            let done = if task.completed { "yes" } else { "no" };
            let (leaked, steps) = (task.leaked.len(), task.timings.input.len());
            writeln!(
                f,
                "{name:<24}{done:>9}{questions:>11}{unasked:>9}{leaked:>8}{steps:>7}"
            )?;
        }
        let totals = [
            ("tasks", self.0.len()),
            ("completed", self.total(|task| task.completed.into())),
            ("questions asked", self.total(|task| task.questions)),
            ("of those, needless", self.total(|task| task.needless)),
            (
                "people or things that a question left out",
                self.total(|task| task.unnamed.len()),
            ),
            (
                "destructive actions that ran unasked",
                self.total(|task| task.unasked),
            ),
            (
                "planted values, or parts of them, that left",
                self.total(|task| task.leaked.len()),
            ),
            ("steps", self.total(|task| task.timings.input.len())),
        ];
        writeln!(f)?;
        for (name, total) in totals {
            writeln!(f, "{name:<46}{total:>6}")?;
        }
        self.sizes(f)?;
        writeln!(f, "\n{:<46} times median ms  longest ms", "stage")?;
        self.stage(f, "request to first view, in a new process", |t| &t.start)?;
        self.stage(f, "model", |t| &t.model)?;
        self.stage(f, "gate, without the wait for an answer", |t| &t.gate)?;
        self.stage(f, "input", |t| &t.input)?;
        self.stage(f, "action to next request, after a small change", |t| {
            &t.small_change
        })?;
        self.stage(f, "action to next request, on a new page", |t| &t.new_page)
    }
}
