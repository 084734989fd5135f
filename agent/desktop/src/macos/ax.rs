//! `AXUIElement`, and Core Foundation's values as plain ones. All that AX copies out is released once.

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
use crate::mac::ax::{Ax, Value};
use crate::{Error, Point, Result};

const TIME_LIMIT: Duration = Duration::from_secs(3);

#[derive(Clone, PartialEq)]
pub(crate) struct Element(CFRetained<AXUIElement>);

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
            role => role.map(|role| role != Value::Missing),
        }
    }

    pub(super) fn pid(&self) -> Option<u32> {
        let mut pid = 0;
        // SAFETY: the pointer is to a live `pid_t`.
        let status = unsafe { self.0.pid(NonNull::from(&mut pid)) };
        (status == AXError::Success).then_some(pid as u32)
    }

    pub(super) fn actions(&self) -> Vec<String> {
        // SAFETY: this is a Copy function.
        let names = unsafe { copied(|out| self.0.copy_action_names(out)) };
        let names = names.ok().flatten().map(|names| items(&names));
        names
            .iter()
            .flatten()
            .map(|name| plain(name).text())
            .collect()
    }

    pub(super) fn perform(&self, action: &'static str) -> bool {
        // SAFETY: the argument is a valid string.
        unsafe { self.0.perform_action(&CFString::from_static_str(action)) == AXError::Success }
    }
}

impl Ax for Element {
    fn get_all<const N: usize>(
        &self,
        attributes: [&'static str; N],
    ) -> Result<Option<[Value<Self>; N]>> {
        let names = CFArray::from_retained_objects(&attributes.map(CFString::from_static_str));
        let (names, keep_going) = (names.as_opaque(), AXCopyMultipleAttributeOptions::empty());
        // SAFETY: this is a Copy function, and `names` holds strings.
        let values = unsafe {
            copied(|out| {
                self.0
                    .copy_multiple_attribute_values(names, keep_going, out)
            })
        }?;
        Ok(values.and_then(|values| {
            Vec::from_iter(items(&values).iter().map(|it| plain(it)))
                .try_into()
                .ok()
        }))
    }

    fn get(&self, attribute: &'static str) -> Result<Value<Self>> {
        let attribute = CFString::from_static_str(attribute);
        // SAFETY: this is a Copy function, and it writes through the pointer that it is given.
        let value = unsafe { copied(|out| self.0.copy_attribute_value(&attribute, out)) }?;
        Ok(value.map_or(Value::Missing, |value| plain(&value)))
    }

    fn ask(&self, attribute: &'static str, about: &Value<Self>) -> Value<Self> {
        let attribute = CFString::from_static_str(attribute);
        let answer = native(about).and_then(|about| {
            // SAFETY: this is a Copy function. A parameter of the wrong type gets an error.
            unsafe {
                copied(|out| {
                    self.0
                        .copy_parameterized_attribute_value(&attribute, &about, out)
                })
            }
            .ok()?
        });
        answer.map_or(Value::Missing, |value| plain(&value))
    }

    fn at(&self, point: Point) -> Result<Option<Self>> {
        let (x, y) = (point.x as f32, point.y as f32);
        // SAFETY: this is a Copy function.
        Ok(unsafe { copied(|out| self.0.copy_element_at_position(x, y, out)) }?.map(Self))
    }

    fn set(&self, attribute: &'static str, value: &Value<Self>) -> bool {
        let attribute = CFString::from_static_str(attribute);
        // SAFETY: both arguments are valid. A value of the wrong type gets an error.
        native(value).is_some_and(
            |value| unsafe { self.0.set_attribute_value(&attribute, &value) } == AXError::Success,
        )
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

pub(super) fn items(array: &CFArray) -> Vec<CFRetained<CFType>> {
    // SAFETY: the arrays of AX and of the window server hold only Core Foundation objects.
    unsafe { array.cast_unchecked::<CFType>() }.iter().collect()
}

pub(super) fn raw_entry(
    dictionary: &CFDictionary,
    key: &'static str,
) -> Option<CFRetained<CFType>> {
    // SAFETY: the window server's dictionaries map strings to Core Foundation objects.
    unsafe { dictionary.cast_unchecked::<CFString, CFType>() }.get(&CFString::from_static_str(key))
}

pub(super) fn entry(dictionary: &CFDictionary, key: &'static str) -> Value<Element> {
    raw_entry(dictionary, key).map_or(Value::Missing, |value| plain(&value))
}

fn plain(value: &CFType) -> Value<Element> {
    None.or_else(|| Some(Value::Text(value.downcast_ref::<CFString>()?.to_string())))
        .or_else(|| {
            Some(Value::Text(
                value.downcast_ref::<CFURL>()?.string().to_string(),
            ))
        })
        .or_else(|| Some(Value::Flag(value.downcast_ref::<CFBoolean>()?.as_bool())))
        .or_else(|| {
            value
                .downcast_ref::<CFNumber>()?
                .as_f64()
                .map(Value::Number)
        })
        .or_else(|| {
            Some(Value::Element(Element(
                value.downcast_ref::<AXUIElement>()?.retain(),
            )))
        })
        .or_else(|| {
            Some(Value::List(
                items(value.downcast_ref()?)
                    .iter()
                    .map(|it| plain(it))
                    .collect(),
            ))
        })
        .or_else(|| unpacked(value.downcast_ref()?))
        .unwrap_or(Value::Missing)
}

fn unpacked(value: &AXValue) -> Option<Value<Element>> {
    let (mut point, mut size, mut rect, mut range) = (
        CGPoint::ZERO,
        CGSize::ZERO,
        CGRect::ZERO,
        CFRange::new(0, 0),
    );
    // SAFETY: each pointer is to the type that its tag names, and is written only if the value has that tag.
    unsafe {
        if value.value(AXValueType::CGPoint, NonNull::from(&mut point).cast()) {
            Some(Value::Point(point.x, point.y))
        } else if value.value(AXValueType::CGSize, NonNull::from(&mut size).cast()) {
            Some(Value::Size(size.width, size.height))
        } else if value.value(AXValueType::CGRect, NonNull::from(&mut rect).cast()) {
            Some(Value::Rect(area_of(rect)))
        } else if value.value(AXValueType::CFRange, NonNull::from(&mut range).cast()) {
            Some(Value::Range(
                range.location.try_into().ok()?,
                range.length.try_into().ok()?,
            ))
        } else {
            None
        }
    }
}

/// For the kinds of value that are ever handed to AX.
fn native(value: &Value<Element>) -> Option<CFRetained<CFType>> {
    // SAFETY: each pointer is to a value of the type that its tag names, which is copied.
    let packed = unsafe {
        match *value {
            Value::Flag(flag) => return Some(CFBoolean::new(flag).retain().into()),
            Value::Number(number) => return Some(CFNumber::new_isize(number as isize).into()),
            Value::Point(x, y) => AXValue::new(
                AXValueType::CGPoint,
                NonNull::from(&mut CGPoint::new(x, y)).cast(),
            ),
            Value::Size(width, height) => AXValue::new(
                AXValueType::CGSize,
                NonNull::from(&mut CGSize::new(width, height)).cast(),
            ),
            Value::Range(start, length) => AXValue::new(
                AXValueType::CFRange,
                NonNull::from(&mut CFRange::new(start as isize, length as isize)).cast(),
            ),
            _ => None,
        }
    };
    packed.map(Into::into)
}
