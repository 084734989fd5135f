//! An object's text, and where its lines are drawn.

use super::{Handle, SCREEN_COORDINATES};
use crate::{Area, Result};

pub(super) const TEXT: &str = "org.a11y.atspi.Text";
const BY_LINE: u32 = 3;
/// More lines than a screen shows.
const MAX_LINES: usize = 200;
/// Text this short is laid out from its start, and longer text from what is at its top edge.
const SHORT: i32 = 2000;
/// No more than this is fetched of one text.
const LONG: i32 = 50_000;
/// Longer than any command line.
const BEFORE_CARET: i32 = 8192;

impl Handle {
    /// Of a long text, the whole lines from the first one in view.
    pub(super) async fn text(&self) -> Result<String> {
        match self.length().await? {
            ..=0 => Ok(String::new()),
            1..=LONG => self.text_between(0, -1).await,
            length => {
                let start = self.first_in_view().await?;
                let mut text = self
                    .text_between(start, length.min(start.saturating_add(LONG)))
                    .await?;
                text.truncate(text.rfind(['\n', ' ']).unwrap_or(0));
                Ok(text)
            }
        }
    }

    pub(super) async fn length(&self) -> Result<i32> {
        Ok(self.property((TEXT, "CharacterCount")).await?.unwrap_or(0))
    }

    pub(super) async fn text_before_caret(&self) -> Result<String> {
        let caret: i32 = self.property((TEXT, "CaretOffset")).await?.unwrap_or(0);
        self.text_between((caret - BEFORE_CARET).max(0), caret)
            .await
    }

    pub(super) async fn text_between(&self, start: i32, end: i32) -> Result<String> {
        let text = self.call((TEXT, "GetText"), &(start, end)).await?;
        Ok(text.unwrap_or_default())
    }

    pub(super) async fn lines(&self) -> Result<Vec<(String, Area)>> {
        let length = self.length().await?;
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
        let (x, y, ..) = self.extents().await?.unwrap_or_default();
        let corner = (x + INSIDE, y.max(0) + INSIDE, SCREEN_COORDINATES);
        let offset: Option<i32> = self.call((TEXT, "GetOffsetAtPoint"), &corner).await?;
        Ok(offset.unwrap_or(0).max(0))
    }
}
