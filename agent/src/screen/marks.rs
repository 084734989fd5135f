//! Numbers and a grid on the user's own screen, to point with by voice.

use anyhow::{Context as _, ensure};
use hushgate_desktop::{Area, Element, Point, Window};

use super::Screen;
use super::landing::Spot;

const MOST_NUMBERS: usize = 300;
/// With fewer controls than this, the app tells of little but its frame.
const FEWEST_CONTROLS: usize = 4;
const SIDE: usize = 3;
const LINE: f64 = 2.0;

pub(super) enum Marks {
    Numbers(Window, Vec<Element>),
    Grid(Window, Area),
}

fn cell(grid: Area, number: usize) -> Option<Area> {
    let (place, width, height) = (
        number.checked_sub(1).filter(|it| *it < SIDE * SIDE)?,
        grid.width / SIDE as f64,
        grid.height / SIDE as f64,
    );
    Some(Area::new(
        grid.x + width * (place % SIDE) as f64,
        grid.y + height * (place / SIDE) as f64,
        width,
        height,
    ))
}

pub(super) fn named(element: &Element) -> String {
    let role = Some(element.role)
        .filter(|it| *it != hushgate_policy::Role::Text)
        .map(|it| it.as_str().replace('_', " "));
    let label = if element.label.is_empty() {
        "an unnamed"
    } else {
        &element.label
    };
    format!("{label} {}", role.unwrap_or_default())
        .trim_end()
        .to_owned()
}

impl Screen {
    /// Numbers what can be clicked in the front window, and says how many there are.
    pub(super) fn show_numbers(&mut self) -> anyhow::Result<usize> {
        let window = self.front_window()?;
        let mut elements = self.clickable(&window)?;
        elements.truncate(MOST_NUMBERS);
        let count = elements.len();
        self.show(Marks::Numbers(window, elements)).map(|()| count)
    }

    /// The controls, and where the app names hardly any, the words that it draws.
    pub(super) fn clickable(&mut self, window: &Window) -> anyhow::Result<Vec<Element>> {
        let mut elements = self.desktop.controls(window)?;
        if elements.len() < FEWEST_CONTROLS {
            let mut lines = self.read_pixels(window)?;
            lines.retain(|(_, area)| !elements.iter().any(|it| it.area.contains(area.center())));
            elements.extend(lines.into_iter().map(|(label, area)| {
                let mut element = Element::text(area);
                element.label = label;
                element
            }));
        }
        Ok(elements)
    }

    /// With a number, it narrows the grid to that square.
    pub(super) fn show_grid(&mut self, square: Option<usize>) -> anyhow::Result<()> {
        let marks = match (square, self.marks.take()) {
            (Some(number), Some(Marks::Grid(window, grid))) => Marks::Grid(
                window,
                cell(grid, number).context("the grid's squares are 1 to 9")?,
            ),
            _ => self
                .front_window()
                .map(|window| Marks::Grid(window.clone(), window.area))?,
        };
        self.show(marks)
    }

    pub(super) fn show(&mut self, marks: Marks) -> anyhow::Result<()> {
        let corner = |area: Area| Point {
            x: area.x,
            y: area.y,
        };
        let (areas, lines): (Vec<_>, Vec<_>) = match &marks {
            Marks::Numbers(_, elements) => {
                (elements.iter().map(|it| it.area).collect(), Vec::new())
            }
            Marks::Grid(_, grid) => {
                let lines = (0..=SIDE)
                    .map(|at| at as f64 / SIDE as f64)
                    .flat_map(|share| {
                        [
                            Area {
                                x: grid.x + (grid.width - LINE) * share,
                                width: LINE,
                                ..*grid
                            },
                            Area {
                                y: grid.y + (grid.height - LINE) * share,
                                height: LINE,
                                ..*grid
                            },
                        ]
                    });
                (
                    (1..).map_while(|number| cell(*grid, number)).collect(),
                    lines.collect(),
                )
            }
        };
        self.desktop.mark(
            &Vec::from_iter((1..).zip(areas.into_iter().map(corner))),
            &lines,
        )?;
        self.marks = Some(marks);
        Ok(())
    }

    /// A capture would show them, and the next action makes them stale.
    pub(crate) fn hide_marks(&mut self) -> anyhow::Result<()> {
        if self.marks.take().is_some() {
            self.desktop.mark(&[], &[])?;
        }
        Ok(())
    }

    pub(crate) fn shows_a_grid(&self) -> bool {
        matches!(self.marks, Some(Marks::Grid(..)))
    }

    /// Each numbered control, with where in its window it is.
    pub(crate) fn choices(&self) -> Vec<String> {
        let Some(Marks::Numbers(window, elements)) = &self.marks else {
            return Vec::new();
        };
        let third =
            |at: f64, start: f64, length: f64| (((at - start) / length * 3.0) as usize).min(2);
        let choice = |(number, it): (usize, &Element)| {
            let (at, whole) = (it.area.center(), window.area);
            let place = [
                ["top", "middle", "bottom"][third(at.y, whole.y, whole.height)],
                ["left", "centre", "right"][third(at.x, whole.x, whole.width)],
            ];
            format!("{number}, {} at the {}", named(it), place.join(" "))
        };
        (1..).zip(elements).map(choice).collect()
    }

    /// What a number stands for, or `None` if no marks are shown. 0 is the middle of the grid.
    pub(super) fn numbered(&self, window: &Window, number: usize) -> anyhow::Result<Option<Spot>> {
        let Some(Marks::Numbers(marked, _) | Marks::Grid(marked, _)) = &self.marks else {
            return Ok(None);
        };
        ensure!(
            (marked.id, marked.area) == (window.id, window.area),
            "the numbers were for another window; show them again"
        );
        let spot = match &self.marks {
            Some(Marks::Numbers(_, elements)) => elements.get(number.wrapping_sub(1)).map(Spot::on),
            Some(Marks::Grid(_, grid)) => cell(*grid, number)
                .or((number == 0).then_some(*grid))
                .map(|it| Spot::on(&Element::text(it))),
            None => None,
        };
        spot.map(Some)
            .with_context(|| format!("nothing has the number {number}"))
    }
}
