//! Rectangles in desktop points.

use serde::{Deserialize, Serialize};

use crate::Point;

/// A rectangle in desktop points. The origin is the top left of the primary display, so other
/// displays may lie at negative coordinates. On X11 a point is a pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Area {
    /// The left edge.
    pub x: f64,
    /// The top edge.
    pub y: f64,
    /// The width.
    pub width: f64,
    /// The height.
    pub height: f64,
}

impl Area {
    /// The rectangle with this top left corner and size.
    pub fn new(
        x: impl Into<f64>,
        y: impl Into<f64>,
        width: impl Into<f64>,
        height: impl Into<f64>,
    ) -> Self {
        Self {
            x: x.into(),
            y: y.into(),
            width: width.into(),
            height: height.into(),
        }
    }

    /// The middle.
    pub fn center(self) -> Point {
        Point {
            x: self.x + self.width / 2.0,
            y: self.y + self.height / 2.0,
        }
    }

    /// Whether the point lies inside. The right and bottom edges don't.
    pub fn contains(self, point: Point) -> bool {
        (self.x..self.right()).contains(&point.x) && (self.y..self.bottom()).contains(&point.y)
    }

    /// The part that both cover, if any.
    pub fn intersect(self, other: Self) -> Option<Self> {
        Self::between(
            self.x.max(other.x),
            self.y.max(other.y),
            self.right().min(other.right()),
            self.bottom().min(other.bottom()),
        )
    }

    /// Whether all of the other lies inside.
    pub fn holds(self, other: Self) -> bool {
        self.x <= other.x
            && self.y <= other.y
            && other.right() <= self.right()
            && other.bottom() <= self.bottom()
    }

    /// The pieces that none of `covers` hides, such as a window's visible parts.
    pub fn minus(self, covers: &[Self]) -> Vec<Self> {
        covers.iter().fold(vec![self], |pieces, cover| {
            pieces
                .into_iter()
                .flat_map(|piece| piece.around(*cover))
                .collect()
        })
    }

    fn around(self, cover: Self) -> Vec<Self> {
        let Some(hole) = self.intersect(cover) else {
            return vec![self];
        };
        [
            Self::between(self.x, self.y, self.right(), hole.y),
            Self::between(self.x, hole.bottom(), self.right(), self.bottom()),
            Self::between(self.x, hole.y, hole.x, hole.bottom()),
            Self::between(hole.right(), hole.y, self.right(), hole.bottom()),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    /// The smallest rectangle that holds both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        let (right, bottom) = (
            self.right().max(other.right()),
            self.bottom().max(other.bottom()),
        );
        Self::new(x, y, right - x, bottom - y)
    }

    fn between(left: f64, top: f64, right: f64, bottom: f64) -> Option<Self> {
        (left < right && top < bottom).then(|| Self::new(left, top, right - left, bottom - top))
    }

    /// The right edge.
    pub fn right(self) -> f64 {
        self.x + self.width
    }

    /// The lower edge.
    pub fn bottom(self) -> f64 {
        self.y + self.height
    }

    pub(crate) fn inset(self, by: f64) -> Self {
        Self::new(
            self.x + by,
            self.y + by,
            self.width - 2.0 * by,
            self.height - 2.0 * by,
        )
    }

    /// The size of the part that both cover.
    pub(crate) fn overlap(self, other: Self) -> f64 {
        self.intersect(other)
            .map_or(0.0, |both| both.width * both.height)
    }

    /// 1 for equal rectangles, falling to 0 for those that don't touch.
    pub(crate) fn likeness(self, other: Self) -> f64 {
        let both = self.overlap(other);
        both / (self.width * self.height + other.width * other.height - both).max(1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_left_of_a_window_is_exactly_its_uncovered_part() {
        let window = Area::new(-20, -10, 40, 30);
        let covers = [Area::new(-5, -5, 10, 10), Area::new(0, 0, 100, 8)];
        let pieces = window.minus(&covers);
        for x in -25..25 {
            for y in -15..25 {
                let point = Area::new(x, y, 1, 1).center();
                let shown = window.contains(point) && !covers.iter().any(|c| c.contains(point));
                let holders = pieces.iter().filter(|piece| piece.contains(point)).count();
                assert_eq!(holders, usize::from(shown), "{point:?}");
            }
        }
    }
}
