//! A recording of a Mac: the window server's list, and each attribute that was asked for.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Server;
use super::ax::{Ax, Value};
use super::node::ADDRESS_BARS;
use super::scene::Scene;
use crate::platform::Process;
use crate::{Point, Result, Window, elements, stack};

/// The system chooses the words in these.
const CONSTANT: [&str; 2] = ["AXRole", "AXSubrole"];

type Attributes = BTreeMap<String, Value<usize>>;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Records {
    pub scene: Scene,
    /// The element of each app, by its pid.
    pub apps: BTreeMap<u32, usize>,
    /// Each is known by its place here. One with no attributes has gone.
    pub elements: Arc<Vec<Attributes>>,
}

/// Reads the window, and keeps each answer that the system gave.
pub(crate) fn record<S: Server>(server: &S, window: Option<&Window>) -> Result<Records> {
    let mut scene = server.scene()?;
    scene.own = stack::list(server)?
        .iter()
        .filter(|it| it.own)
        .map(|it| it.id)
        .collect();
    let recorder = Recorder {
        server,
        scene,
        apps: RefCell::default(),
        tape: Rc::new(RefCell::new(Vec::new())),
    };
    window
        .map(|window| elements::read(&recorder, window))
        .transpose()?;
    let elements = recorder
        .tape
        .take()
        .into_iter()
        .map(|(_, attributes)| attributes)
        .collect();
    Ok(Records {
        scene: recorder.scene,
        apps: recorder.apps.into_inner(),
        elements: Arc::new(elements),
    })
}

impl Records {
    pub(crate) fn texts(&mut self) -> Vec<&mut String> {
        fn gather<'a>(value: &'a mut Value<usize>, texts: &mut Vec<&'a mut String>) {
            match value {
                Value::Text(text) => {
                    match ADDRESS_BARS.iter().find(|bar| text.starts_with(**bar)) {
                        Some(bar) => *text = (*bar).to_owned(),
                        None => texts.push(text),
                    }
                }
                Value::List(items) => items.iter_mut().for_each(|item| gather(item, texts)),
                _ => {}
            }
        }
        let mut texts: Vec<_> = self
            .scene
            .surfaces
            .iter_mut()
            .map(|surface| &mut surface.title)
            .collect();
        for (name, value) in Arc::make_mut(&mut self.elements).iter_mut().flatten() {
            if !CONSTANT.contains(&name.as_str()) {
                gather(value, &mut texts);
            }
        }
        texts
    }
}

/// The name under which the answer to a question with a parameter is kept.
fn asked<E>(attribute: &str, about: &Value<E>) -> String {
    match about {
        Value::Number(number) => format!("{attribute} {number}"),
        Value::Range(start, length) => format!("{attribute} {start} {length}"),
        _ => attribute.to_owned(),
    }
}

fn at_point(Point { x, y }: Point) -> String {
    format!("at {x} {y}")
}

impl Server for Records {
    type Element = Played;

    fn scene(&self) -> Result<Scene> {
        Ok(self.scene.clone())
    }

    fn running(&self) -> Result<Vec<Process>> {
        Ok(Vec::new())
    }

    fn app(&self, pid: u32) -> Result<Option<Played>> {
        Ok(self
            .apps
            .get(&pid)
            .map(|at| Played(Arc::clone(&self.elements), *at)))
    }

    fn is_new(&self, _: u32) -> bool {
        false
    }
}

/// An element of a recording.
#[derive(Clone)]
pub(crate) struct Played(Arc<Vec<Attributes>>, usize);

impl PartialEq for Played {
    fn eq(&self, other: &Self) -> bool {
        self.1 == other.1
    }
}

impl Played {
    fn kept(&self, name: &str) -> Value<Self> {
        let value = self
            .0
            .get(self.1)
            .and_then(|attributes| attributes.get(name));
        value.map_or(Value::Missing, |value| {
            value.map(&|at| Self(Arc::clone(&self.0), *at))
        })
    }
}

impl Ax for Played {
    fn get_all<const N: usize>(
        &self,
        attributes: [&'static str; N],
    ) -> Result<Option<[Value<Self>; N]>> {
        let is_there = self.0.get(self.1).is_some_and(|kept| !kept.is_empty());
        Ok(is_there.then(|| attributes.map(|name| self.kept(name))))
    }

    fn ask(&self, attribute: &'static str, about: &Value<Self>) -> Value<Self> {
        self.kept(&asked(attribute, about))
    }

    fn at(&self, point: Point) -> Result<Option<Self>> {
        Ok(self.kept(&at_point(point)).element())
    }

    fn set(&self, _: &'static str, _: &Value<Self>) -> bool {
        false
    }
}

type Tape<E> = Rc<RefCell<Vec<(E, Attributes)>>>;

struct Recorder<'a, S: Server> {
    server: &'a S,
    scene: Scene,
    apps: RefCell<BTreeMap<u32, usize>>,
    tape: Tape<S::Element>,
}

impl<S: Server> Server for Recorder<'_, S> {
    type Element = Taped<S::Element>;

    fn scene(&self) -> Result<Scene> {
        Ok(self.scene.clone())
    }

    fn running(&self) -> Result<Vec<Process>> {
        self.server.running()
    }

    fn app(&self, pid: u32) -> Result<Option<Self::Element>> {
        let app = self.server.app(pid)?.map(|app| Taped::on(&self.tape, &app));
        self.apps
            .borrow_mut()
            .extend(app.as_ref().map(|app| (pid, app.number)));
        Ok(app)
    }

    fn is_new(&self, pid: u32) -> bool {
        self.server.is_new(pid)
    }
}

/// An element whose answers are being kept.
#[derive(Clone)]
struct Taped<E> {
    element: E,
    number: usize,
    tape: Tape<E>,
}

impl<E> PartialEq for Taped<E> {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number
    }
}

impl<E: Ax> Taped<E> {
    fn on(tape: &Tape<E>, element: &E) -> Self {
        let mut kept = tape.borrow_mut();
        let number = kept
            .iter()
            .position(|(known, _)| known == element)
            .unwrap_or_else(|| {
                kept.push((element.clone(), Attributes::new()));
                kept.len() - 1
            });
        Self {
            element: element.clone(),
            number,
            tape: Rc::clone(tape),
        }
    }

    fn keep(&self, name: String, value: &Value<E>) -> Value<Self> {
        let value = value.map(&|element| Self::on(&self.tape, element));
        if value != Value::Missing {
            self.tape.borrow_mut()[self.number]
                .1
                .insert(name, value.map(&|it| it.number));
        }
        value
    }
}

impl<E: Ax> Ax for Taped<E> {
    fn get_all<const N: usize>(
        &self,
        attributes: [&'static str; N],
    ) -> Result<Option<[Value<Self>; N]>> {
        let values = self.element.get_all(attributes)?;
        Ok(values.map(|values| {
            std::array::from_fn(|at| self.keep(attributes[at].to_owned(), &values[at]))
        }))
    }

    fn ask(&self, attribute: &'static str, about: &Value<Self>) -> Value<Self> {
        self.keep(
            asked(attribute, about),
            &self
                .element
                .ask(attribute, &about.map(&|it| it.element.clone())),
        )
    }

    fn at(&self, point: Point) -> Result<Option<Self>> {
        let found = self
            .element
            .at(point)?
            .map_or(Value::Missing, Value::Element);
        Ok(self.keep(at_point(point), &found).element())
    }

    fn set(&self, attribute: &'static str, value: &Value<Self>) -> bool {
        self.element
            .set(attribute, &value.map(&|it| it.element.clone()))
    }
}
