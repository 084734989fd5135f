//! A safe face on `AXUIElement`. Every value that AX copies out is owned here and released once.

use std::ptr::{self, NonNull};
use std::time::{Duration, Instant};

use objc2_application_services::{
    AXCopyMultipleAttributeOptions, AXError, AXUIElement, AXValue, AXValueType,
};
use objc2_core_foundation::{
    CFArray, CFBoolean, CFDictionary, CFNumber, CFRange, CFRetained, CFString, CFType, CFURL,
    CGPoint, CGRect, CGSize, Type,
};

use super::geometry::area_of;
use crate::{Area, Error, Point, Result};

const TIME_LIMIT: Duration = Duration::from_secs(3);

#[derive(Clone, PartialEq)]
pub(super) struct Element(CFRetained<AXUIElement>);

/// What an attribute held, if anything. Each reader gives nothing for a value of another type.
#[derive(Clone, Default)]
pub(super) struct Value(pub Option<CFRetained<CFType>>);

impl Element {
    pub(super) fn system() -> Self {
        // SAFETY: the call takes nothing.
        Self(unsafe { AXUIElement::new_system_wide() })
    }

    /// Limits how long any call waits for a busy app.
    pub(super) fn set_time_limit() {
        // SAFETY: the element is valid. On the system-wide one, the limit is the whole process's.
        unsafe {
            Self::system()
                .0
                .set_messaging_timeout(TIME_LIMIT.as_secs_f32())
        };
    }

    pub(super) fn app(pid: u32) -> Self {
        // SAFETY: any number is allowed. One that is no app's gives an element that fails.
        Self(unsafe { AXUIElement::new_application(pid as libc::pid_t) })
    }

    /// A process with no AX server fails as a busy one does, but at once.
    pub(super) fn has_tree(&self) -> Result<bool> {
        let start = Instant::now();
        match self.get("AXRole") {
            Err(_) if start.elapsed() < TIME_LIMIT / 2 => Ok(false),
            role => role.map(|role| role.0.is_some()),
        }
    }

    pub(super) fn pid(&self) -> Option<u32> {
        let mut pid = 0;
        // SAFETY: the pointer is to a live `pid_t`.
        let status = unsafe { self.0.pid(NonNull::from(&mut pid)) };
        (status == AXError::Success).then_some(pid as u32)
    }

    pub(super) fn get(&self, attribute: &'static str) -> Result<Value> {
        let attribute = CFString::from_static_str(attribute);
        // SAFETY: this is a Copy function, and it writes through the pointer that it is given.
        unsafe { copied(|out| self.0.copy_attribute_value(&attribute, out)) }.map(Value)
    }

    /// Several attributes in one message to the app. `None` if the element has gone.
    pub(super) fn get_all<const N: usize>(
        &self,
        attributes: [&'static str; N],
    ) -> Result<Option<[Value; N]>> {
        let names = CFArray::from_retained_objects(&attributes.map(CFString::from_static_str));
        let (names, keep_going) = (names.as_opaque(), AXCopyMultipleAttributeOptions::empty());
        // SAFETY: this is a Copy function, and `names` holds strings.
        let values = unsafe {
            copied(|out| {
                self.0
                    .copy_multiple_attribute_values(names, keep_going, out)
            })
        }?;
        Ok(values.and_then(|values| items(&values).try_into().ok()))
    }

    pub(super) fn ask(&self, attribute: &'static str, about: &CFType) -> Value {
        let attribute = CFString::from_static_str(attribute);
        // SAFETY: this is a Copy function. A parameter of the wrong type gets an error.
        let answer = unsafe {
            copied(|out| {
                self.0
                    .copy_parameterized_attribute_value(&attribute, about, out)
            })
        };
        Value(answer.ok().flatten())
    }

    /// The element at a point, for an app's element. The origin is that of the desktop's points.
    pub(super) fn at(&self, point: Point) -> Result<Option<Self>> {
        let (x, y) = (point.x as f32, point.y as f32);
        // SAFETY: this is a Copy function.
        Ok(unsafe { copied(|out| self.0.copy_element_at_position(x, y, out)) }?.map(Self))
    }

    pub(super) fn actions(&self) -> Vec<String> {
        // SAFETY: this is a Copy function.
        let names = unsafe { copied(|out| self.0.copy_action_names(out)) };
        let names = names.ok().flatten().map(|names| items(&names));
        names.iter().flatten().map(Value::text).collect()
    }

    /// An element that lacks the attribute ignores this.
    pub(super) fn switch_on(&self, attribute: &'static str) {
        let attribute = CFString::from_static_str(attribute);
        // SAFETY: both arguments are valid. A value of the wrong type gets an error.
        unsafe { self.0.set_attribute_value(&attribute, CFBoolean::new(true)) };
    }

    pub(super) fn raise(&self) {
        // SAFETY: the argument is a valid string.
        unsafe { self.0.perform_action(&CFString::from_static_str("AXRaise")) };
    }

    pub(super) fn area(&self) -> Result<Option<Area>> {
        let values = self.get_all(["AXPosition", "AXSize"])?;
        Ok(values.and_then(|[position, size]| position.with_size(&size)))
    }

    /// This element and its ancestors, as far as they answer.
    pub(super) fn lineage(self) -> impl Iterator<Item = Self> {
        const MAX_DEPTH: usize = 100;
        let parent = |element: &Self| element.get("AXParent").ok()?.element();
        std::iter::successors(Some(self), parent).take(MAX_DEPTH)
    }
}

/// Takes ownership of what an AX call copies out. A busy app is an error and not an absence,
/// since a fact that is merely missing could loosen the gate.
///
/// # Safety
///
/// On success, `call` must leave null, or a `T` that the caller owns, behind its pointer.
unsafe fn copied<T: Type>(
    call: impl FnOnce(NonNull<*const T>) -> AXError,
) -> Result<Option<CFRetained<T>>> {
    let mut out = ptr::null();
    match call(NonNull::from(&mut out)) {
        AXError::Success => {
            // SAFETY: the caller promises that the reference is ours.
            Ok(NonNull::new(out.cast_mut()).map(|owned| unsafe { CFRetained::from_raw(owned) }))
        }
        AXError::CannotComplete | AXError::APIDisabled => Err(Error::Unresponsive),
        _ => Ok(None),
    }
}

pub(super) fn items(array: &CFArray) -> Vec<Value> {
    // SAFETY: the arrays of AX and of the window server hold only Core Foundation objects.
    let array = unsafe { array.cast_unchecked::<CFType>() };
    array.iter().map(|item| Value(Some(item))).collect()
}

pub(super) fn entry(dictionary: &CFDictionary, key: &'static str) -> Value {
    // SAFETY: the window server's dictionaries map strings to Core Foundation objects.
    let dictionary = unsafe { dictionary.cast_unchecked::<CFString, CFType>() };
    Value(dictionary.get(&CFString::from_static_str(key)))
}

pub(super) fn range_value(mut range: CFRange) -> Option<CFRetained<AXValue>> {
    // SAFETY: the pointer is to a value of the type that is named, which is copied.
    unsafe { AXValue::new(AXValueType::CFRange, NonNull::from(&mut range).cast()) }
}

impl Value {
    pub(super) fn as_type<T: objc2_core_foundation::ConcreteType>(&self) -> Option<&T> {
        self.0.as_ref()?.downcast_ref()
    }

    pub(super) fn text(&self) -> String {
        let url = self.as_type::<CFURL>().map(|url| url.string().to_string());
        let text = self.as_type::<CFString>().map(ToString::to_string);
        text.or(url).unwrap_or_default()
    }

    pub(super) fn number(&self) -> Option<f64> {
        self.as_type::<CFNumber>()?.as_f64()
    }

    pub(super) fn is_true(&self) -> bool {
        self.as_type::<CFBoolean>().is_some_and(CFBoolean::as_bool)
            || self.number().is_some_and(|number| number != 0.0)
    }

    pub(super) fn element(&self) -> Option<Element> {
        Some(Element(self.as_type::<AXUIElement>()?.retain()))
    }

    pub(super) fn items(&self) -> Vec<Self> {
        self.as_type::<CFArray>().map(items).unwrap_or_default()
    }

    pub(super) fn elements(&self) -> Vec<Element> {
        self.items().iter().filter_map(Self::element).collect()
    }

    /// The area whose top left corner this is.
    pub(super) fn with_size(&self, size: &Self) -> Option<Area> {
        // SAFETY: each type is the one that its tag names.
        let (origin, size) = unsafe {
            (
                self.unpack(AXValueType::CGPoint, CGPoint::ZERO)?,
                size.unpack(AXValueType::CGSize, CGSize::ZERO)?,
            )
        };
        Some(area_of(CGRect::new(origin, size)))
    }

    pub(super) fn area(&self) -> Option<Area> {
        // SAFETY: the type is the one that the tag names.
        unsafe { self.unpack(AXValueType::CGRect, CGRect::ZERO) }.map(area_of)
    }

    pub(super) fn range(&self) -> Option<CFRange> {
        // SAFETY: the type is the one that the tag names.
        unsafe { self.unpack(AXValueType::CFRange, CFRange::new(0, 0)) }
    }

    /// # Safety
    ///
    /// `T` must be the type that `tag` names.
    unsafe fn unpack<T>(&self, tag: AXValueType, mut into: T) -> Option<T> {
        let value = self.as_type::<AXValue>()?;
        // SAFETY: the call writes a `T`, and only if the value has that tag.
        unsafe { value.value(tag, NonNull::from(&mut into).cast()) }.then_some(into)
    }
}
