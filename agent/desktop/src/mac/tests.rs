//! The decisions, on records in the shapes that real apps give.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use serde_json::{Value as Json, json};

use super::ax::{Ax, Value};
use super::scene::{App, Scene, Surface};
use super::tape::{Played, Records};
use super::*;
use crate::{Level, Point, elements, stack, withheld};

const DISPLAY: Area = Area {
    x: 0.0,
    y: 0.0,
    width: 1800.0,
    height: 1100.0,
};
const MAIN: Area = Area {
    x: 100.0,
    y: 100.0,
    width: 900.0,
    height: 700.0,
};

/// Windows from the front as (pid, layer, frame), numbered from 1. The front app is 1.
fn scene(windows: &[(u32, i64, Area)], focused: Option<Area>) -> Scene {
    let surface = |(number, &(pid, layer, area))| Surface {
        number,
        pid,
        title: format!("Window {number}"),
        layer,
        alpha: 1.0,
        area,
    };
    Scene {
        displays: vec![DISPLAY],
        surfaces: (1..).zip(windows).map(surface).collect(),
        apps: vec![App {
            pid: 1,
            name: "Google Chrome".into(),
            bundle_id: Some("com.google.Chrome".into()),
        }],
        front: Some(1),
        focused,
        ..Scene::default()
    }
}

/// The first element is the app's.
fn records(scene: Scene, elements: Json) -> Records {
    Records {
        scene,
        apps: [(1, 0)].into(),
        elements: serde_json::from_value(elements).unwrap(),
    }
}

fn element(role: &str, area: Area, children: &[usize], more: Json) -> Json {
    let mut element = json!({
        "AXRole": {"text": role}, "AXPosition": {"point": [area.x, area.y]}, "AXSize": {"size": [area.width, area.height]},
        "AXChildren": {"list": Vec::from_iter(children.iter().map(|at| json!({"element": at})))},
    });
    element
        .as_object_mut()
        .unwrap()
        .extend(more.as_object().unwrap().clone());
    element
}

fn subject(records: &Records) -> Window {
    stack::subject(records).unwrap().unwrap()
}

#[test]
fn the_window_with_the_keyboard_is_listed_at_any_layer_and_size() {
    for layer in [0, 3, 8, 20, 25, 101, 1000, 1001] {
        let scene = scene(&[(1, layer, DISPLAY), (1, 0, MAIN)], Some(DISPLAY));
        assert_eq!(scene.active(), Some(WindowId(1)), "{layer}");
        assert!(
            scene.windows()[0].is_an_apps() && scene.overlays().count() == 0,
            "{layer}"
        );
    }
    let drawing = scene(&[(1, 1000, DISPLAY), (1, 0, MAIN)], Some(MAIN));
    assert_eq!(
        (drawing.active(), drawing.windows().len()),
        (Some(WindowId(2)), 1)
    );
}

#[test]
fn a_focused_window_that_is_not_listed_is_never_taken_for_another() {
    assert_eq!(
        scene(&[(1, 0, MAIN)], Some(Area::new(0, 0, 300, 40))).active(),
        None
    );
}

#[test]
fn a_typed_request_is_about_the_window_that_people_work_in() {
    let (terminal, video, pill) = (
        Area::new(0, 30, 500, 300),
        Area::new(1300, 800, 400, 225),
        Area::new(110, 110, 66, 20),
    );
    let mut scene = scene(
        &[(2, 3, video), (1, 0, terminal), (3, 0, pill), (2, 0, MAIN)],
        Some(terminal),
    );
    scene.own = vec![WindowId(2)];
    assert_eq!(subject(&records(scene, json!([]))).id, WindowId(4));
}

#[test]
fn only_the_subject_its_menus_and_the_bars_are_shown() {
    let (menu, bar, widget) = (
        Area::new(950, 200, 200, 300),
        Area::new(0, 0, 1800, 37),
        Area::new(1500, 100, 170, 170),
    );
    let video = Area::new(200, 500, 200, 100);
    let windows = [
        (1, 101, menu),
        (9, 24, bar),
        (8, 20, DISPLAY),
        (1, 3, video),
        (1, 0, MAIN),
        (7, -2147483601, widget),
        (6, -2147483603, DISPLAY),
    ];
    let mut scene = scene(&windows, Some(MAIN));
    let is_shown = |scene: &Scene, x: f64, y: f64| {
        let windows = scene.windows();
        !withheld(DISPLAY, &windows, Some(&windows[4]))
            .iter()
            .any(|area| area.contains(Point { x, y }))
    };
    assert!(
        is_shown(&scene, 150.0, 150.0)
            && is_shown(&scene, 1100.0, 300.0)
            && is_shown(&scene, 900.0, 10.0)
    );
    // The widget, the desktop's files, the video, and a Dock whose place is not known.
    for (x, y) in [
        (1550.0, 150.0),
        (1700.0, 600.0),
        (250.0, 550.0),
        (900.0, 1070.0),
    ] {
        assert!(!is_shown(&scene, x, y), "{x} {y}");
    }
    scene.dock = Some(Area::new(400, 1030, 1000, 70));
    assert!(is_shown(&scene, 900.0, 1070.0) && !is_shown(&scene, 1700.0, 600.0));
    assert_eq!(scene.windows()[5].level, Level::Backdrop);
}

#[test]
fn chrome_names_its_page_before_it_has_a_tree_and_its_find_bar_shares_it() {
    let find = Area::new(500, 180, 400, 84);
    let page = json!({"AXSubrole": {"text": "AXStandardWindow"}, "AXDocument": {"text": "https://vault.example/"}});
    let app = json!({"AXWindows": {"list": [{"element": 1}, {"element": 2}]}});
    let elements = json!([
        app,
        element("AXWindow", MAIN, &[], page),
        element("AXWindow", find, &[], json!({}))
    ]);
    let records = records(scene(&[(1, 0, find), (1, 0, MAIN)], Some(find)), elements);
    for window in records.windows().unwrap() {
        assert_eq!(
            elements::context(&records, &window).unwrap().url.as_deref(),
            Some("https://vault.example/")
        );
    }
}

#[test]
fn a_point_leads_to_its_control_and_a_shortcut_to_its_menu_item() {
    let send = Area::new(120, 120, 60, 20);
    let app = json!({"AXWindows": {"list": [{"element": 1}]}, "AXMenuBar": {"element": 3}, "at 130 130": {"element": 2}});
    let item = json!({"AXTitle": {"text": "Send"}, "AXMenuItemCmdChar": {"text": "D"}, "AXMenuItemCmdModifiers": {"number": 1}, "AXEnabled": {"flag": true}});
    let elements = json!([
        app,
        element("AXWindow", MAIN, &[2], json!({})),
        element("AXButton", send, &[], json!({"AXParent": {"element": 1}})),
        element("AXMenuBar", DISPLAY, &[4], json!({})),
        item
    ]);
    let records = records(scene(&[(1, 0, MAIN)], Some(MAIN)), elements);
    let root = records.root(&subject(&records)).unwrap().unwrap();
    assert_eq!(root.hit(Point { x: 130.0, y: 130.0 }).unwrap().len(), 2);
    let shortcut = root.shortcuts().unwrap().remove(0);
    assert_eq!(
        (shortcut.label.as_str(), shortcut.keys),
        ("Send", "cmd+shift+d".parse().unwrap())
    );
}

#[test]
fn a_selection_is_counted_in_characters() {
    let field =
        json!({"AXValue": {"text": "😀 at noon"}, "AXSelectedTextRange": {"range": [3, 2]}});
    let elements =
        json!([{"AXWindows": {"list": [{"element": 1}]}}, element("AXWindow", MAIN, &[], field)]);
    let records = records(scene(&[(1, 0, MAIN)], Some(MAIN)), elements);
    let root = records.root(&subject(&records)).unwrap().unwrap();
    root.select(0..1).unwrap();
    assert_eq!(root.caret().unwrap().unwrap().1, 2..4);
}

/// An Electron app, whose page appears some looks after it was last told to build one.
#[derive(Clone, PartialEq)]
struct Electron(Played, Rc<Cell<u32>>);

impl Ax for Electron {
    fn get_all<const N: usize>(
        &self,
        names: [&'static str; N],
    ) -> Result<Option<[Value<Self>; N]>> {
        if self.0.role() == "AXWebArea" && self.1.replace(self.1.get().saturating_sub(1)) > 0 {
            return Ok(None);
        }
        Ok(self
            .0
            .get_all(names)?
            .map(|all| all.map(|value| value.map(&|it| Self(it.clone(), self.1.clone())))))
    }

    fn ask(&self, _: &'static str, _: &Value<Self>) -> Value<Self> {
        Value::Missing
    }

    fn at(&self, _: Point) -> Result<Option<Self>> {
        Ok(None)
    }

    fn set(&self, _: &'static str, _: &Value<Self>) -> bool {
        self.1.set(5);
        true
    }
}

struct Slack(Records, Rc<Cell<u32>>, RefCell<Vec<u32>>);

impl Server for Slack {
    type Element = Electron;

    fn scene(&self) -> Result<Scene> {
        self.0.scene()
    }

    fn running(&self) -> Result<Vec<Process>> {
        self.0.running()
    }

    fn app(&self, pid: u32) -> Result<Option<Electron>> {
        Ok(self.0.app(pid)?.map(|app| Electron(app, self.1.clone())))
    }

    fn is_new(&self, pid: u32) -> bool {
        self.2.replace(vec![pid]).is_empty()
    }
}

#[test]
fn an_electron_app_is_told_once_and_then_awaited() {
    let elements = json!([{"AXWindows": {"list": [{"element": 1}]}}, element("AXWindow", MAIN, &[2], json!({})),
        element("AXWebArea", MAIN, &[3], json!({})), element("AXButton", MAIN, &[], json!({"AXTitle": {"text": "Send now"}}))]);
    let records = records(scene(&[(1, 0, MAIN)], Some(MAIN)), elements);
    let window = subject(&records);
    let slack = Slack(records, Rc::new(Cell::new(u32::MAX)), RefCell::default());
    for _ in 0..2 {
        assert_eq!(
            elements::controls(&slack, &window).unwrap()[0].label,
            "Send now"
        );
    }
    let again = tape::record(&slack, Some(&window)).unwrap();
    assert!(elements::read(&again, &window).unwrap() == elements::read(&slack, &window).unwrap());
}
