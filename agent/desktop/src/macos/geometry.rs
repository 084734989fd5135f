//! Core Graphics' rectangles as ours.

use objc2_core_foundation::CGRect;

use crate::Area;

pub(super) fn area_of(CGRect { origin, size }: CGRect) -> Area {
    Area::new(origin.x, origin.y, size.width, size.height)
}
