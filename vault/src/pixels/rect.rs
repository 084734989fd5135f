//! Rectangles in an image's own pixels.

/// An area of an image. The origin is the top left corner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PixelRect {
    /// The left edge.
    pub x: u32,
    /// The top edge.
    pub y: u32,
    /// The width.
    pub width: u32,
    /// The height.
    pub height: u32,
}

impl PixelRect {
    /// The rectangle at this corner, of this size.
    pub const fn new(x: u32, y: u32, width: u32, height: u32) -> Self {
        Self {
            x,
            y,
            width,
            height,
        }
    }

    /// The middle, rounded down.
    pub const fn center(self) -> (u32, u32) {
        (
            self.x.saturating_add(self.width / 2),
            self.y.saturating_add(self.height / 2),
        )
    }

    /// Whether this pixel is inside.
    pub const fn contains(self, (x, y): (u32, u32)) -> bool {
        self.x <= x && x < self.right() && self.y <= y && y < self.bottom()
    }

    /// Empty when the edges cross.
    pub(super) const fn between(left: u32, top: u32, right: u32, bottom: u32) -> Self {
        Self::new(
            left,
            top,
            right.saturating_sub(left),
            bottom.saturating_sub(top),
        )
    }

    pub(super) const fn of_size((width, height): (u32, u32)) -> Self {
        Self::new(0, 0, width, height)
    }

    /// The first column outside.
    pub(super) const fn right(self) -> u32 {
        self.x.saturating_add(self.width)
    }

    /// The first row outside.
    pub(super) const fn bottom(self) -> u32 {
        self.y.saturating_add(self.height)
    }

    pub(super) const fn area(self) -> u64 {
        self.width as u64 * self.height as u64
    }

    pub(super) fn with_columns(self, left: u32, right: u32) -> Self {
        Self::between(left, self.y, right, self.bottom())
    }

    /// The smallest rectangle that holds both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self::between(
            self.x.min(other.x),
            self.y.min(other.y),
            self.right().max(other.right()),
            self.bottom().max(other.bottom()),
        )
    }

    pub(super) fn intersection(self, other: Self) -> Option<Self> {
        let shared = Self::between(
            self.x.max(other.x),
            self.y.max(other.y),
            self.right().min(other.right()),
            self.bottom().min(other.bottom()),
        );
        (shared.area() > 0).then_some(shared)
    }

    pub(super) fn shared_area(self, other: Self) -> u64 {
        self.intersection(other).map_or(0, Self::area)
    }

    pub(super) fn grown(self, sideways: u32, up_and_down: u32) -> Self {
        Self::between(
            self.x.saturating_sub(sideways),
            self.y.saturating_sub(up_and_down),
            self.right().saturating_add(sideways),
            self.bottom().saturating_add(up_and_down),
        )
    }

    /// Moves a rectangle that was measured inside `outer` to `outer`'s own coordinates.
    pub(super) const fn placed_in(self, outer: Self) -> Self {
        Self::new(outer.x + self.x, outer.y + self.y, self.width, self.height)
    }

    /// Scales about the origin, rounding outwards.
    pub(super) fn scaled(self, by: f32) -> Self {
        let down = |edge: u32| (edge as f32 * by).floor() as u32;
        let up = |edge: u32| (edge as f32 * by).ceil() as u32;
        Self::between(
            down(self.x),
            down(self.y),
            up(self.right()),
            up(self.bottom()),
        )
    }

    /// The columns between the two; none if they share any.
    pub(super) fn gap_across(self, other: Self) -> u32 {
        self.x
            .max(other.x)
            .saturating_sub(self.right().min(other.right()))
    }

    /// The rows between the two; none if they share any.
    pub(super) fn gap_down(self, other: Self) -> u32 {
        self.y
            .max(other.y)
            .saturating_sub(self.bottom().min(other.bottom()))
    }

    /// Whether at least half of the shorter one is level with the other.
    pub(super) fn is_level_with(self, other: Self) -> bool {
        let shared = self
            .bottom()
            .min(other.bottom())
            .saturating_sub(self.y.max(other.y));
        shared > 0 && shared >= self.height.min(other.height).div_ceil(2)
    }
}
