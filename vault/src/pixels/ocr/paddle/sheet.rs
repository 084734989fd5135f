//! The finder's time goes by area, so the parts of a frame are packed onto one smaller image.

use std::cmp::Reverse;

use image::imageops::{self, FilterType};
use image::{DynamicImage, GrayImage};
use rayon::prelude::*;

use crate::pixels::PixelRect;

/// The parts never have more pixels than this together.
const MOST_PIXELS: f32 = 2_500_000.0;
/// A core that is lower or narrower than this is a speck.
const LEAST_CORE: u32 = 3;

pub(super) struct Sheet {
    pub(super) image: GrayImage,
    parts: Vec<Part>,
    zoom: f32,
}

struct Part {
    in_frame: PixelRect,
    on_sheet: PixelRect,
}

impl Sheet {
    /// These areas of a frame, scaled by `zoom`. `None` if there are none.
    pub(super) fn of(grey: &GrayImage, areas: &[PixelRect], zoom: f32) -> Option<Self> {
        let all = areas.iter().copied().reduce(PixelRect::union)?;
        let total = areas.iter().map(|it| it.area()).sum::<u64>() as f32;
        let zoom = zoom.min((MOST_PIXELS / total).sqrt());
        let (mut parts, mut size) = shelved(areas, zoom);
        // Where little is blank, packing wastes more than it saves.
        if size.area() > all.scaled(zoom).area() {
            (parts, size) = shelved(&[all], zoom);
        }
        let mut image = GrayImage::from_pixel(size.width, size.height, [usual(grey, areas)].into());
        let scaled = |Part { in_frame, on_sheet }: &Part| {
            let PixelRect {
                x,
                y,
                width,
                height,
            } = *in_frame;
            let cut = DynamicImage::from(imageops::crop_imm(grey, x, y, width, height).to_image());
            let cut = cut.resize_exact(on_sheet.width, on_sheet.height, FilterType::Triangle);
            (cut.into_luma8(), *on_sheet)
        };
        for (cut, place) in parts.par_iter().map(scaled).collect::<Vec<_>>() {
            imageops::replace(&mut image, &cut, place.x.into(), place.y.into());
        }
        Some(Self { image, parts, zoom })
    }

    /// Where a core that was found on the sheet is. One that spans two parts is two cores.
    pub(super) fn in_frame(&self, core: PixelRect) -> impl Iterator<Item = PixelRect> {
        self.parts.iter().filter_map(move |part| {
            let own = core.intersection(part.on_sheet)?;
            let (x, y) = (own.x - part.on_sheet.x, own.y - part.on_sheet.y);
            let placed = PixelRect::new(x, y, own.width, own.height).scaled(1.0 / self.zoom);
            (placed.placed_in(part.in_frame).intersection(part.in_frame))
                .filter(|_| own.width.min(own.height) >= LEAST_CORE)
        })
    }
}

/// Puts each area, from the tallest, on the first shelf that has room. Also gives the sheet's size.
fn shelved(areas: &[PixelRect], zoom: f32) -> (Vec<Part>, PixelRect) {
    let part = |area: &PixelRect| Part {
        in_frame: *area,
        on_sheet: PixelRect::of_size((area.width, area.height)).scaled(zoom),
    };
    let mut parts: Vec<_> = areas.iter().map(part).collect();
    parts.sort_by_key(|it| Reverse(it.on_sheet.height));
    let total: u64 = parts.iter().map(|it| it.on_sheet.area()).sum();
    let widths = parts.iter().map(|it| it.on_sheet.width);
    let width = widths.fold(total.isqrt() as u32, u32::max);
    let (mut free, mut size) = (Vec::<PixelRect>::new(), PixelRect::default());
    for Part { on_sheet, .. } in &mut parts {
        let fits =
            |room: &PixelRect| room.width >= on_sheet.width && room.height >= on_sheet.height;
        let room = match free.iter().position(fits) {
            Some(at) => free.remove(at),
            None => PixelRect::new(0, size.height, width, on_sheet.height),
        };
        *on_sheet = on_sheet.placed_in(room);
        let beside = PixelRect::between(on_sheet.right(), room.y, room.right(), on_sheet.bottom());
        let below = PixelRect::between(room.x, on_sheet.bottom(), room.right(), room.bottom());
        free.extend([beside, below].into_iter().filter(|it| it.area() > 0));
        size = size.union(*on_sheet);
    }
    (parts, size)
}

/// The median ground of these areas, with which the gaps between them are filled.
fn usual(grey: &GrayImage, areas: &[PixelRect]) -> u8 {
    let mut grounds: Vec<_> = areas
        .iter()
        .map(|it| grey.get_pixel(it.x, it.y)[0])
        .collect();
    grounds.sort_unstable();
    grounds.get(grounds.len() / 2).copied().unwrap_or(u8::MAX)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, cases: 48, ..ProptestConfig::default() })]

        #[test]
        fn every_area_is_on_the_sheet_whole_and_is_found_again(sizes in prop::collection::vec((3..200_u32, 3..40_u32), 1..12)) {
            let grey = GrayImage::from_fn(500, 600, |x, y| [(x * 7 + y * 13) as u8].into());
            let place = |(row, (width, height)): (u32, _)| PixelRect::new(row % 2 * 300, row * 50, width, height);
            let areas: Vec<_> = (0_u32..).zip(sizes).map(place).collect();
            let sheet = Sheet::of(&grey, &areas, 1.0).unwrap();
            let cut = |image, it: PixelRect| imageops::crop_imm(image, it.x, it.y, it.width, it.height).to_image();
            for area in areas {
                let part = sheet.parts.iter().find(|it| it.in_frame.union(area) == it.in_frame).unwrap();
                prop_assert_eq!(cut(&sheet.image, part.on_sheet), cut(&grey, part.in_frame));
                prop_assert_eq!(Vec::from_iter(sheet.in_frame(part.on_sheet)), [part.in_frame]);
            }
        }
    }
}
