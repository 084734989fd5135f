//! The border: a frame-shaped window that the window manager ignores and clicks fall through.

use std::sync::{Mutex, PoisonError};

use image::RgbaImage;
use x11rb::connection::Connection;
use x11rb::protocol::shape::{ConnectionExt as _, SK, SO};
use x11rb::protocol::xproto::{
    self, AtomEnum, ClipOrdering, ConnectionExt as _, CreateWindowAux, PropMode, Rectangle,
    WindowClass,
};
use x11rb::wrapper::ConnectionExt as _;

use super::x11::{BORDER_CLASS as CLASS, Display, Result};
use crate::Area;
use crate::platform::{BORDER_RGB, BORDER_WIDTH};

#[derive(Default)]
pub(super) struct Border {
    windows: Mutex<Vec<xproto::Window>>,
}

impl Border {
    pub(super) fn set(&self, x11: &Display, monitors: &[Area]) -> Result<()> {
        let mut windows = self.windows.lock().unwrap_or_else(PoisonError::into_inner);
        for window in windows.drain(..) {
            x11.connection.destroy_window(window)?;
        }
        for monitor in monitors {
            windows.push(show(x11, *monitor)?);
        }
        Ok(x11.connection.sync()?)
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

fn show(x11: &Display, monitor: Area) -> Result<xproto::Window> {
    let connection = &x11.connection;
    let window = connection.generate_id()?;
    let [red, green, blue] = BORDER_RGB;
    let settings = CreateWindowAux::new()
        .override_redirect(1)
        .background_pixel(u32::from_be_bytes([0, red, green, blue]));
    let outer = rectangle(monitor);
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

    let whole = Area::new(0, 0, monitor.width, monitor.height);
    let edges = whole.minus(&[whole.inset(BORDER_WIDTH)]);
    let edges: Vec<Rectangle> = edges.into_iter().map(rectangle).collect();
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
