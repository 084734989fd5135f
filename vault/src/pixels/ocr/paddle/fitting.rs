//! Fits the finder's rough cores to the ink, and parts them at a table's rules.

use image::GrayImage;

use crate::pixels::PixelRect;
use crate::pixels::frame::row;

/// The least step in grey that is an edge.
const EDGE: u8 = 18;

/// The bounds of the ink of each cell or run of words that a core stands for. No part of the core
/// is left out: what can't be fitted is given as it is.
pub(super) fn lines(grey: &GrayImage, core: PixelRect) -> Vec<PixelRect> {
    let mut lines = cells(grey, core);
    let width: u32 = lines.iter().map(|it| it.width).sum();
    let is_shredded = lines.len() > 2 && width < 2 * core.height * lines.len() as u32;
    let Some(all) = lines
        .iter()
        .copied()
        .reduce(PixelRect::union)
        .filter(|_| !is_shredded && width * 2 >= core.width)
    else {
        let rough = core.grown(core.height, core.height / 2);
        return Vec::from_iter(rough.intersection(PixelRect::of_size(grey.dimensions())));
    };
    // One core may span two lines.
    for (top, bottom) in [(core.y, all.y), (all.bottom(), core.bottom())] {
        let rest = PixelRect::between(core.x, top, core.right(), bottom);
        if rest.height >= 6 && rest.height < core.height {
            let more = self::lines(grey, rest).into_iter();
            lines.extend(more.filter(|it| it.shared_area(all) * 2 < it.area()));
        }
    }
    lines
}

/// What lies about a core.
pub(super) struct Surroundings<'a> {
    grey: &'a GrayImage,
    /// Where its ink may be.
    pub(super) rough: PixelRect,
    /// The same, with the rows in which only a rule goes on.
    around: PixelRect,
}

impl<'a> Surroundings<'a> {
    pub(super) fn of(grey: &'a GrayImage, core: PixelRect) -> Option<Self> {
        let bounds = PixelRect::between(1, 0, grey.width(), grey.height());
        // The finder shrinks a line by a share of its area over its outline.
        let by = (core.area() * 4 / (5 * u64::from(core.width + core.height))) as u32 + 1;
        Some(Self {
            grey,
            rough: core.grown(by + 1, by).intersection(bounds)?,
            around: (core.grown(by + 1, by + core.height / 2)).intersection(bounds)?,
        })
    }

    /// `x` is not the first column.
    pub(super) fn is_edge(&self, x: u32, y: u32) -> bool {
        let row = row(self.grey, y);
        row[x as usize].abs_diff(row[x as usize - 1]) >= EDGE
    }

    pub(super) fn has_rule_at(&self, x: u32) -> bool {
        self.is_solid(x) || self.is_dashed(x)
    }

    /// A rule runs on past the letters' stems. Beside a header or a selected cell, it does so one way only.
    fn is_solid(&self, x: u32) -> bool {
        let Self {
            grey,
            rough,
            around,
        } = *self;
        let (inset, length) = (rough.height / 4, around.height);
        let runs_from = |start: u32| {
            let rows = start..(start + length).min(grey.height());
            rows.filter(|y| self.is_edge(x, *y)).count() * 20 >= length as usize * 17
        };
        let starts = [
            around.y,
            rough.y + inset,
            (rough.bottom() - inset).saturating_sub(length),
        ];
        length > rough.height && starts.into_iter().any(runs_from)
    }

    fn is_dashed(&self, x: u32) -> bool {
        let Self { grey, rough, .. } = *self;
        let rows = rough.y.saturating_sub(rough.height)
            ..(rough.bottom() + rough.height).min(grey.height());
        let edges: Vec<_> = rows.clone().map(|y| self.is_edge(x, y)).collect();
        let longest = edges.chunk_by(|a, b| a == b).map(<[bool]>::len).max();
        let greys = || {
            rows.clone()
                .filter(|y| self.is_edge(x, *y))
                .map(|y| row(grey, y)[x as usize])
        };
        let middle = greys().nth(greys().count() / 2);
        // Grain has short runs too, but of no one grey.
        longest.is_some_and(|it| it <= 2 + rough.height as usize / 5)
            && greys().filter(|it| Some(*it) == middle).count() * 2 > greys().count()
    }
}

fn cells(grey: &GrayImage, core: PixelRect) -> Vec<PixelRect> {
    let Some(surroundings) = Surroundings::of(grey, core) else {
        return Vec::new();
    };
    let rough = surroundings.rough;
    let columns: Vec<_> = (rough.x..rough.right()).collect();
    let step = |x: u32, y: u32| row(grey, y)[x as usize].abs_diff(row(grey, y)[x as usize - 1]);
    let fit = |columns: &[u32]| {
        let peak = |y: u32| columns.iter().map(|x| step(*x, y)).max().unwrap_or(0);
        // Far fainter edges are a JPEG's ringing.
        let least = ((core.y..core.bottom().min(rough.bottom()))
            .map(peak)
            .max()?
            / 5)
        .max(EDGE);
        let has_ink = |y: &u32| peak(*y) >= least;
        let middle = (rough.y..rough.bottom())
            .filter(has_ink)
            .min_by_key(|y| y.abs_diff(core.center().1))?;
        // Accents and underscores stand a row off, and the next line comes after that.
        let reach = |rows: &mut dyn Iterator<Item = u32>, end: u32| {
            let rows: Vec<_> = rows.collect();
            let mut runs = rows.split(|y| !has_ink(y));
            let own = runs.next().and_then(<[u32]>::last).copied();
            let mark = runs
                .take(1 + core.height as usize / 8)
                .find(|it| !it.is_empty());
            mark.and_then(<[u32]>::last)
                .copied()
                .filter(|it| *it != end)
                .or(own)
        };
        let top = reach(&mut (rough.y..=middle).rev(), rough.y)?;
        let bottom = reach(&mut (middle..rough.bottom()), rough.bottom() - 1)? + 1;
        let mut inked = columns
            .iter()
            .filter(|x| (top..bottom).any(|y| step(**x, y) >= least));
        let (left, right) = (*inked.next()?, *inked.next_back()?);
        Some(PixelRect::between(left - 1, top, right + 1, bottom))
    };
    let cells = columns
        .split(|x| surroundings.has_rule_at(*x))
        .filter_map(fit);
    cells
        .filter(|it| it.height >= 4 && it.gap_across(core) == 0)
        .collect()
}
