//! A signature is one long, thin stroke that slants and loops. Print comes a letter at a time.

use image::GrayImage;

use super::Writing;
use crate::pixels::PixelRect;
use crate::pixels::frame::row;

/// In points.
const HEIGHTS: std::ops::RangeInclusive<f32> = 18.0..=170.0;

pub(super) fn is_one(grey: &GrayImage, shape: PixelRect, writing: &Writing) -> bool {
    let (width, height) = (shape.width as usize, shape.height as usize);
    if !HEIGHTS.contains(&(height as f32 / writing.scale))
        || is_print(shape, writing)
        || width * 10 < height * 13
        || (width as f32) < 40.0 * writing.scale
    {
        return false;
    }
    let rows = (shape.y..shape.bottom()).map(|y| &row(grey, y)[shape.x as usize..][..width]);
    let pixels: Vec<u8> = rows.flatten().copied().collect();
    let mut sorted = pixels.clone();
    let paper = *sorted.select_nth_unstable(pixels.len() / 2).1;
    let strongest = pixels.iter().map(|it| it.abs_diff(paper)).fold(0, u8::max);
    let ink: Vec<_> = pixels
        .iter()
        .map(|it| it.abs_diff(paper) > strongest / 3)
        .collect();
    let count = |is: &dyn Fn(usize) -> bool| {
        (width + 1..ink.len() - width)
            .filter(|it| ink[*it] && is(*it))
            .count()
    };
    let (area, tops, lefts) = (
        count(&|_| true),
        count(&|at| !ink[at - width]),
        count(&|at| !ink[at - 1]),
    );
    // Where an outline steps, it is neither level nor upright.
    let steps =
        count(&|at| (!ink[at - width] || !ink[at + width]) && (!ink[at - 1] || !ink[at + 1]));
    // A dashed line or a scroll bar ties rows of print together, with much space between them.
    let lines = Vec::from_iter(writing.print.iter().filter(|it| it.shared_area(shape) > 0));
    let printed = count(&|at| {
        let place = (shape.x + (at % width) as u32, shape.y + (at / width) as u32);
        lines.iter().any(|line| line.contains(place))
    });
    if lines.len() >= 2 && printed * 2 >= area {
        return false;
    }
    let stroke = area / (tops + lefts).max(1);
    strongest >= 70
        && area * 100 <= ink.len() * 28
        && stroke * 14 <= height
        // A chart's curve crosses each column once, and a frame crosses each row twice.
        && tops * 10 >= width * 12
        && lefts * 10 >= height * 28
        // Print has a stroke every few pixels.
        && lefts * 11 <= width * height
        && steps * 10 >= (tops + lefts) * 4
}

/// Underlines and spelling marks can tie print into one shape.
fn is_print(shape: PixelRect, writing: &Writing) -> bool {
    let shared = writing.print.iter().map(|line| line.shared_area(shape));
    shared.sum::<u64>() * 5 >= shape.area() * 3
}

/// With the strokes beside it, where the pen was lifted.
pub(super) fn whole(mut found: PixelRect, shapes: &[PixelRect], writing: &Writing) -> PixelRect {
    let height = found.height;
    let is_more = |found: PixelRect, shape: &PixelRect| {
        found.shared_area(*shape) < shape.area()
            && shape.is_level_with(found)
            && shape.gap_across(found) * 3 <= height * 2
            && (height / 5..=height * 3).contains(&shape.height)
            && shape.width * 12 >= shape.height
            && !is_print(*shape, writing)
    };
    // A name has only so many parts.
    for _ in 0..16 {
        match shapes.iter().find(|shape| is_more(found, shape)) {
            Some(shape) => found = found.union(*shape),
            None => break,
        }
    }
    found.grown(3, 3)
}
