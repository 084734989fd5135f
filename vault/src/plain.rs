//! Real text.

use zeroize::Zeroizing;

/// Text that may hold real values. It is wiped when dropped, and [`expose`](Self::expose) is the
/// only way to read it.
///
/// ```
/// let text = hushgate_vault::Plain::from("ana@example.com");
/// println!("{:?}", text.expose());
/// ```
///
/// It can't reach a log or a request by accident:
///
/// ```compile_fail
/// let text = hushgate_vault::Plain::from("ana@example.com");
/// println!("{:?}", text);
/// ```
///
/// ```compile_fail
/// let text = hushgate_vault::Plain::from("ana@example.com");
/// println!("{}", text);
/// ```
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Plain(Zeroizing<String>);

impl Plain {
    /// The real text.
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl From<String> for Plain {
    fn from(text: String) -> Self {
        Self(Zeroizing::new(text))
    }
}

impl From<&str> for Plain {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}
