//! Erases lines into their background and writes their masked text in their place, so that neither
//! the edge of a value nor a box of its width is left.

use image::RgbaImage;

use super::boxes::GREY;
use super::cover::Rewritten;
use super::draw::{self, BLACK, Colour, WHITE};
use super::{Hidden, PixelRect};

/// Behind a placeholder.
const VALUE: Colour = [255, 240, 170];
/// In points. Every ordinary line is written at this size, whatever letters it had.
const SIZE: f32 = 13.0;
const SMALLEST: f32 = 9.0;
/// In points. What is even for this long on one side of a line is a rule, and no letter.
const REACH: f32 = 12.0;
/// Colours this close in each channel count as one.
const ALIKE: u8 = 16;

/// Sets the bounds of each hidden thing to all that was painted for its line.
pub(super) fn lines(image: &mut RgbaImage, lines: &mut [Rewritten], scale: f32) {
    let mut erased = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        if !line.hidden.is_empty() {
            let ground = background(image, line.rect);
            erased.push((index, with_fringe(image, line, lines, scale), ground));
        }
    }
    for (_, rect, _) in &erased {
        erase_spelling_marks(image, *rect, scale);
    }
    let rules = erased
        .iter()
        .flat_map(|&(_, rect, ground)| rules_through(image, rect, ground, scale));
    let rules = Vec::from_iter(rules);
    // All are erased before any is written, so that lines that touch spoil no text.
    let grounds = erased.iter().map(|&(_, rect, ground)| (rect, ground));
    for (rect, colour) in grounds.chain(rules) {
        draw::fill(image, rect, colour);
    }
    // From the right, so that a line finds its neighbour written and stops short of it.
    erased.sort_by_key(|(_, rect, _)| std::cmp::Reverse(rect.x));
    for (index, rect, ground) in erased {
        let line = &mut lines[index];
        let painted = rect.union(write(image, line, rect, ground, scale));
        line.hidden.iter_mut().for_each(|it| it.rect = painted);
    }
}

/// In a table, a line's spelling marks reach past a rule and into the next line, where its fringe stops.
fn erase_spelling_marks(image: &mut RgbaImage, line: PixelRect, scale: f32) {
    let is_red = |[red, green, blue]: Colour| red.saturating_sub(green.max(blue)) >= 12;
    for y in line.bottom()..line.bottom() + 3 * scale.ceil() as u32 {
        let row = PixelRect::new(line.x, y, line.width, 1);
        let mut others = Vec::from_iter(colours(image, row).filter(|it| !is_red(*it)));
        let middle = others.len() / 2;
        // What is mostly red is a ground or a border.
        if others.len() * 4 < line.width as usize || middle == 0 {
            continue;
        }
        let usual = *others.select_nth_unstable_by_key(middle, lightness).1;
        let marked = (line.x..)
            .zip(colours(image, row))
            .filter(|(_, it)| is_red(*it));
        for x in Vec::from_iter(marked.map(|(x, _)| x)) {
            draw::fill(image, PixelRect::new(x, y, 1, 1), usual);
        }
    }
}

/// The rows in which a rule or a border runs into `rect`, each in the colour that it has outside. A gap in one
/// would be as wide as the value.
fn rules_through(
    image: &RgbaImage,
    rect: PixelRect,
    ground: Colour,
    scale: f32,
) -> Vec<(PixelRect, Colour)> {
    let reach = (REACH * scale) as u32;
    let rule = |y: u32| {
        let row = PixelRect::new(rect.x, y, rect.width, 1);
        let part = |x: u32| PixelRect::new(x, y, reach, 1);
        let right = Some((rect.right(), rect.right().saturating_sub(reach)));
        let left = rect.x.checked_sub(reach).map(|outside| (outside, rect.x));
        [right, left]
            .into_iter()
            .flatten()
            .find_map(|(outside, inside)| {
                let colour = colours(image, part(outside)).next()?;
                let is_the_same =
                    |it: &Colour| it.iter().zip(colour).all(|(a, b)| a.abs_diff(b) <= 2);
                // A gradient is even too, and has no step.
                let mut beside = colours(image, PixelRect::new(outside, y, 1, 1).grown(0, 2));
                let is_an_edge = beside.any(|it| lightness(&it).abs_diff(lightness(&colour)) >= 60);
                // Spelling marks and descenders cross it inside.
                let runs_in =
                    colours(image, part(inside)).filter(is_the_same).count() * 4 >= reach as usize;
                let is_even = colours(image, part(outside)).filter(is_the_same).count() * 4
                    >= reach as usize * 3;
                (colour != ground && is_even && runs_in && is_an_edge).then_some((row, colour))
            })
    };
    (rect.y..rect.bottom()).filter_map(rule).collect()
}

/// The median colour.
fn background(image: &RgbaImage, rect: PixelRect) -> Colour {
    let rect = rect
        .grown(2, 2)
        .intersection(PixelRect::of_size(image.dimensions()));
    let mut pixels: Vec<_> = rect.into_iter().flat_map(|it| colours(image, it)).collect();
    let middle = pixels.len() / 2;
    match pixels.is_empty() {
        true => WHITE,
        false => *pixels.select_nth_unstable_by_key(middle, lightness).1,
    }
}

fn lightness(&[red, green, blue]: &Colour) -> u32 {
    3 * u32::from(red) + 6 * u32::from(green) + u32::from(blue)
}

fn colours(image: &RgbaImage, rect: PixelRect) -> impl Iterator<Item = Colour> {
    let places =
        (rect.y..rect.bottom()).flat_map(move |y| (rect.x..rect.right()).map(move |x| (x, y)));
    places.filter_map(|(x, y)| image.get_pixel_checked(x, y)?.0.first_chunk().copied())
}

fn is_all(image: &RgbaImage, rect: PixelRect, colour: Colour) -> bool {
    let is_alike = |it: Colour| it.iter().zip(colour).all(|(a, b)| a.abs_diff(b) <= ALIKE);
    rect.right() <= image.width()
        && rect.bottom() <= image.height()
        && colours(image, rect).all(is_alike)
}

/// Takes in soft edges, underlines and spelling marks, which outline the words. It stops at the
/// next line, and at a rule, in which a gap would do the same.
fn with_fringe(image: &RgbaImage, line: &Rewritten, all: &[Rewritten], scale: f32) -> PixelRect {
    if line.is_element {
        return line.rect;
    }
    let edge = scale.ceil() as u32;
    let (ground, mut rect) = (background(image, line.rect), line.rect.grown(edge + 1, 1));
    for _ in 0..4 * edge {
        let below = PixelRect::new(rect.x, rect.bottom(), rect.width, 1);
        let is_rule = colours(image, below).next().is_some_and(|first| {
            !is_all(image, below, ground) && is_all(image, below.grown(2 * edge, 0), first)
        });
        let is_other = |other: &Rewritten| {
            other.rect.shared_area(below.grown(0, 1)) > 0 && other.rect != line.rect
        };
        if is_rule || all.iter().any(is_other) {
            break;
        }
        rect.height += 1;
    }
    rect.intersection(PixelRect::of_size(image.dimensions()))
        .unwrap_or(line.rect)
}

/// Gives the bounds of what it wrote.
fn write(
    image: &mut RgbaImage,
    line: &Rewritten,
    erased: PixelRect,
    ground: Colour,
    scale: f32,
) -> PixelRect {
    let text = line.text.as_str().trim();
    if text.is_empty() {
        return erased;
    }
    let ink = line.rect.height as f32;
    let is_heading = !line.is_element && ink > 24.0 * scale;
    let size = if is_heading {
        (ink * 0.8).min(40.0 * scale)
    } else {
        SIZE * scale
    };
    let needed = draw::text_width(text, size) as u32 + 4;
    let inset = if line.is_element {
        (3.0 * scale) as u32
    } else {
        0
    };
    let height = ((size * 1.15) as u32).min(erased.height.max((11.0 * scale) as u32));
    let top = (line.rect.center().1.saturating_sub(height / 2))
        .min(erased.bottom().saturating_sub(height))
        .max(erased.y);
    let mut room = PixelRect::between(erased.x + inset, top, erased.right(), top + height);
    // Placeholders are often longer than their values, so it takes what is clear on either side.
    // A rule is no obstacle, or the text would shrink to the value's width.
    let is_clear = |x: u32| {
        (top..top + height).all(|y| {
            let [here, own] = [x, erased.center().0].map(|x| PixelRect::new(x, y, 3, 1));
            is_all(image, here, ground)
                || colours(image, own)
                    .next()
                    .is_some_and(|it| is_all(image, here, it))
        })
    };
    while room.width < needed && is_clear(room.right()) {
        room.width += 1;
    }
    while room.width * 5 < needed * 4 && room.x >= 3 && is_clear(room.x - 3) {
        room = room.with_columns(room.x - 1, room.right());
    }
    room.width = room.width.min(needed);

    let fit = room.width as f32 / needed as f32;
    let smaller = (size * (fit / 0.85).min(1.0))
        .min(height as f32 - 1.0)
        .max(SMALLEST * scale);
    let font = (smaller, (fit * size / smaller).min(1.0));
    let plain = if lightness(&ground) < 1400 {
        WHITE
    } else {
        BLACK
    };
    let (mut rest, mut pen) = (text, room.x as f32 + 2.0);
    while !rest.is_empty() {
        let places = line
            .hidden
            .iter()
            .filter_map(|it| Some((rest.find(&it.placeholder)?, it)));
        let (length, behind) = match places.min_by_key(|(at, _)| *at) {
            Some((0, it)) if matches!(it.kind, Hidden::Value(_)) => {
                (it.placeholder.len(), Some(VALUE))
            }
            Some((0, it)) => (it.placeholder.len(), Some(GREY)),
            Some((at, _)) => (at, None),
            None => (rest.len(), None),
        };
        let piece;
        (piece, rest) = rest.split_at(length);
        let end = pen + draw::text_width(piece, font.0) * font.1;
        if let Some(colour) = behind {
            draw::fill(
                image,
                room.with_columns(pen as u32, (end as u32 + 1).min(room.right())),
                colour,
            );
        }
        draw::write(
            image,
            room,
            pen,
            piece,
            font,
            behind.map_or(plain, |_| BLACK),
        );
        pen = end;
    }
    room.intersection(PixelRect::of_size(image.dimensions()))
        .unwrap_or(erased)
}
