//! The border and the marks: shaped windows that the window manager ignores and clicks fall through.

use std::sync::{Mutex, PoisonError};

use image::{Rgba, RgbaImage};
use x11rb::connection::Connection;
use x11rb::protocol::shape::{ConnectionExt as _, SK, SO};
use x11rb::protocol::xproto::{
    self, AtomEnum, ClipOrdering, ConnectionExt as _, CreateWindowAux, GcontextWrapper,
    ImageFormat, PixmapWrapper, PropMode, Rectangle, WindowClass,
};
use x11rb::wrapper::ConnectionExt as _;

use super::x11::{BORDER_CLASS as CLASS, Display, Result};
use crate::Area;
use crate::platform::{BORDER_RGB, BORDER_WIDTH, Patch};

#[derive(Default)]
pub(super) struct Border {
    windows: Mutex<Vec<xproto::Window>>,
    patches: Mutex<Option<xproto::Window>>,
}

impl Border {
    pub(super) fn set(&self, x11: &Display, monitors: &[Area]) -> Result<()> {
        let mut windows = self.windows.lock().unwrap_or_else(PoisonError::into_inner);
        for window in windows.drain(..) {
            x11.connection.destroy_window(window)?;
        }
        for monitor in monitors {
            let ([red, green, blue], edges) =
                (BORDER_RGB, monitor.minus(&[monitor.inset(BORDER_WIDTH)]));
            windows.push(show(
                x11,
                *monitor,
                &edges,
                CreateWindowAux::new().background_pixel(u32::from_be_bytes([0, red, green, blue])),
            )?);
        }
        Ok(x11.connection.sync()?)
    }

    pub(super) fn set_patches(&self, x11: &Display, patches: &[Patch]) -> Result<()> {
        let (connection, mut shown) = (
            &x11.connection,
            self.patches.lock().unwrap_or_else(PoisonError::into_inner),
        );
        shown
            .take()
            .map(|window| connection.destroy_window(window))
            .transpose()?;
        let areas: Vec<_> = patches.iter().map(|patch| patch.area).collect();
        if let Some(whole) = areas.iter().copied().reduce(Area::union) {
            let (depth, size) = (
                connection.get_geometry(x11.root)?.reply()?.depth,
                rectangle(whole),
            );
            let picture =
                PixmapWrapper::create_pixmap(connection, depth, x11.root, size.width, size.height)?;
            let pen =
                GcontextWrapper::create_gc(connection, picture.pixmap(), &Default::default())?;
            for Patch { area, image } in patches {
                let bytes: Vec<u8> = image
                    .pixels()
                    .flat_map(|&Rgba([red, green, blue, _])| [blue, green, red, 0])
                    .collect();
                let (x, y, width, height) = (
                    (area.x - whole.x) as i16,
                    (area.y - whole.y) as i16,
                    image.width() as u16,
                    image.height() as u16,
                );
                connection.put_image(
                    ImageFormat::Z_PIXMAP,
                    picture.pixmap(),
                    pen.gcontext(),
                    width,
                    height,
                    x,
                    y,
                    0,
                    depth,
                    &bytes,
                )?;
            }
            *shown = Some(show(
                x11,
                whole,
                &areas,
                CreateWindowAux::new().background_pixmap(picture.pixmap()),
            )?);
        }
        Ok(connection.sync()?)
    }

    /// X11 can't leave a window out of a capture, and hiding the border for each one would
    /// flicker. So the pixels just inside it are stretched over it.
    pub(super) fn capture_without(&self, x11: &Display, monitor: Area) -> Result<RgbaImage> {
        let _unchanged = self.windows.lock().unwrap_or_else(PoisonError::into_inner);
        let mut image = x11.capture(monitor)?;
        if x11.all_windows()?.iter().any(|window| window.app == CLASS) {
            crate::capture::cover_edges(&mut image, BORDER_WIDTH as u32);
        }
        Ok(image)
    }
}

/// A window at `whole`, of which only `parts` are there.
fn show(
    x11: &Display,
    whole: Area,
    parts: &[Area],
    background: CreateWindowAux,
) -> Result<xproto::Window> {
    let connection = &x11.connection;
    let window = connection.generate_id()?;
    let (settings, outer) = (background.override_redirect(1), rectangle(whole));
    connection
        .create_window(
            x11rb::COPY_DEPTH_FROM_PARENT,
            window,
            x11.root,
            outer.x,
            outer.y,
            outer.width,
            outer.height,
            0,
            WindowClass::INPUT_OUTPUT,
            x11rb::COPY_FROM_PARENT,
            &settings,
        )?
        .check()?;
    let class = format!("hushgate\0{CLASS}\0");
    let (property, kind) = (AtomEnum::WM_CLASS, AtomEnum::STRING);
    connection.change_property8(PropMode::REPLACE, window, property, kind, class.as_bytes())?;

    let edges: Vec<_> = parts
        .iter()
        .map(|it| {
            rectangle(Area {
                x: it.x - whole.x,
                y: it.y - whole.y,
                ..*it
            })
        })
        .collect();
    for (shape, parts) in [(SK::BOUNDING, &edges[..]), (SK::INPUT, &[])] {
        connection
            .shape_rectangles(SO::SET, shape, ClipOrdering::UNSORTED, window, 0, 0, parts)?
            .check()?;
    }
    connection.map_window(window)?;
    Ok(window)
}

fn rectangle(area: Area) -> Rectangle {
    Rectangle {
        x: area.x as i16,
        y: area.y as i16,
        width: area.width as u16,
        height: area.height as u16,
    }
}
