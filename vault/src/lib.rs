//! Finds personal data in text and images, swaps it for placeholders and restores it.
