//! Finds faces, with what each system has.

#[cfg(not(target_os = "macos"))]
mod cascade;
#[cfg(not(target_os = "macos"))]
mod photographs;
#[cfg(target_os = "macos")]
mod vision;

#[cfg(not(target_os = "macos"))]
pub(super) use self::photographs::Faces;
#[cfg(target_os = "macos")]
pub(super) use self::vision::Faces;
