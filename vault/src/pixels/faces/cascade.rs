//! Runs one of OpenCV's trained Haar cascades (Viola and Jones, 2001).

use image::GrayImage;
use roxmltree::{Document, Node};

use crate::pixels::PixelRect;

/// The side of the window that the cascades were trained on.
pub(super) const SIDE: u32 = 20;
/// A window whose grey varies less than this holds no face.
const FLATTEST: f32 = 10.0;

pub(super) struct Cascade(Vec<Stage>);

struct Stage {
    least: f32,
    votes: Vec<Vote>,
}

/// Compares a weighted sum of areas with a threshold.
struct Vote {
    areas: Vec<(PixelRect, f32)>,
    threshold: f32,
    below: f32,
    above: f32,
}

/// The sums of an image's greys and of their squares, above and to the left of each pixel.
pub(super) struct Sums {
    width: u32,
    height: u32,
    plain: Vec<u32>,
    squared: Vec<u32>,
}

impl Cascade {
    /// `None` for anything but upright, single votes in a window of [`SIDE`].
    pub(super) fn parse(xml: &str) -> Option<Self> {
        let document = Document::parse(xml).ok()?;
        let root = child(document.root_element(), "cascade")?;
        let feature = |feature: Node| -> Option<Vec<_>> {
            let area = |area: Node| {
                let [x, y, width, height, weight] = numbers(area)?;
                let rect = PixelRect::new(x as u32, y as u32, width as u32, height as u32);
                (rect.right().max(rect.bottom()) <= SIDE).then_some((rect, weight))
            };
            items(child(feature, "rects")?).map(area).collect()
        };
        let features: Option<Vec<_>> = items(child(root, "features")?).map(feature).collect();
        let features = features?;
        let vote = |vote: Node| {
            let [_, _, feature, threshold] = numbers(child(vote, "internalNodes")?)?;
            let [below, above] = numbers(child(vote, "leafValues")?)?;
            Some(Vote {
                areas: features.get(feature as usize)?.clone(),
                threshold,
                below,
                above,
            })
        };
        let stage = |stage: Node| {
            let [least] = numbers(child(stage, "stageThreshold")?)?;
            let votes = items(child(stage, "weakClassifiers")?).map(vote);
            Some(Stage {
                least,
                votes: votes.collect::<Option<_>>()?,
            })
        };
        let stages = items(child(root, "stages")?).map(stage);
        stages.collect::<Option<_>>().map(Self)
    }

    /// The windows that pass every stage, on a grid of this pitch.
    pub(super) fn find(&self, sums: &Sums, pitch: usize) -> Vec<PixelRect> {
        let along = |side: u32| (0..(side + 1).saturating_sub(SIDE)).step_by(pitch);
        let windows = along(sums.height)
            .flat_map(|y| along(sums.width).map(move |x| PixelRect::new(x, y, SIDE, SIDE)));
        windows.filter(|it| self.passes(sums, *it)).collect()
    }

    fn passes(&self, sums: &Sums, window: PixelRect) -> bool {
        let inner = PixelRect::new(1, 1, SIDE - 2, SIDE - 2).placed_in(window);
        let count = inner.area() as f32;
        let (plain, squared) = (sums.of(&sums.plain, inner), sums.of(&sums.squared, inner));
        let spread = (count * squared - plain * plain).max(0.0).sqrt();
        let worth = |vote: &Vote| {
            let weighed = |(rect, weight): &(PixelRect, f32)| {
                weight * sums.of(&sums.plain, rect.placed_in(window))
            };
            match vote.areas.iter().map(weighed).sum::<f32>() < vote.threshold * spread {
                true => vote.below,
                false => vote.above,
            }
        };
        spread > FLATTEST * count
            && (self.0.iter()).all(|it| it.votes.iter().map(worth).sum::<f32>() >= it.least)
    }
}

impl Sums {
    pub(super) fn new(image: &GrayImage) -> Self {
        let across = image.width() as usize + 1;
        // A table may wrap round, since no window's own sum does.
        let table = |power: u32| {
            let mut table = vec![0_u32; across * (image.height() as usize + 1)];
            for (y, row) in image.chunks_exact(across - 1).enumerate() {
                let mut so_far = 0_u32;
                for (x, grey) in row.iter().enumerate() {
                    so_far = so_far.wrapping_add(u32::from(*grey).pow(power));
                    table[(y + 1) * across + x + 1] =
                        table[y * across + x + 1].wrapping_add(so_far);
                }
            }
            table
        };
        Self {
            width: image.width(),
            height: image.height(),
            plain: table(1),
            squared: table(2),
        }
    }

    fn of(&self, table: &[u32], rect: PixelRect) -> f32 {
        let across = self.width as usize + 1;
        let top = rect.y as usize * across + rect.x as usize;
        let (bottom, width) = (top + rect.height as usize * across, rect.width as usize);
        let (inside, outside) = (
            table[bottom + width].wrapping_add(table[top]),
            table[bottom].wrapping_add(table[top + width]),
        );
        inside.wrapping_sub(outside) as f32
    }
}

fn child<'a, 'b>(node: Node<'a, 'b>, name: &str) -> Option<Node<'a, 'b>> {
    node.children().find(|child| child.has_tag_name(name))
}

fn items<'a, 'b>(list: Node<'a, 'b>) -> impl Iterator<Item = Node<'a, 'b>> {
    list.children().filter(Node::is_element)
}

fn numbers<const N: usize>(node: Node) -> Option<[f32; N]> {
    let numbers = node.text()?.split_whitespace().map(|it| it.parse().ok());
    numbers.collect::<Option<Vec<_>>>()?.try_into().ok()
}
