//! What a page draws: its letters, and the straight lines that may part them.

use std::collections::{BTreeMap, HashSet};

use hayro_interpret::font::{Glyph, GlyphRun};
use hayro_interpret::hayro_cmap::{BfString, WritingMode};
use hayro_interpret::hayro_syntax::object::{self, Dict};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{Affine, BezPath, PathSeg, Point, Rect};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps,
    InterpreterCache, InterpreterSettings, RenderContent, SoftMask, TransformExt, interpret_page,
};

/// A glyph's own coordinates have this many units to the em.
const EM: f64 = 1000.0;
/// Directions of writing are told apart to this many degrees, since a scan's lines lean a little.
const TURN: f64 = 15.0;
const UNKNOWN: &str = "\u{fffd}";

#[derive(Clone)]
pub(super) struct Letter {
    pub text: String,
    pub left: f64,
    pub right: f64,
    /// It grows down the page.
    pub baseline: f64,
    pub size: f64,
    /// Whether it is the first that an operator draws.
    pub starts_run: bool,
}

/// All that is written in one direction, turned upright.
pub(super) struct Layer {
    pub letters: Vec<Letter>,
    pub rules: Rules,
}

/// Nothing, if much of the page is in a font with no table of its letters.
pub(super) fn of<'a>(page: &Page<'a>, cache: &InterpreterCache<'a>) -> Vec<Layer> {
    let settings = InterpreterSettings {
        render_content: RenderContent::PAGE,
        ..InterpreterSettings::default()
    };
    let (width, height) = page.render_dimensions();
    let paper = Rect::new(0.0, 0.0, width.into(), height.into());
    let mut context = Context::new(upright(page), paper, cache, page.xref(), settings);
    let mut pen = Pen::default();
    interpret_page(page, &mut context, &mut pen);
    if is_unknown(&pen.letters) || is_numbered(&pen.letters) {
        return Vec::new();
    }
    let mut by_turn = BTreeMap::<_, Vec<_>>::new();
    for (turn, letter) in pen.letters {
        by_turn.entry(turn).or_default().push(letter);
    }
    let layer = |(turn, letters)| Layer {
        letters,
        rules: Rules::of(&pen.strokes, back(turn)),
    };
    by_turn.into_iter().map(layer).collect()
}

/// From the file's coordinates to those of the page as it is shown.
pub(super) fn upright(page: &Page) -> Affine {
    page.initial_transform(true).to_kurbo()
}

/// The text under a key of a dictionary.
pub(super) fn text_at(dict: &Dict, key: &str) -> Option<String> {
    let bytes = dict.get::<object::String>(key)?.as_bytes().to_vec();
    lopdf::decode_text_string(&lopdf::Object::string_literal(bytes)).ok()
}

fn is_unknown(letters: &[(i32, Letter)]) -> bool {
    let unknown = letters.iter().filter(|(_, it)| it.text == UNKNOWN);
    unknown.count() * 2 >= letters.len()
}

/// A Mac numbers a font's letters from "!" as they come up. Without the table, that is what is read.
fn is_numbered(letters: &[(i32, Letter)]) -> bool {
    let mut seen = HashSet::new();
    let texts = letters.iter().map(|(_, it)| it.text.as_str());
    String::from_iter(texts.filter(|it| seen.insert(*it))).contains("!\"#$%")
}

fn back(turn: i32) -> Affine {
    Affine::rotate(-(f64::from(turn) * TURN).to_radians())
}

/// Lines, and the edges of fills and of clips, each as a box with no thickness.
#[derive(Default)]
pub(super) struct Rules {
    /// From the left.
    upright: Vec<Rect>,
    /// From the top.
    level: Vec<Rect>,
}

impl Rules {
    fn of(strokes: &[(Point, Point)], turn: Affine) -> Self {
        let boxes = strokes
            .iter()
            .map(|(from, to)| Rect::from_points(turn * *from, turn * *to));
        let (mut upright, mut level): (Vec<_>, Vec<_>) = boxes
            .filter(|it| it.size().min_side() < 0.1 && it.size().max_side() > 2.0)
            .partition(|it| it.height() > it.width());
        upright.sort_by(|one, two| one.x0.total_cmp(&two.x0));
        level.sort_by(|one, two| one.y0.total_cmp(&two.y0));
        Self { upright, level }
    }

    /// Whether one runs through this area from its top to its bottom.
    pub(super) fn run_down(&self, area: Rect) -> bool {
        let rules = &self.upright[self.upright.partition_point(|it| it.x0 < area.x0)..];
        (rules.iter().take_while(|it| it.x0 <= area.x1))
            .any(|it| it.y0 <= area.y0 && it.y1 >= area.y1)
    }

    /// Those that run through this area from side to side.
    pub(super) fn across(&self, area: Rect) -> impl Iterator<Item = &Rect> {
        let rules = &self.level[self.level.partition_point(|it| it.y0 < area.y0)..];
        (rules.iter().take_while(move |it| it.y0 <= area.y1))
            .filter(move |it| it.x0 <= area.x0 && it.x1 >= area.x1)
    }
}

#[derive(Default)]
struct Pen {
    /// Each with its direction, in turns.
    letters: Vec<(i32, Letter)>,
    strokes: Vec<(Point, Point)>,
    /// Where the last run starts among the letters.
    last_run: usize,
    /// Each open mark's first letter, and the text that the file gives in place of its letters.
    marks: Vec<(usize, Option<String>)>,
}

impl Pen {
    fn trace(&mut self, path: &BezPath, transform: Affine) {
        let straight = |segment| match segment {
            PathSeg::Line(line) => Some((transform * line.p0, transform * line.p1)),
            _ => None,
        };
        self.strokes.extend(path.segments().filter_map(straight));
    }
}

fn letter(glyph: &Glyph, placed: Affine, mode: WritingMode) -> (i32, Letter) {
    let width = match glyph {
        Glyph::Outline(glyph) => glyph.advance_width(),
        Glyph::Type3(glyph) => glyph.advance_width(),
    };
    let step = match mode {
        WritingMode::Horizontal => Point::new(width.map_or(EM / 2.0, f64::from), 0.0),
        WritingMode::Vertical => Point::new(0.0, -EM),
    };
    let start = placed * Point::ZERO;
    let direction = if step.y == 0.0 {
        Point::new(EM, 0.0)
    } else {
        step
    };
    let degrees = (placed * direction - start).angle().to_degrees();
    let turn = ((degrees / TURN).round() as i32).rem_euclid((360.0 / TURN) as i32);
    let text = match glyph.as_unicode() {
        Some(BfString::Char(letter)) => letter.into(),
        Some(BfString::String(letters)) => letters,
        None => UNKNOWN.into(),
    };
    let letter = Letter {
        text,
        left: (back(turn) * start).x,
        right: (back(turn) * placed * step).x,
        baseline: (back(turn) * start).y,
        size: (placed * Point::new(0.0, EM)).distance(start),
        starts_run: false,
    };
    (turn, letter)
}

impl<'a> Device<'a> for Pen {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, _: &DrawMode) {
        let letters = (run.glyphs().iter())
            .map(|it| letter(it, props.transform * it.transform(), run.writing_mode()));
        let mut letters = Vec::from_iter(letters);
        if let Some((_, first)) = letters.first_mut() {
            first.starts_run = true;
        }
        // What is left of such a run is a cipher, which a model could read and the vault not.
        if is_unknown(&letters) {
            letters
                .iter_mut()
                .for_each(|(_, it)| it.text = UNKNOWN.into());
        }
        // Bold and shadows are made by drawing a run twice.
        let last = self.letters.get(self.last_run..).unwrap_or_default();
        let is_again = last.len() == letters.len()
            && last.iter().zip(&letters).all(|((_, old), (_, new))| {
                let moved = (old.left - new.left).hypot(old.baseline - new.baseline);
                old.text == new.text && moved < new.size / 10.0
            });
        if !is_again {
            self.last_run = self.letters.len();
            self.letters.extend(letters);
        }
    }

    fn begin_marked_content(&mut self, _: &[u8], properties: Option<&Dict<'_>>) {
        let text = properties.and_then(|it| text_at(it, "ActualText"));
        self.marks.push((self.letters.len(), text));
    }

    fn end_marked_content(&mut self) {
        let Some((first, Some(text))) = self.marks.pop() else {
            return;
        };
        let mut drawn = self.letters.split_off(first).into_iter();
        if let Some((turn, mut letter)) = drawn.next() {
            for (_, next) in drawn {
                (letter.left, letter.right) =
                    (letter.left.min(next.left), letter.right.max(next.right));
            }
            self.letters.push((turn, Letter { text, ..letter }));
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, _: &DrawMode) {
        self.trace(path, props.transform);
    }

    fn push_clip_path(&mut self, clip: &ClipPath) {
        self.trace(&clip.path, Affine::IDENTITY);
    }

    fn pop_clip(&mut self) {}

    fn push_transparency_group(
        &mut self,
        _: f32,
        _: Option<SoftMask<'a>>,
        _: BlendMode,
        _: bool,
        _: bool,
    ) {
    }

    fn pop_transparency_group(&mut self) {}

    fn draw_image(&mut self, _: Image<'a, '_>, _: ImageDrawProps<'a>) {}
}
