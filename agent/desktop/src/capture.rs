//! A picture of one monitor, and the conversions between its coordinate spaces.

use hushgate_gateway::masking::pixels::PixelRect;
use image::RgbaImage;

use crate::{Area, Error, Point, Result};

const GRID: f64 = 1000.0;

/// One monitor's pixels, unredacted.
#[derive(Clone)]
#[non_exhaustive]
pub struct Capture {
    /// The pixels.
    pub image: RgbaImage,
    /// Where the monitor lies on the desktop.
    pub area: Area,
    /// How much larger than usual the apps draw, such as 2 on a Retina display, if it is known.
    pub scale: Option<f32>,
}

/// A pixel of a [`Capture`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pixel {
    /// The column.
    pub x: u32,
    /// The row.
    pub y: u32,
}

/// A place on a [`Capture`] as a model gives it: from 0 to 1000 along each edge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GridPoint {
    x: f64,
    y: f64,
}

impl GridPoint {
    /// Fails for a point off the grid: clamping it would click something that nobody chose.
    pub fn new(x: impl Into<f64>, y: impl Into<f64>) -> Result<Self> {
        let (x, y) = (x.into(), y.into());
        if (0.0..=GRID).contains(&x) && (0.0..=GRID).contains(&y) {
            Ok(Self { x, y })
        } else {
            Err(Error::OffGrid(x, y))
        }
    }
}

impl Capture {
    /// The desktop point for a grid point. The grid's far edges stay on this monitor.
    pub fn point_of(&self, grid: GridPoint) -> Point {
        let along = |share: f64, length: f64| (share / GRID * length).min(length - 1.0);
        Point {
            x: self.area.x + along(grid.x, self.area.width),
            y: self.area.y + along(grid.y, self.area.height),
        }
    }

    /// The pixel that shows a point, if it is on this monitor.
    pub fn pixel_of(&self, point: Point) -> Option<Pixel> {
        let (across, down) = self.pixels_per_point();
        self.area.contains(point).then_some(Pixel {
            x: ((point.x - self.area.x) * across) as u32,
            y: ((point.y - self.area.y) * down) as u32,
        })
    }

    /// Every pixel that shows any of an area, if it reaches this monitor.
    pub fn pixels_of(&self, area: Area) -> Option<PixelRect> {
        let shown = area.intersect(self.area)?;
        let (across, down) = self.pixels_per_point();
        let Pixel { x, y } = self.pixel_of(Point {
            x: shown.x,
            y: shown.y,
        })?;
        let right = ((shown.right() - self.area.x) * across).ceil() as u32;
        let bottom = ((shown.bottom() - self.area.y) * down).ceil() as u32;
        Some(PixelRect {
            x,
            y,
            width: right.min(self.image.width()).saturating_sub(x),
            height: bottom.min(self.image.height()).saturating_sub(y),
        })
    }

    /// The part of the desktop that some pixels show.
    pub fn area_of(&self, pixels: PixelRect) -> Area {
        let (across, down) = self.pixels_per_point();
        Area::new(
            self.area.x + f64::from(pixels.x) / across,
            self.area.y + f64::from(pixels.y) / down,
            f64::from(pixels.width) / across,
            f64::from(pixels.height) / down,
        )
    }

    /// Measured on each frame, since a display's mode can change at any time.
    fn pixels_per_point(&self) -> (f64, f64) {
        (
            f64::from(self.image.width()) / self.area.width,
            f64::from(self.image.height()) / self.area.height,
        )
    }
}

/// The monitor that shows most of `near`, or else the primary one, which is listed first.
pub(crate) fn monitor_for(monitors: &[Area], near: Option<Area>) -> Option<Area> {
    let shown = |monitor: &Area| near.map_or(0.0, |area| area.overlap(*monitor));
    let best = monitors.iter().rev();
    best.max_by(|a, b| shown(a).total_cmp(&shown(b))).copied()
}

/// Stretches the pixels just inside the border over it.
pub(crate) fn cover_edges(image: &mut RgbaImage, edge: u32) {
    let (width, height) = image.dimensions();
    if width <= 2 * edge || height <= 2 * edge {
        return;
    }
    for y in 0..height {
        let inner_y = y.clamp(edge, height - edge - 1);
        let left_end = if inner_y == y { edge } else { width - edge };
        for x in (0..left_end).chain(width - edge..width) {
            image[(x, y)] = image[(x.clamp(edge, width - edge - 1), inner_y)];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A Retina display above and to the left of the primary one.
    fn retina() -> Capture {
        Capture {
            image: RgbaImage::new(400, 200),
            area: Area::new(-200, -50, 200, 100),
            scale: Some(2.0),
        }
    }

    #[test]
    fn a_grid_point_lands_on_its_own_monitor() {
        let capture = retina();
        let middle = capture.point_of(GridPoint::new(500, 250).unwrap());
        assert_eq!((middle.x, middle.y), (-100.0, -25.0));
        assert_eq!(capture.pixel_of(middle), Some(Pixel { x: 200, y: 50 }));
        let corner = capture.point_of(GridPoint::new(1000, 1000).unwrap());
        assert!(capture.area.contains(corner));
    }

    #[test]
    fn a_point_off_the_grid_is_refused() {
        for (x, y) in [(-1.0, 5.0), (5.0, 1000.5), (f64::NAN, 0.0)] {
            assert!(matches!(GridPoint::new(x, y), Err(Error::OffGrid(..))));
        }
    }

    #[test]
    fn pixels_cover_all_of_an_area_and_stay_in_the_image() {
        let capture = retina();
        let pixels = capture.pixels_of(Area::new(-10.2, -60, 50, 20.1)).unwrap();
        assert_eq!(
            (pixels.x, pixels.y, pixels.width, pixels.height),
            (379, 0, 21, 21)
        );
        assert_eq!(capture.area_of(pixels), Area::new(-10.5, -50, 10.5, 10.5));
        assert_eq!(capture.pixels_of(Area::new(0, 0, 9, 9)), None);
    }

    #[test]
    fn the_monitor_with_most_of_the_window_is_captured() {
        let monitors = [Area::new(0, 0, 100, 100), Area::new(-100, 0, 100, 100)];
        let pick = |near| monitor_for(&monitors, near).unwrap();
        assert_eq!(pick(Some(Area::new(-30, 0, 40, 40))), monitors[1]);
        assert_eq!(pick(Some(Area::new(500, 0, 40, 40))), monitors[0]);
        assert_eq!(pick(None), monitors[0]);
    }
}
