//! A raw image, with what the desktop knows about it.

use std::io::{BufRead, Cursor, Seek};

use image::{DynamicImage, GrayImage, ImageDecoder, ImageReader, RgbaImage};
use rayon::prelude::*;

use super::PixelRect;
use super::error::{Error, Result};

/// The largest image that is accepted.
pub const MAX_PIXELS: u64 = 64_000_000;

/// A screenshot or picture that has not been redacted. It has no `Debug`, and is never stored.
#[non_exhaustive]
pub struct Frame {
    /// The pixels. Alpha is ignored, as captures leave it undefined.
    pub image: RgbaImage,
    /// Pixels to a point, if known.
    pub scale: Option<f32>,
    /// The visible text of the accessibility tree, best a line at a time.
    pub texts: Vec<ShownText>,
    /// Password fields, which are painted over unread.
    pub secure: Vec<PixelRect>,
    /// Areas that must not be captured, which are painted over unread.
    pub blank: Vec<PixelRect>,
}

/// Text that an app says it is showing.
#[derive(Clone)]
pub struct ShownText {
    /// The text, exactly.
    pub text: String,
    /// Where it is.
    pub rect: PixelRect,
    /// The label of the field or the cell that holds it, which may be empty. `None` outside one.
    pub label: Option<String>,
    /// Whether it is a control's name, which may say more than is drawn.
    pub is_name: bool,
}

impl Frame {
    /// A frame of which only the pixels are known.
    pub fn new(image: RgbaImage) -> Self {
        Self {
            image,
            scale: None,
            texts: Vec::new(),
            secure: Vec::new(),
            blank: Vec::new(),
        }
    }

    /// Decodes a PNG, JPEG, GIF or WebP file that is in memory. See [`Frame::read`].
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        Self::read(Cursor::new(bytes))
    }

    /// Decodes an image as a viewer shows it: upright, on white, and only its first frame.
    /// One that is too large is refused from its header.
    pub fn read(file: impl BufRead + Seek) -> Result<Self> {
        let undecodable = |cause: image::ImageError| Error::Decode(cause.to_string());
        let mut decoder = ImageReader::new(file)
            .with_guessed_format()
            .map_err(|cause| undecodable(cause.into()))?
            .into_decoder()
            .map_err(undecodable)?;
        check_size(decoder.dimensions())?;
        let orientation = decoder.orientation().map_err(undecodable)?;
        let mut decoded = DynamicImage::from_decoder(decoder).map_err(undecodable)?;
        decoded.apply_orientation(orientation);
        let has_alpha = decoded.color().has_alpha();
        let mut image = decoded.into_rgba8();
        if has_alpha {
            // Colours under transparent pixels could hold text that no viewer shows.
            for pixel in image.as_chunks_mut().0.iter_mut() {
                let [red, green, blue, alpha] = *pixel;
                let on_white = |value: u8| !((u16::from(!value) * u16::from(alpha) / 255) as u8);
                *pixel = [on_white(red), on_white(green), on_white(blue), 255];
            }
        }
        Ok(Self::new(image))
    }

    pub(super) fn bounds(&self) -> PixelRect {
        PixelRect::of_size(self.image.dimensions())
    }

    /// The parts of the image that nothing may read.
    pub(super) fn withheld(&self) -> impl Iterator<Item = PixelRect> {
        let areas = self.secure.iter().chain(&self.blank);
        areas.filter_map(|area| area.intersection(self.bounds()))
    }

    /// A copy of the image that nothing shows through.
    pub(super) fn opaque(&self) -> RgbaImage {
        let mut copy = RgbaImage::new(self.image.width(), self.image.height());
        let width = 4 * self.image.width() as usize;
        let rows = copy.par_chunks_mut(width).zip(self.image.par_chunks(width));
        rows.for_each(|(copy, row)| {
            for (to, from) in copy.as_chunks_mut().0.iter_mut().zip(row.as_chunks().0) {
                // As one word, this is vectorised.
                *to = (u32::from_le_bytes(*from) | 0xff00_0000).to_le_bytes();
            }
        });
        copy
    }

    /// The image in grey, without its withheld parts.
    pub(super) fn grey(&self) -> Result<GrayImage> {
        check_size(self.image.dimensions())?;
        let mut grey = GrayImage::new(self.image.width(), self.image.height());
        let width = self.image.width() as usize;
        let rows = grey
            .par_chunks_mut(width)
            .zip(self.image.par_chunks(4 * width));
        rows.for_each(|(values, pixels)| {
            for (value, &[red, green, blue, _]) in values.iter_mut().zip(pixels.as_chunks().0) {
                // Blue weighs more than it does to the eye, so that a terminal's blue on black is found.
                *value = ((u16::from(red) + 2 * u16::from(green) + u16::from(blue)) / 4) as u8;
            }
        });
        super::squiggles::erase(&self.image, &mut grey);
        self.withheld().for_each(|area| blank(&mut grey, area));
        Ok(grey)
    }
}

fn check_size((width, height): (u32, u32)) -> Result<()> {
    match PixelRect::of_size((width, height)).area() {
        0 => Err(Error::Empty),
        1..=MAX_PIXELS => Ok(()),
        _ => Err(Error::TooLarge { width, height }),
    }
}

/// One row of a grey image.
pub(super) fn row(grey: &GrayImage, y: u32) -> &[u8] {
    let width = grey.width() as usize;
    &grey.as_raw()[y as usize * width..][..width]
}

/// Fills an area with one grey, so that nothing reads it.
pub(super) fn blank(grey: &mut GrayImage, area: PixelRect) {
    let Some(area) = area.intersection(PixelRect::of_size(grey.dimensions())) else {
        return;
    };
    let width = grey.width() as usize;
    let rows = grey.chunks_exact_mut(width).skip(area.y as usize);
    for row in rows.take(area.height as usize) {
        row[area.x as usize..area.right() as usize].fill(128);
    }
}
