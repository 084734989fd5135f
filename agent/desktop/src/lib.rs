//! Capture, elements and input on macOS and X11.
