//! Notices a model that goes round in circles.

use hushgate_gateway::Point;

pub(super) const GOING_ROUND: &str =
    "the model kept repeating the same steps, so the task was stopped";

const LONGEST_CYCLE: usize = 6;
/// Clicks closer than this, in points, are aimed at the same thing.
const NEAR: f64 = 12.0;

/// One move, reduced to what makes it the same as another.
pub(super) enum Footprint {
    /// Mark numbers change from view to view, so pointer actions are compared by where they land.
    Pointer(Point),
    /// By the tool and its arguments.
    Other(String),
    Wait,
}

impl PartialEq for Footprint {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Pointer(a), Self::Pointer(b)) => (a.x - b.x).hypot(a.y - b.y) <= NEAR,
            (Self::Other(a), Self::Other(b)) => a == b,
            (Self::Wait, Self::Wait) => true,
            _ => false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Circling {
    No,
    TwoRounds,
    ThreeRounds,
}

#[derive(Default)]
pub(super) struct Trail(Vec<Footprint>);

impl Trail {
    /// Adds the next move, and says how many rounds of one cycle it would complete.
    pub(super) fn add(&mut self, footprint: Footprint) -> Circling {
        self.0.push(footprint);
        match (1..=LONGEST_CYCLE).map(|length| self.rounds(length)).max() {
            Some(3..) => Circling::ThreeRounds,
            Some(2) => Circling::TwoRounds,
            _ => Circling::No,
        }
    }

    /// Takes back a move that was progress after all, such as a scroll that showed more.
    pub(super) fn excuse_last(&mut self) {
        self.0.pop();
    }

    fn rounds(&self, length: usize) -> usize {
        let latest = self.0.rchunks_exact(length).next();
        let rounds = self.0.rchunks_exact(length);
        rounds.take_while(|round| Some(*round) == latest).count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn click(x: f64) -> Footprint {
        Footprint::Pointer(Point { x, y: -40.0 })
    }

    #[test]
    fn every_cycle_up_to_six_warns_at_two_rounds_and_stops_at_three() {
        for length in 1..=6_u8 {
            let mut trail = Trail::default();
            for moves in 1..=3 * length {
                // Each round misses the last by a few points, as a model's clicks do.
                let x = f64::from(moves % length) * 100.0 + f64::from(moves / length) * 3.0;
                let expected = match moves / length {
                    3 => Circling::ThreeRounds,
                    2 => Circling::TwoRounds,
                    _ => Circling::No,
                };
                assert_eq!(trail.add(click(x)), expected, "{moves} of {length}");
            }
        }
    }

    #[test]
    fn working_down_a_list_is_no_cycle() {
        let mut trail = Trail::default();
        for row in 0..10 {
            assert_eq!(trail.add(click(f64::from(row) * 30.0)), Circling::No);
            assert_eq!(trail.add(click(900.0)), Circling::No);
        }
    }
}
