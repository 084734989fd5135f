//! An object's text, and where its lines are drawn.

use super::{Handle, SCREEN_COORDINATES};
use crate::{Area, Result};

const TEXT: &str = "org.a11y.atspi.Text";
const BY_LINE: u32 = 3;
/// More lines than a screen shows.
const MAX_LINES: usize = 200;
/// Text this short is laid out from its start, and longer text from what is at its top edge.
const SHORT: i32 = 2000;
/// Longer than any command line.
const BEFORE_CARET: i32 = 8192;

impl Handle {
    pub(super) async fn text(&self) -> Result<String> {
        self.text_between(0, -1).await
    }

    pub(super) async fn text_before_caret(&self) -> Result<String> {
        let caret: i32 = self.property((TEXT, "CaretOffset")).await?.unwrap_or(0);
        self.text_between((caret - BEFORE_CARET).max(0), caret)
            .await
    }

    async fn text_between(&self, start: i32, end: i32) -> Result<String> {
        let text = self.call((TEXT, "GetText"), &(start, end)).await?;
        Ok(text.unwrap_or_default())
    }

    pub(super) async fn lines(&self) -> Result<Vec<(String, Area)>> {
        let length: i32 = self.property((TEXT, "CharacterCount")).await?.unwrap_or(0);
        let mut offset = if length > SHORT {
            self.first_in_view().await?
        } else {
            0
        };
        let mut lines = Vec::new();
        while offset < length && lines.len() < MAX_LINES {
            let line: Option<(String, i32, i32)> = self
                .call((TEXT, "GetStringAtOffset"), &(offset, BY_LINE))
                .await?;
            let Some((text, start, end)) = line else {
                break;
            };
            offset = end.max(offset + 1);
            // The box of a line's end reaches to the start of the next line in some toolkits.
            let text = text.trim_end();
            let end = start + text.chars().count() as i32;
            if end > start {
                let range = (start, end, SCREEN_COORDINATES);
                let extents = self.call((TEXT, "GetRangeExtents"), &range).await?;
                lines.extend(extents.map(|extents| (text.to_owned(), self.in_pixels(extents))));
            }
        }
        Ok(lines)
    }

    async fn first_in_view(&self) -> Result<i32> {
        const INSIDE: i32 = 4;
        let extents = self.call((super::COMPONENT, "GetExtents"), &SCREEN_COORDINATES);
        let (x, y, ..): (i32, i32, i32, i32) = extents.await?.unwrap_or_default();
        let corner = (x + INSIDE, y.max(0) + INSIDE, SCREEN_COORDINATES);
        let offset: Option<i32> = self.call((TEXT, "GetOffsetAtPoint"), &corner).await?;
        Ok(offset.unwrap_or(0).max(0))
    }
}
