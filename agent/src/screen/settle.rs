//! Waits until the screen has stopped changing.

use std::time::{Duration, Instant};

use hushgate_desktop::Capture;
use image::RgbaImage;

use super::Screen;

const BETWEEN_FRAMES: Duration = Duration::from_millis(40);
/// Stillness for this long after a change means that the change is over.
const STILL: Duration = Duration::from_millis(160);
/// A video or a spinner never settles.
const LONGEST: Duration = Duration::from_secs(3);
/// A blinking caret fits in this many points.
const CARET: (f64, f64) = (3.0, 48.0);

impl Screen {
    /// Waits for the screen to settle after the latest input. Says whether that input changed it.
    pub(crate) async fn settle(&mut self, patience: Duration) -> anyhow::Result<Option<bool>> {
        match self.unsettled.take() {
            Some(before) => self.await_change(&before, patience).await.map(Some),
            None => Ok(None),
        }
    }

    /// Makes the next [`Screen::settle`] compare with the latest view.
    pub(crate) fn watch(&mut self) {
        self.unsettled = self.view.as_ref().map(|view| view.capture.clone());
    }

    /// Waits up to `patience` for the screen to differ from `before`, and then for it to settle.
    async fn await_change(&mut self, before: &Capture, patience: Duration) -> anyhow::Result<bool> {
        let start = Instant::now();
        let window = self.desktop.subject()?;
        let mut latest: Option<(Capture, Instant)> = None;
        loop {
            tokio::time::sleep(BETWEEN_FRAMES).await;
            let now = self.desktop.capture(window.as_ref())?;
            if differ(latest.as_ref().map_or(before, |(capture, _)| capture), &now) {
                latest = Some((now, Instant::now()));
            }
            match &latest {
                None if start.elapsed() >= patience => return Ok(false),
                Some((_, at)) if at.elapsed() >= STILL || start.elapsed() >= patience + LONGEST => {
                    return Ok(true);
                }
                _ => {}
            }
        }
    }
}

fn differ(a: &Capture, b: &Capture) -> bool {
    let scale = f64::from(a.image.width()) / a.area.width;
    a.area != b.area
        || changed_size(&a.image, &b.image).is_some_and(|(width, height)| {
            f64::from(width) > CARET.0 * scale || f64::from(height) > CARET.1 * scale
        })
}

/// The size of the smallest box that holds every difference.
fn changed_size(a: &RgbaImage, b: &RgbaImage) -> Option<(u32, u32)> {
    if a.dimensions() != b.dimensions() {
        return Some(b.dimensions());
    }
    let row_bytes = a.width() as usize * 4;
    let rows = a.chunks_exact(row_bytes).zip(b.chunks_exact(row_bytes));
    let mut changed = (0..).zip(rows).filter(|(_, (a, b))| a != b).peekable();
    let top = changed.peek()?.0;
    let (mut left, mut right, mut bottom) = (row_bytes, 0, top);
    for (y, (a, b)) in changed {
        let mut columns = (0..row_bytes).filter(|&x| a[x] != b[x]);
        let first = columns.next()?;
        left = left.min(first);
        right = right.max(columns.next_back().unwrap_or(first));
        bottom = y;
    }
    Some(((right / 4 - left / 4 + 1) as u32, bottom - top + 1))
}

#[cfg(test)]
mod tests {
    use image::Rgba;

    use super::*;

    #[test]
    fn measures_the_box_around_all_differences() {
        let before = RgbaImage::new(50, 40);
        let mut after = before.clone();
        assert_eq!(changed_size(&before, &after), None);
        for y in 10..28 {
            after.put_pixel(7, y, Rgba([0, 0, 9, 0]));
        }
        assert_eq!(changed_size(&before, &after), Some((1, 18)));
        after.put_pixel(49, 0, Rgba([1, 0, 0, 0]));
        assert_eq!(changed_size(&before, &after), Some((43, 28)));
    }
}
