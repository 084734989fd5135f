//! Scales and encodes a redacted image within what Bedrock accepts.

use std::fmt;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::{self, CompressionType, PngEncoder};
use image::{DynamicImage, RgbaImage};

use super::error::{Error, Result};
use crate::stamp::Stamp;

const MAX_BYTES: usize = 3_750_000;
const MAX_SIDE: u32 = 8000;
/// A model is shown no more than a pixel for each point of a screen with a side longer than this.
const AMPLE_SIDE: u32 = 2048;

/// An encoded image that has been through the vault.
///
/// ```
/// fn size(image: &hushgate_vault::pixels::MaskedImage) -> usize {
///     image.bytes().len()
/// }
/// ```
///
/// Other bytes have no way in:
///
/// ```compile_fail
/// fn forge(image: hushgate_vault::pixels::MaskedImage) -> hushgate_vault::pixels::MaskedImage {
///     hushgate_vault::pixels::MaskedImage { bytes: vec![0].into(), ..image }
/// }
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct MaskedImage {
    bytes: Arc<[u8]>,
    format: Format,
    dimensions: (u32, u32),
    pub(super) stamp: Stamp,
}

/// How a [`MaskedImage`] is encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Used whenever it fits, as it keeps small text sharp.
    Png,
    /// For photographs that are too large as PNG.
    Jpeg,
}

impl Format {
    /// `png` or `jpeg`, as in Bedrock's requests and in media types.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Jpeg => "jpeg",
        }
    }
}

impl MaskedImage {
    /// The file's bytes.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The file in a `data:` URL.
    pub fn data_url(&self) -> String {
        format!(
            "data:image/{};base64,{}",
            self.format.as_str(),
            BASE64_STANDARD.encode(&self.bytes)
        )
    }

    /// Their format.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The width and height in pixels.
    pub fn dimensions(&self) -> (u32, u32) {
        self.dimensions
    }
}

impl fmt::Debug for MaskedImage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (width, height) = self.dimensions;
        write!(
            f,
            "MaskedImage({width}x{height} {}, {} bytes)",
            self.format.as_str(),
            self.bytes.len()
        )
    }
}

/// A copy without the pixels that a dense display spends on smoothness.
pub(super) fn for_viewing(image: &RgbaImage, scale: f32) -> RgbaImage {
    let side = image.width().max(image.height());
    if side <= AMPLE_SIDE || scale <= 1.0 {
        return image.clone();
    }
    if scale == 2.0 && image.width().min(image.height()) >= 2 {
        return halved(image);
    }
    shrunk(&image.clone().into(), 1.0 / scale).into_rgba8()
}

/// Every Retina frame takes this path, which is several times quicker than general scaling.
fn halved(image: &RgbaImage) -> RgbaImage {
    let mut half = RgbaImage::new(image.width() / 2, image.height() / 2);
    let (width, half_width) = (image.width() as usize, half.width() as usize);
    let row_pairs = image.as_chunks::<4>().0.chunks_exact(2 * width);
    for (row, pair) in half
        .as_chunks_mut::<4>()
        .0
        .chunks_exact_mut(half_width)
        .zip(row_pairs)
    {
        let (upper, lower) = pair.split_at(width);
        for (pixel, ([a, b], [c, d])) in row
            .iter_mut()
            .zip(upper.as_chunks().0.iter().zip(lower.as_chunks().0))
        {
            let mean = |at: usize| {
                ((u16::from(a[at]) + u16::from(b[at]) + u16::from(c[at]) + u16::from(d[at])) / 4)
                    as u8
            };
            *pixel = [mean(0), mean(1), mean(2), 255];
        }
    }
    half
}

pub(super) fn within_limits(image: RgbaImage, stamp: Stamp) -> Result<MaskedImage> {
    let mut image = DynamicImage::from(DynamicImage::from(image).into_rgb8());
    let side = image.width().max(image.height());
    if side > MAX_SIDE {
        image = shrunk(&image, MAX_SIDE as f32 / side as f32);
    }
    let mut format = Format::Png;
    loop {
        let mut bytes = Vec::new();
        match format {
            Format::Png => image.write_with_encoder(PngEncoder::new_with_quality(
                &mut bytes,
                CompressionType::Level(4),
                png::FilterType::NoFilter,
            )),
            Format::Jpeg => image.write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, 85)),
        }
        .map_err(|cause| Error::Encode(cause.to_string()))?;
        if bytes.len() <= MAX_BYTES {
            return Ok(MaskedImage {
                bytes: bytes.into(),
                format,
                stamp,
                dimensions: (image.width(), image.height()),
            });
        }
        if format == Format::Jpeg {
            image = shrunk(&image, 0.9 * (MAX_BYTES as f32 / bytes.len() as f32).sqrt());
        }
        format = Format::Jpeg;
    }
}

fn shrunk(image: &DynamicImage, by: f32) -> DynamicImage {
    let side = |side: u32| ((side as f32 * by) as u32).max(1);
    image.thumbnail_exact(side(image.width()), side(image.height()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_page_is_scaled_to_the_longest_side_allowed() {
        let encoded = within_limits(RgbaImage::new(40, 16_000), Stamp::default()).unwrap();
        assert_eq!(
            (encoded.format(), encoded.dimensions()),
            (Format::Png, (20, 8000))
        );
    }

    #[test]
    fn an_image_too_large_as_png_becomes_a_jpeg_that_fits() {
        let mut state = 1_u32;
        let noise = RgbaImage::from_fn(1300, 1100, |_, _| {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            image::Rgba(state.to_be_bytes())
        });
        let encoded = within_limits(noise, Stamp::default()).unwrap();
        assert!(encoded.bytes().len() <= MAX_BYTES);
        assert_eq!(encoded.format(), Format::Jpeg);
        assert_eq!(
            image::guess_format(encoded.bytes()).unwrap(),
            image::ImageFormat::Jpeg
        );
    }
}
