//! Each check, against what `practice.html` is known to show and do.

use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, bail, ensure};
use hushgate_desktop::{Capture, Desktop, Element, Level, PixelRect, Point, Window, withheld};
use hushgate_gateway::masking::pixels::Frame;
use hushgate_gateway::{Outcome, Ran, Task, Work};
use hushgate_policy::Role;
use image::RgbaImage;
use serde_json::{Value, json};

use crate::screen::{LOOK, Screen};

const TITLE: &str = "Desktop check: ";
const BUTTON: &str = "Next";
const DRAWN_WORDS: &str = "quiet harbours";
const ADDRESS: &str = "practice.person";
/// Shifted characters, and some that few layouts have a key for.
const TYPED: &str = "Q_@ë€z";
const PASTED: &str = "if a:\n  b";
const PATIENCE: Duration = Duration::from_secs(30);

pub(super) struct Trial<'a, 'task> {
    task: &'a mut Task<'task>,
    screen: &'a mut Screen,
    desktop: Desktop,
}

impl<'a, 'task> Trial<'a, 'task> {
    pub(super) fn new(task: &'a mut Task<'task>, screen: &'a mut Screen) -> Self {
        let desktop = screen.desktop.clone();
        Self {
            task,
            screen,
            desktop,
        }
    }

    pub(super) async fn open(&mut self, url: &str) -> Result<String> {
        self.run(Work::Direct("open_url", json!({ "url": url })))
            .await?;
        let window = soon(|| self.page_saying("ready")).await?;
        self.desktop.raise(window.id)?;
        Ok(format!("it is open in {}", window.app))
    }

    pub(super) async fn elements(&self, url: &str) -> Result<String> {
        soon(|| {
            let start = Instant::now();
            let reading = self.desktop.read(&self.page()?)?;
            let millis = start.elapsed().as_millis();
            for role in [Role::Button, Role::TextArea] {
                let mut elements = reading.elements.iter();
                let is_ours = |e: &Element| e.label == BUTTON || e.label == "Practice notes";
                ensure!(
                    elements.any(|e| e.role == role && is_ours(e)),
                    "the page's {role} is not in the tree"
                );
            }
            ensure!(
                reading.context.url.as_deref() == Some(url),
                "the page's address can't be read"
            );
            Ok(format!(
                "{} elements and the address, in {millis} ms",
                reading.elements.len()
            ))
        })
        .await
    }

    /// Without permission a frame may hold only the wallpaper, so the button is looked for.
    pub(super) async fn capture(&self) -> Result<String> {
        soon(|| {
            let start = Instant::now();
            let capture = self.desktop.capture(Some(&self.page()?))?;
            let millis = start.elapsed().as_millis();
            self.green_in(&capture)?;
            let (width, height) = capture.image.dimensions();
            Ok(format!("{width} by {height} pixels, in {millis} ms"))
        })
        .await
    }

    pub(super) fn ocr(&self) -> Result<String> {
        let capture = self.desktop.capture(Some(&self.page()?))?;
        let mut frame = Frame::new(capture.image);
        frame.scale = capture.scale;
        let start = Instant::now();
        ensure!(
            read(&frame)?.contains(DRAWN_WORDS),
            "the page's drawn words were not read"
        );
        Ok(format!(
            "read words that are only pixels, in {} ms",
            start.elapsed().as_millis()
        ))
    }

    pub(super) async fn masking(&mut self) -> Result<String> {
        self.desktop.raise(self.page()?.id)?;
        let view = self.run(Work::Look(LOOK, "image".into())).await?;
        let image = view.image.context("no image was made")?;
        let in_image = read(&Frame::decode(image.bytes())?)?;
        for (place, shown) in [("text", view.words.as_str()), ("image", &in_image)] {
            ensure!(
                shown.contains("invented"),
                "the {place} for a model does not show the page"
            );
            ensure!(
                !shown.contains(ADDRESS),
                "the page's address is still in the {place}"
            );
        }
        Ok("the page's address is in neither the text nor the image for a model".into())
    }

    pub(super) async fn border(&self) -> Result<String> {
        let page = self.page()?;
        let before = self.desktop.capture(Some(&page))?;
        let _border = self.desktop.border()?;
        // There is nothing to wait for: the check is that nothing shows.
        tokio::time::sleep(Duration::from_millis(500)).await;
        let after = self.desktop.capture(Some(&page))?;
        let amber = |capture: &Capture| {
            let column = (0..capture.image.height()).map(|y| capture.image[(1, y)].0);
            column
                .filter(|[red, green, blue, _]| {
                    *red > 220 && (120..200).contains(green) && *blue < 90
                })
                .count()
        };
        let added = amber(&after).saturating_sub(amber(&before));
        ensure!(
            added < after.image.height() as usize / 2,
            "it shows in captures"
        );
        let front = self.desktop.front()?;
        ensure!(
            front.is_some_and(|front| front.id == page.id),
            "it took the focus"
        );
        let under = self.desktop.element_at(page.area.center())?;
        ensure!(
            under.is_some_and(|(window, _)| window.id == page.id),
            "it catches clicks"
        );
        Ok("it is in no capture, and takes neither focus nor clicks".into())
    }

    /// The point comes from the pixels and the answer from the tree, so their scales must agree.
    pub(super) fn hit_test(&self) -> Result<String> {
        let point = self.green_in(&self.desktop.capture(Some(&self.page()?))?)?;
        let found = self
            .desktop
            .element_at(point)?
            .and_then(|(_, element)| element);
        let found = found.context("nothing was found where the button is drawn")?;
        ensure!(
            found.role == Role::Button && found.label == BUTTON,
            "a {} was found where the button is drawn",
            found.role
        );
        let middle = found.area.center();
        let off = (middle.x - point.x).hypot(middle.y - point.y);
        ensure!(
            off < found.area.height / 4.0,
            "the tree puts the button {off:.0} points from where it is drawn"
        );
        Ok("the button is where it is drawn".into())
    }

    pub(super) async fn click(&mut self) -> Result<String> {
        self.input("click", json!({ "label": BUTTON })).await?;
        soon(|| self.page_saying("clicked")).await?;
        Ok("the page received it".into())
    }

    pub(super) async fn typing(&mut self) -> Result<String> {
        self.enter(TYPED).await?;
        Ok(format!("the page received {TYPED}"))
    }

    pub(super) async fn paste(&mut self) -> Result<String> {
        self.input("key", json!({ "keys": "cmd+a" })).await?;
        self.enter(PASTED).await?;
        Ok("Select All worked, and two lines of code arrived exactly".into())
    }

    pub(super) fn clipboard(&self) -> anyhow::Result<u64> {
        Ok(self.desktop.clipboard_digest()?)
    }

    pub(super) fn clipboard_kept(&self, before: Result<u64>) -> Result<String> {
        ensure!(
            before? == self.clipboard()?,
            "the paste changed what it held"
        );
        Ok("it holds all that it held before the paste".into())
    }

    pub(super) fn focus(&self) -> Result<String> {
        let page = self.page()?;
        ensure!(
            self.desktop.subject()?.is_some_and(|it| it.id == page.id),
            "a request would be about another window than the page"
        );
        ensure!(
            page.level == Level::Ordinary,
            "the browser's window is taken for one of the level {:?}",
            page.level
        );
        Ok("the window that has the keyboard is the one that is judged".into())
    }

    pub(super) fn others_withheld(&self) -> Result<String> {
        let (page, windows) = (self.page()?, self.desktop.windows()?);
        let hidden = withheld(
            self.desktop.capture(Some(&page))?.area,
            &windows,
            Some(&page),
        );
        let is_hidden = |point| hidden.iter().any(|area| area.contains(point));
        ensure!(
            !is_hidden(page.area.center()),
            "another window is taken to cover the page"
        );
        let others = windows.iter().filter(|it| {
            it.level != Level::Bar && !it.belongs_to(&page) && !page.area.contains(it.area.center())
        });
        let others: Vec<_> = others
            .filter(|it| {
                self.desktop
                    .capture(Some(&page))
                    .is_ok_and(|shot| shot.area.contains(it.area.center()))
            })
            .collect();
        ensure!(
            others.iter().all(|it| is_hidden(it.area.center())),
            "a window beside the page would be sent"
        );
        Ok(format!(
            "{} beside the page, widgets included, are blanked",
            others.len()
        ))
    }

    /// Types the text, and waits until it is all that the page's field holds.
    async fn enter(&mut self, text: &str) -> Result<()> {
        let echo = format!("[{}]", text.replace('\n', "|").replace(' ', "_"));
        self.input("type_text", json!({ "text": text })).await?;
        soon(|| self.page_saying(&echo)).await.map(drop)
    }

    async fn input(&mut self, tool: &str, arguments: Value) -> Result<()> {
        self.desktop.raise(self.page()?.id)?;
        self.run(Work::Direct(tool, arguments)).await.map(drop)
    }

    async fn run(&mut self, work: Work<'_>) -> Result<Ran> {
        let ran = self.task.run(work, self.screen).await?;
        match ran.outcome {
            Outcome::Done => Ok(ran),
            Outcome::NotDone(cause) | Outcome::Failed(cause) => bail!(cause),
        }
    }

    fn page(&self) -> Result<Window> {
        let mut windows = self.desktop.windows()?.into_iter();
        let page = windows.find(|window| window.title.contains(TITLE));
        page.context("no window shows the practice page")
    }

    fn page_saying(&self, words: &str) -> Result<Window> {
        let page = self.page()?;
        if !page.title.contains(&format!("{TITLE}{words}")) {
            bail!(
                "the page should say {words}, and its title is \"{}\"",
                page.title
            );
        }
        Ok(page)
    }

    /// The middle of the page's green button.
    fn green_in(&self, capture: &Capture) -> Result<Point> {
        let within = capture.pixels_of(self.page()?.area);
        let found = within.and_then(|within| green_block(&capture.image, within));
        let found = found.context("the capture does not show the practice page")?;
        Ok(capture.area_of(found).center())
    }
}

/// Tries until it works, and gives the last error if it never does.
async fn soon<T>(attempt: impl Fn() -> Result<T>) -> Result<T> {
    let start = Instant::now();
    loop {
        match attempt() {
            Err(_) if start.elapsed() < PATIENCE => {
                tokio::time::sleep(Duration::from_millis(100)).await
            }
            outcome => return outcome,
        }
    }
}

fn read(frame: &Frame) -> Result<String> {
    let lines = crate::download::ocr().read(frame)?;
    let lines: Vec<&str> = lines.iter().map(|line| line.text.expose()).collect();
    Ok(lines.join(" "))
}

/// The box around the rows that hold a long stretch of green. A colour profile may shift the shade.
fn green_block(image: &RgbaImage, within: PixelRect) -> Option<PixelRect> {
    const STRETCH: usize = 200;
    let is_green = |[red, green, blue, _]: [u8; 4]| green > 180 && red < 130 && blue < 130;
    let rows: Vec<(u32, u32, u32)> = (within.y..within.y + within.height)
        .filter_map(|y| {
            let columns =
                (within.x..within.x + within.width).filter(|x| is_green(image[(*x, y)].0));
            let columns: Vec<u32> = columns.collect();
            (columns.len() >= STRETCH).then(|| (y, columns[0], columns[columns.len() - 1]))
        })
        .collect();
    let (&(top, left, right), &(bottom, ..)) = (rows.first()?, rows.last()?);
    Some(PixelRect {
        x: left,
        y: top,
        width: right - left + 1,
        height: bottom - top + 1,
    })
}
