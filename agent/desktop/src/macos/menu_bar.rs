//! An item in the menu bar. It is a standard button with a standard menu, so VoiceOver reads both.

use std::sync::Arc;

use dispatch2::MainThreadBound;
use objc2::rc::Retained;
use objc2::runtime::NSObject;
use objc2::{DefinedClass, MainThreadMarker, MainThreadOnly, define_class, msg_send, sel};
use objc2_app_kit::{
    NSAccessibility, NSImage, NSMenu, NSMenuItem, NSStatusBar, NSStatusItem,
    NSVariableStatusItemLength,
};
use objc2_foundation::NSString;

use super::main_thread::on_main;
use super::session;
use crate::Menu;

type Chosen = Arc<dyn Fn(usize) + Send + Sync>;

define_class!(
    // SAFETY: NSObject asks nothing of a subclass, and this one has no `Drop`.
    #[unsafe(super(NSObject))]
    #[thread_kind = MainThreadOnly]
    #[name = "HushgateMenuTarget"]
    #[ivars = Chosen]
    struct Target;

    impl Target {
        #[unsafe(method(choose:))]
        fn choose(&self, item: &NSMenuItem) {
            (self.ivars())(item.tag() as usize);
        }
    }
);

pub(crate) struct MenuBarItem(MainThreadBound<(Retained<NSStatusItem>, Retained<Target>)>);

impl MenuBarItem {
    pub(crate) fn add(chosen: Chosen) -> Option<Self> {
        session::join().ok()?;
        Some(on_main(|main| {
            // SAFETY: `init` is NSObject's own.
            let target = unsafe { msg_send![super(Target::alloc(main).set_ivars(chosen)), init] };
            let item =
                NSStatusBar::systemStatusBar().statusItemWithLength(NSVariableStatusItemLength);
            Self(MainThreadBound::new((item, target), main))
        }))
    }

    pub(crate) fn show(&self, menu: &Menu) {
        on_main(|main| {
            let (item, target) = self.0.get(main);
            if let Some(button) = item.button(main) {
                let (symbol, label) = (
                    NSString::from_str(menu.symbol),
                    NSString::from_str(&menu.label),
                );
                button.setImage(
                    NSImage::imageWithSystemSymbolName_accessibilityDescription(
                        &symbol,
                        Some(&label),
                    )
                    .as_deref(),
                );
                button.setAccessibilityLabel(Some(&label));
                button.setToolTip(Some(&label));
            }
            item.setMenu(Some(&lines(menu, target, main)));
        });
    }
}

fn lines(menu: &Menu, target: &Target, main: MainThreadMarker) -> Retained<NSMenu> {
    let lines = NSMenu::new(main);
    for item in &menu.items {
        let line = NSMenuItem::new(main);
        line.setTitle(&NSString::from_str(&item.title));
        if let Some(choice) = item.choice {
            line.setTag(choice as isize);
            // SAFETY: the target has this method, and lives as long as the item in the bar.
            unsafe {
                line.setTarget(Some(target));
                line.setAction(Some(sel!(choose:)));
            }
        }
        lines.addItem(&line);
    }
    lines
}
