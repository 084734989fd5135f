//! An accessibility element, and the plain values that it gives.

use serde::{Deserialize, Serialize};

use crate::{Area, Point, Result};

/// An `AXUIElement`, or a recording of one.
pub(crate) trait Ax: Clone + PartialEq {
    /// Several attributes in one message to the app. `None` if the element has gone.
    fn get_all<const N: usize>(
        &self,
        attributes: [&'static str; N],
    ) -> Result<Option<[Value<Self>; N]>>;
    /// An attribute that takes a parameter.
    fn ask(&self, attribute: &'static str, about: &Value<Self>) -> Value<Self>;
    /// For an app's element, what it has at a point of the desktop.
    fn at(&self, point: Point) -> Result<Option<Self>>;
    /// Says whether the app took it.
    fn set(&self, attribute: &'static str, value: &Value<Self>) -> bool;

    fn get(&self, attribute: &'static str) -> Result<Value<Self>> {
        Ok(self
            .get_all([attribute])?
            .map_or(Value::Missing, |[value]| value))
    }

    fn role(&self) -> String {
        self.get("AXRole")
            .map(|role| role.text())
            .unwrap_or_default()
    }

    fn area(&self) -> Result<Option<Area>> {
        let values = self.get_all(["AXPosition", "AXSize"])?;
        Ok(values.and_then(|[position, size]| position.with_size(&size)))
    }

    /// This element and its ancestors, as far as they answer.
    fn lineage(self) -> impl Iterator<Item = Self> {
        const DEEPEST: usize = 100;
        let parent = |element: &Self| element.get("AXParent").ok()?.element();
        std::iter::successors(Some(self), parent).take(DEEPEST)
    }
}

/// What an attribute held. Each reader gives nothing for a value of another type.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Value<E> {
    Missing,
    Text(String),
    Number(f64),
    Flag(bool),
    Point(f64, f64),
    Size(f64, f64),
    Rect(Area),
    /// A start and a length, in UTF-16 units.
    Range(usize, usize),
    Element(E),
    List(Vec<Value<E>>),
}

impl<E: Clone> Value<E> {
    pub(crate) fn text(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            _ => String::new(),
        }
    }

    pub(crate) fn number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Flag(flag) => Some(f64::from(*flag)),
            _ => None,
        }
    }

    pub(crate) fn is_true(&self) -> bool {
        self.number().is_some_and(|number| number != 0.0)
    }

    pub(crate) fn element(&self) -> Option<E> {
        match self {
            Self::Element(element) => Some(element.clone()),
            _ => None,
        }
    }

    pub(crate) fn items(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            _ => &[],
        }
    }

    pub(crate) fn elements(&self) -> Vec<E> {
        self.items().iter().filter_map(Self::element).collect()
    }

    /// The area whose top left corner this is.
    pub(crate) fn with_size(&self, size: &Self) -> Option<Area> {
        match (self, size) {
            (Self::Point(x, y), Self::Size(width, height)) => {
                Some(Area::new(*x, *y, *width, *height))
            }
            _ => None,
        }
    }

    /// The same, with each element in another form.
    pub(crate) fn map<T>(&self, change: &impl Fn(&E) -> T) -> Value<T> {
        match self {
            Self::Missing => Value::Missing,
            Self::Text(text) => Value::Text(text.clone()),
            Self::Number(number) => Value::Number(*number),
            Self::Flag(flag) => Value::Flag(*flag),
            Self::Point(x, y) => Value::Point(*x, *y),
            Self::Size(width, height) => Value::Size(*width, *height),
            Self::Rect(area) => Value::Rect(*area),
            Self::Range(start, length) => Value::Range(*start, *length),
            Self::Element(element) => Value::Element(change(element)),
            Self::List(items) => Value::List(items.iter().map(|item| item.map(change)).collect()),
        }
    }
}
