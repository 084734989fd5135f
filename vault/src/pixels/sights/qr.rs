//! Finds QR codes by the three squares in their corners.
//!
//! Nothing is decoded: a code is hidden whatever it says, and also when it is light on dark,
//! turned, styled or too damaged for one decoder to read.

use image::GrayImage;

use crate::pixels::PixelRect;
use crate::pixels::frame::row;

/// The least step in grey between a light module and a dark one.
const CONTRAST: u8 = 64;
/// Matching takes the cube of this. No screen has so many, but a pattern can.
const MAX_CORNERS: usize = 300;

/// The middle of a corner square, and the size of a module as measured along a row.
#[derive(Clone, Copy)]
struct Corner {
    x: f32,
    y: f32,
    module: f32,
}

pub(super) fn find(grey: &GrayImage) -> Vec<PixelRect> {
    let corners = corners(grey);
    if corners.len() >= MAX_CORNERS {
        // Too many to tell apart, so all of it is taken for codes.
        return vec![PixelRect::of_size(grey.dimensions())];
    }
    let mut codes = Vec::new();
    for (index, &elbow) in corners.iter().enumerate() {
        let others = || {
            corners
                .iter()
                .enumerate()
                .filter(move |&(other, _)| other != index)
        };
        let pairs = others().flat_map(|(first, &a)| {
            others()
                .filter(move |&(second, _)| second > first)
                .map(move |(_, &b)| (a, b))
        });
        codes.extend(
            pairs
                .filter_map(|(a, b)| square(elbow, a, b))
                .filter(|&code| is_speckled(grey, code, elbow.module)),
        );
    }
    // Corners of neighbouring codes make larger squares too.
    codes.sort_by_key(|code| code.area());
    let mut kept = Vec::<PixelRect>::new();
    for code in codes {
        if kept
            .iter()
            .all(|smaller| smaller.shared_area(code) * 8 < smaller.area())
        {
            kept.push(code);
        }
    }
    kept
}

fn corners(grey: &GrayImage) -> Vec<Corner> {
    let mut found = Vec::<Corner>::new();
    let (mut across, mut down) = (Vec::new(), Vec::new());
    // A corner's core is at least three pixels high.
    for y in (1..grey.height()).step_by(3) {
        changes(row(grey, y).iter().copied(), &mut across);
        for (x, module) in across.windows(6).filter_map(middle_and_module) {
            let is_this =
                |corner: &Corner| (corner.x - x).hypot(corner.y - y as f32) < 4.0 * module;
            if found.iter().any(is_this) {
                continue;
            }
            let rough = Corner {
                x,
                y: y as f32,
                module,
            };
            let Some((offset, size)) = crossing(grey, rough, 0, &mut down) else {
                continue;
            };
            let corner = Corner {
                y: rough.y + offset,
                ..rough
            };
            // Letters and textures often have the rhythm across and down, but not slantwise too.
            let mut is_ringed = |slant| crossing(grey, corner, slant, &mut down).is_some();
            if is_near(size, module, 0.25) && (is_ringed(1) || is_ringed(-1)) {
                found.push(corner);
            }
            if found.len() >= MAX_CORNERS {
                return found;
            }
        }
    }
    found
}

/// Looks for a corner's rhythm on a line down through `corner`, which moves `slant` pixels to the
/// right in each row. Returns how far below `corner` its middle is, and the size of its modules.
fn crossing(
    grey: &GrayImage,
    corner: Corner,
    slant: i32,
    scratch: &mut Vec<u32>,
) -> Option<(f32, f32)> {
    let reach = (7.0 * corner.module) as i32;
    let pixel = |step: i32| {
        let x = (corner.x as i32 + step * slant).clamp(0, grey.width() as i32 - 1);
        let y = (corner.y as i32 + step).clamp(0, grey.height() as i32 - 1);
        row(grey, y as u32)[x as usize]
    };
    changes((-reach..=reach).map(pixel), scratch);
    let found = scratch.windows(6).filter_map(middle_and_module);
    found
        .map(|(at, size)| (at - reach as f32, size))
        .find(|(offset, _)| offset.abs() <= 2.0 * corner.module)
}

/// Where a line of pixels turns from light to dark or back. Both of its ends count.
pub(super) fn changes(mut pixels: impl Iterator<Item = u8>, found: &mut Vec<u32>) {
    found.clear();
    found.push(0);
    let (mut extreme, mut is_light, mut at) = (pixels.next().unwrap_or(0), None, 1);
    for pixel in pixels {
        let lighter = pixel > extreme;
        if is_light == Some(lighter) {
            extreme = pixel;
        } else if pixel.abs_diff(extreme) >= CONTRAST {
            (extreme, is_light) = (pixel, Some(lighter));
            found.push(at);
        }
        at += 1;
    }
    found.push(at);
}

/// Six changes bound five runs. Through a corner square they are as 1:1:3:1:1.
fn middle_and_module(changes: &[u32]) -> Option<(f32, f32)> {
    let module = (changes[5] - changes[0]) as f32 / 7.0;
    let runs = changes.windows(2).zip([1.0, 1.0, 3.0, 1.0, 1.0]);
    let mut errors = runs.map(|(run, modules)| ((run[1] - run[0]) as f32 - modules * module).abs());
    errors
        .all(|error| error <= 0.6 * module)
        .then(|| ((changes[2] + changes[3]) as f32 / 2.0, module))
}

fn is_near(a: f32, b: f32, share: f32) -> bool {
    (a - b).abs() <= share * a.max(b)
}

/// The bounds of the code that has these corners, if they make a right angle with equal sides.
fn square(elbow: Corner, a: Corner, b: Corner) -> Option<PixelRect> {
    let (to_a, to_b) = (
        (a.x - elbow.x, a.y - elbow.y),
        (b.x - elbow.x, b.y - elbow.y),
    );
    let (side, other_side) = (to_a.0.hypot(to_a.1), to_b.0.hypot(to_b.1));
    let is_code = is_near(a.module, elbow.module, 0.25)
        && is_near(b.module, elbow.module, 0.25)
        && is_near(side, other_side, 0.15)
        && (to_a.0 * to_b.0 + to_a.1 * to_b.1).abs() <= 0.15 * side * other_side
        // Corners are from 14 to 170 modules apart, and a turned module measures up to 1.4 times its size.
        && (9.0..=180.0).contains(&(side / elbow.module));
    let point = |x: f32, y: f32| PixelRect::new(x as u32, y as u32, 1, 1);
    let points = [
        point(a.x, a.y),
        point(b.x, b.y),
        point(a.x + to_b.0, a.y + to_b.1),
    ];
    let margin = (4.5 * elbow.module).ceil() as u32;
    is_code.then(|| {
        points
            .into_iter()
            .fold(point(elbow.x, elbow.y), PixelRect::union)
            .grown(margin, margin)
    })
}

/// Tells a code from a grid of selected radio buttons, which have the same rings but nothing between.
fn is_speckled(grey: &GrayImage, code: PixelRect, module: f32) -> bool {
    let Some(code) = code.intersection(PixelRect::of_size(grey.dimensions())) else {
        return false;
    };
    let mut found = Vec::new();
    let busy = (4..12).filter(|sixteenth| {
        let pixels = &row(grey, code.y + code.height * sixteenth / 16)
            [code.x as usize..code.right() as usize];
        changes(pixels.iter().copied(), &mut found);
        (found.len() - 2) as f32 >= code.width as f32 / module / 6.0
    });
    busy.count() >= 7
}
