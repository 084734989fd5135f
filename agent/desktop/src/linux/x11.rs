//! Windows, monitors and pixels, from the X server.

use hushgate_policy::Arrangement;
use image::RgbaImage;
use x11rb::connection::Connection;
use x11rb::errors::ReplyError;
use x11rb::protocol::randr::ConnectionExt as _;
use x11rb::protocol::xkb::ConnectionExt as _;
use x11rb::protocol::xproto::{
    self, Atom, AtomEnum, ClientMessageEvent, ConnectionExt as _, EventMask, ImageFormat,
    ImageOrder, MapState, WindowClass,
};
use x11rb::protocol::xtest::ConnectionExt as _;
use x11rb::rust_connection::RustConnection;
use x11rb::{CURRENT_TIME, NONE};

use crate::error::Doing;
use crate::{Area, Error, Level, Point, Window, WindowId};

/// The class of the windows that draw the border.
pub(super) const BORDER_CLASS: &str = "HushgateBorder";

pub(super) type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// A window manager obeys a pager, where it might only flash an app's window.
const FROM_PAGER: u32 = 2;
/// How deep a window manager nests an app's window in its frame.
const FRAME_DEPTH: usize = 3;

x11rb::atom_manager! {
    Atoms: AtomsCookie {
        WM_CHANGE_STATE,
        WM_STATE,
        _NET_CLOSE_WINDOW,
        _NET_FRAME_EXTENTS,
        _NET_MOVERESIZE_WINDOW,
        _NET_WM_STATE_FULLSCREEN,
        _NET_WM_STATE_MAXIMIZED_HORZ,
        _NET_WM_STATE_MAXIMIZED_VERT,
        _NET_WM_WINDOW_TYPE_NOTIFICATION,
        _NET_WORKAREA,
        _NET_ACTIVE_WINDOW,
        _NET_WM_NAME,
        _NET_WM_PID,
        _NET_WM_STATE,
        _NET_WM_STATE_ABOVE,
        _NET_WM_WINDOW_TYPE,
        _NET_WM_WINDOW_TYPE_DESKTOP,
        _NET_WM_WINDOW_TYPE_DOCK,
    }
}

pub(super) struct Display {
    pub connection: RustConnection,
    pub root: xproto::Window,
    atoms: Atoms,
}

impl Display {
    pub(super) fn connect() -> crate::Result<Self> {
        let (connection, screen) = x11rb::connect(None).map_err(|_| Error::NoDisplay)?;
        let roots = &connection.setup().roots;
        let root = roots.get(screen).ok_or(Error::NoDisplay)?.root;
        let prepare = || -> Result<Atoms> {
            connection.xkb_use_extension(1, 0)?.reply()?;
            Ok(Atoms::new(&connection)?.reply()?)
        };
        Ok(Self {
            atoms: prepare().doing("talk to the X server")?,
            connection,
            root,
        })
    }

    /// Every window on screen from front to back, borders included.
    pub(super) fn all_windows(&self) -> Result<Vec<Window>> {
        let frames = self.connection.query_tree(self.root)?.reply()?.children;
        let asked = frames.iter().rev().map(|frame| {
            let attributes = self.connection.get_window_attributes(*frame)?;
            Ok((*frame, attributes))
        });
        let mut windows = Vec::new();
        for (frame, attributes) in asked.collect::<Result<Vec<_>>>()? {
            let described = attributes.reply().and_then(|attributes| {
                let drawn = attributes.map_state == MapState::VIEWABLE
                    && attributes.class == WindowClass::INPUT_OUTPUT;
                let window = drawn.then(|| self.describe(frame, attributes.override_redirect));
                window.transpose()
            });
            match described {
                Ok(window) => windows.extend(window),
                // It closed in the meantime.
                Err(ReplyError::X11Error(_)) => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(windows)
    }

    pub(super) fn windows(&self) -> Result<Vec<Window>> {
        let mut windows = self.all_windows()?;
        // Toolkits keep one-pixel windows for their own purposes.
        windows.retain(|w| w.app != BORDER_CLASS && w.area.width > 1.0 && w.area.height > 1.0);
        // A menu often has no class or pid, but its id tells which client made it.
        let client = |id: WindowId| id.0 & !u64::from(self.connection.setup().resource_id_mask);
        let ordinary: Vec<Window> = windows.iter().filter(|w| !w.is_popup()).cloned().collect();
        for popup in windows.iter_mut().filter(|window| window.is_popup()) {
            if let Some(owner) = ordinary.iter().find(|w| client(w.id) == client(popup.id)) {
                popup.app.clone_from(&owner.app);
                popup.bundle_id.clone_from(&owner.bundle_id);
                popup.pid = owner.pid;
            }
        }
        Ok(windows)
    }

    fn describe(&self, frame: xproto::Window, popup: bool) -> Reply<Window> {
        let geometry = self.connection.get_geometry(frame)?.reply()?;
        let client = self.client_in(frame, FRAME_DEPTH)?.unwrap_or(frame);
        let mut title = self.text(client, self.atoms._NET_WM_NAME)?;
        if title.is_empty() {
            title = self.text(client, AtomEnum::WM_NAME.into())?;
        }
        let names = self.text(client, AtomEnum::WM_CLASS.into())?;
        let class = names.split('\0').nth(1).filter(|class| !class.is_empty());
        let kind = self.number(client, self.atoms._NET_WM_WINDOW_TYPE)?;
        let states = self.ask(client, self.atoms._NET_WM_STATE)?.reply()?;
        let mut states = states.value32().into_iter().flatten();
        let level = match kind {
            Some(kind) if kind == self.atoms._NET_WM_WINDOW_TYPE_DESKTOP => Level::Backdrop,
            Some(kind) if kind == self.atoms._NET_WM_WINDOW_TYPE_DOCK => Level::Bar,
            _ if popup => Level::Popup,
            _ if states.any(|state| state == self.atoms._NET_WM_STATE_ABOVE) => Level::Floating,
            _ => Level::Ordinary,
        };
        Ok(Window {
            id: WindowId(client.into()),
            app: class.unwrap_or_default().to_owned(),
            bundle_id: class.map(String::from),
            title,
            pid: self.number(client, self.atoms._NET_WM_PID)?,
            area: Area::new(geometry.x, geometry.y, geometry.width, geometry.height),
            level,
            own: false,
        })
    }

    /// The app's window inside a window manager's frame.
    fn client_in(&self, window: xproto::Window, depth: usize) -> Reply<Option<xproto::Window>> {
        let mut level = vec![window];
        for _ in 0..depth {
            let states = level.iter().map(|w| self.ask(*w, self.atoms.WM_STATE));
            for (window, state) in level.iter().zip(states.collect::<Reply<Vec<_>>>()?) {
                if state.reply()?.type_ != NONE {
                    return Ok(Some(*window));
                }
            }
            let mut next = Vec::new();
            for window in level {
                next.extend(self.connection.query_tree(window)?.reply()?.children);
            }
            level = next;
        }
        Ok(None)
    }

    fn ask(&self, window: xproto::Window, property: Atom) -> Reply<PropertyCookie<'_>> {
        let connection = &self.connection;
        Ok(connection.get_property(false, window, property, AtomEnum::ANY, 0, 1024)?)
    }

    fn text(&self, window: xproto::Window, property: Atom) -> Reply<String> {
        let bytes = self.ask(window, property)?.reply()?.value;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn number(&self, window: xproto::Window, property: Atom) -> Reply<Option<u32>> {
        let reply = self.ask(window, property)?.reply()?;
        Ok(reply.value32().and_then(|mut values| values.next()))
    }

    pub(super) fn active(&self) -> Result<Option<WindowId>> {
        let active = self.number(self.root, self.atoms._NET_ACTIVE_WINDOW)?;
        Ok(active
            .filter(|window| *window != NONE)
            .map(|window| WindowId(window.into())))
    }

    pub(super) fn under(&self, point: Point) -> Result<Option<WindowId>> {
        let (root, x, y) = (self.root, point.x as i16, point.y as i16);
        let frame = self
            .connection
            .translate_coordinates(root, root, x, y)?
            .reply()?
            .child;
        if frame == NONE {
            return Ok(None);
        }
        let client = self.client_in(frame, FRAME_DEPTH)?.unwrap_or(frame);
        Ok(Some(WindowId(client.into())))
    }

    pub(super) fn activate(&self, id: WindowId) -> Result<()> {
        self.tell(
            id,
            self.atoms._NET_ACTIVE_WINDOW,
            [FROM_PAGER, CURRENT_TIME, 0, 0, 0],
        )
    }

    pub(super) fn arrange(
        &self,
        window: &Window,
        how: Arrangement,
        frame: &dyn Fn(Area) -> Option<Area>,
    ) -> Result<()> {
        const ICONIC: u32 = 3;
        let (atoms, id) = (&self.atoms, window.id);
        let state = |on: bool, one, two| {
            self.tell(
                id,
                atoms._NET_WM_STATE,
                [on.into(), one, two, FROM_PAGER, 0],
            )
        };
        let maximised = |on| {
            state(
                on,
                atoms._NET_WM_STATE_MAXIMIZED_HORZ,
                atoms._NET_WM_STATE_MAXIMIZED_VERT,
            )
        };
        let monitor = crate::capture::monitor_for(&self.monitors()?, Some(window.area))
            .ok_or("there is no monitor")?;
        let usable = self
            .four(self.root, atoms._NET_WORKAREA)?
            .and_then(|[x, y, width, height]| monitor.intersect(Area::new(x, y, width, height)));
        match (how, frame(usable.unwrap_or(monitor))) {
            (Arrangement::Close, _) => self.tell(
                id,
                atoms._NET_CLOSE_WINDOW,
                [CURRENT_TIME, FROM_PAGER, 0, 0, 0],
            ),
            (Arrangement::Minimise, _) => {
                self.tell(id, atoms.WM_CHANGE_STATE, [ICONIC, 0, 0, 0, 0])
            }
            (Arrangement::Fill, _) => maximised(true),
            (_, None) => state(
                how == Arrangement::FullScreen,
                atoms._NET_WM_STATE_FULLSCREEN,
                0,
            ),
            (_, Some(to)) => {
                maximised(false)?;
                let [left, right, top, bottom] = self
                    .four(id.0.try_into()?, atoms._NET_FRAME_EXTENTS)?
                    .unwrap_or_default();
                let [width, height] = [
                    to.width - f64::from(left + right),
                    to.height - f64::from(top + bottom),
                ];
                // The corner is the frame's, all four numbers are given, and a pager asks.
                let flags = 1 | 0xf << 8 | FROM_PAGER << 12;
                self.tell(
                    id,
                    atoms._NET_MOVERESIZE_WINDOW,
                    [flags, to.x as u32, to.y as u32, width as u32, height as u32],
                )
            }
        }
    }

    pub(super) fn notices(&self) -> Result<Vec<Window>> {
        let is_one = |id: WindowId| {
            let kinds = self
                .ask(id.0 as u32, self.atoms._NET_WM_WINDOW_TYPE)
                .ok()?
                .reply()
                .ok()?;
            kinds
                .value32()?
                .find(|kind| *kind == self.atoms._NET_WM_WINDOW_TYPE_NOTIFICATION)
        };
        Ok(self
            .windows()?
            .into_iter()
            .filter(|window| is_one(window.id).is_some())
            .collect())
    }

    fn four(&self, window: xproto::Window, property: Atom) -> Reply<Option<[u32; 4]>> {
        let reply = self.ask(window, property)?.reply()?;
        Ok(reply
            .value32()
            .and_then(|values| Vec::from_iter(values.take(4)).try_into().ok()))
    }

    /// Asks the window manager.
    fn tell(&self, id: WindowId, request: Atom, data: [u32; 5]) -> Result<()> {
        let event = ClientMessageEvent::new(32, id.0.try_into()?, request, data);
        let mask = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
        let sent = self.connection.send_event(false, self.root, mask, event)?;
        Ok(sent.check()?)
    }

    pub(super) fn monitors(&self) -> Result<Vec<Area>> {
        let reply = self.connection.randr_get_monitors(self.root, true)?;
        let mut monitors = reply.reply()?.monitors;
        if monitors.is_empty() {
            let screen = self.connection.get_geometry(self.root)?.reply()?;
            return Ok(vec![Area::new(0, 0, screen.width, screen.height)]);
        }
        monitors.sort_by_key(|monitor| !monitor.primary);
        let areas = monitors.iter();
        Ok(areas
            .map(|m| Area::new(m.x, m.y, m.width, m.height))
            .collect())
    }

    pub(super) fn capture(&self, area: Area) -> Result<RgbaImage> {
        let (x, y) = (area.x as i16, area.y as i16);
        let (width, height) = (area.width as u16, area.height as u16);
        let reply = self
            .connection
            .get_image(ImageFormat::Z_PIXMAP, self.root, x, y, width, height, !0)?
            .reply()?;
        let little_endian = self.connection.setup().image_byte_order == ImageOrder::LSB_FIRST;
        if !little_endian || !matches!(reply.depth, 24 | 32) {
            return Err("the display does not use 24-bit colour".into());
        }
        let mut bytes = reply.data;
        let mut rest = bytes.as_mut_slice();
        while let [blue, _, red, alpha, after @ ..] = rest {
            (*blue, *red, *alpha) = (*red, *blue, u8::MAX);
            rest = after;
        }
        let image = RgbaImage::from_raw(width.into(), height.into(), bytes);
        Ok(image.ok_or("the X server sent too few pixels")?)
    }

    /// Sends key events in one write, so that no press arrives without its release.
    pub(super) fn fake(&self, events: &[(u8, u8)]) -> Result<()> {
        let connection = &self.connection;
        let sent = events.iter().map(|&(event, detail)| {
            Ok(connection.xtest_fake_input(event, detail, CURRENT_TIME, NONE, 0, 0, 0)?)
        });
        for cookie in sent.collect::<Result<Vec<_>>>()? {
            cookie.check()?;
        }
        // Every client is told of keyboard changes, and unread events would pile up.
        while connection.poll_for_event()?.is_some() {}
        Ok(())
    }
}

type Reply<T> = std::result::Result<T, ReplyError>;
type PropertyCookie<'a> = x11rb::cookie::Cookie<'a, RustConnection, xproto::GetPropertyReply>;
