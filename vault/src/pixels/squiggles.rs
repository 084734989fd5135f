//! Takes spelling marks out of what is read. They tie letters and lines together, most of all
//! under the names and addresses that no dictionary has.

use image::{GrayImage, RgbaImage};

use super::blobs;

/// In pixels, at twice the usual scale.
const TALLEST: u32 = 7;

pub(super) fn erase(image: &RgbaImage, grey: &mut GrayImage) {
    let is_red =
        |&[red, green, blue, _]: &[u8; 4]| u8::from(red.saturating_sub(green.max(blue)) >= 40);
    let red: Vec<_> = image.as_chunks().0.iter().map(is_red).collect();
    let width = image.width() as usize;
    for mark in blobs::connect(&red, width) {
        // Red letters are taller, or stand apart.
        if mark.height > TALLEST || mark.width < mark.height * if mark.height > 4 { 6 } else { 2 } {
            continue;
        }
        let below = (mark.bottom() + 1).min(grey.height() - 1);
        let light = (mark.x..mark.right())
            .filter(|x| grey.get_pixel(*x, below)[0] >= 100)
            .count();
        let channel = usize::from(light * 3 < mark.width as usize);
        for (x, y) in
            (mark.y..mark.bottom()).flat_map(|y| (mark.x..mark.right()).map(move |x| (x, y)))
        {
            if red[y as usize * width + x as usize] == 1 {
                // Red is invisible on white in the red channel, and on black in the green.
                grey.get_pixel_mut(x, y)[0] = image.get_pixel(x, y)[channel];
            }
        }
    }
}
